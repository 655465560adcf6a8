// The machine's devices: each card once, ranked, with its settings. Nothing here changes, except
// the count of a card's memory.
#pragma once

#include "runtime/inventory/memory_budget.h"
#include "runtime/listing.h"
#include "runtime/settings/config.h"

namespace pinion::runtime {

struct PhysicalDevice;

/// The kinds of device, the best first.
enum class Tier : uint8_t { discrete_gpu, integrated_gpu, accelerator, emulator, other_cpu };

/// A card as one plugin shows it.
struct BackendView {
    BackendView(const pinion_plugin &plugin, const ListedDevice &listed);
    BackendView(const BackendView &) = delete;

    PluginTable pi;
    pi_platform platform;
    PhysicalDevice *physical = nullptr;
    Tier tier;
    std::string id, name, vendor, driver, aliases, build_options;
    std::string uuid, pci_address; // empty if the driver does not tell
    std::string identity;
    pinion_device_info info{}; // points into the rest
};

struct PhysicalDevice {
    std::vector<std::unique_ptr<BackendView>> views; // the best first
    std::optional<Settings> settings;
    MemoryBudget budget;

    BackendView &best() const { return *views.front(); }
    size_t index() const { return best().info.index; }
    bool is_disabled() const { return settings->values().disabled; }
};

struct Inventory {
    /// `plugins` is as for the loader.
    Inventory(const char *plugins, const Config &config);

    Loader loader;
    std::vector<std::unique_ptr<PhysicalDevice>> devices; // the best first
    std::vector<std::string> empty_plugins;               // for each plugin without a device, why
};

/// Only the letters and digits, in lower case.
std::string canonical(std::string_view name);

} // namespace pinion::runtime
