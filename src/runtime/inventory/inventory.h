// The machine's physical devices, ranked, with their settings. Once it is made, an inventory is
// immutable but for the memory budgets, which have locks of their own.
#pragma once

#include "runtime/inventory/memory_budget.h"
#include "runtime/listing.h"
#include "runtime/settings/config.h"

namespace pinion::runtime {

struct PhysicalDevice;

/// The kinds of device, the best first.
enum class Tier : uint8_t { discrete_gpu, integrated_gpu, accelerator, emulator, other_cpu };

/// A physical device as one plugin shows it. A GPU may have a view through CUDA and another through
/// OpenCL.
struct BackendView {
    BackendView(const pinion_plugin &plugin, const ListedDevice &listed);
    BackendView(const BackendView &) = delete;

    PluginTable pi;
    pi_platform platform;
    PhysicalDevice *physical = nullptr;
    Tier tier;
    std::string id, name, vendor, driver, aliases, build_options;
    std::string uuid, pci_address; // empty if the driver does not tell
    std::string identity;          // the same in every run, and the key in the settings file
    pinion_device_info info{};     // its strings point into the fields above
};

struct PhysicalDevice {
    std::vector<std::unique_ptr<BackendView>> views; // the best first
    std::optional<Settings> settings;
    MemoryBudget budget;

    BackendView &best() const { return *views.front(); }
    size_t index() const { return best().info.index; }
    bool is_disabled() const { return settings->values().disabled; }
};

/// A plugin that lists no device.
struct EmptyPlugin {
    std::string text; // "NAME: reason"
    bool is_ordinary; // it works, and the machine has nothing for it to drive
};

struct Inventory {
    /// `plugins` is as for `open_loader`.
    Inventory(const char *plugins, const Config &config);

    Loader loader;
    std::vector<std::unique_ptr<PhysicalDevice>> devices; // the best first
    std::vector<EmptyPlugin> empty_plugins;
};

/// The letters and digits of `name`, in lower case, which is how names are compared.
std::string canonical(std::string_view name);

} // namespace pinion::runtime
