#include "runtime/inventory/inventory.h"

#include "support/settings.h"

#include <filesystem>
#include <fstream>

namespace pinion::runtime {
namespace {

// Vendors' IDs on the PCI bus, which OpenCL reports too.
constexpr unsigned nvidia_id = 0x10DE;
constexpr unsigned amd_id = 0x1002;
constexpr unsigned intel_id = 0x8086;

// Some drivers' UUIDs are text. The others are formatted as nvidia-smi shows them.
std::string uuid_text(const std::vector<unsigned char> &bytes) {
    if (bytes.size() != 16 || std::ranges::count(bytes, 0) == 16)
        return "";
    std::string text(bytes.begin(), bytes.end());
    text.erase(text.find_last_not_of('\0') + 1);
    if (std::ranges::all_of(text, [](char c) { return c == '-' || !canonical({&c, 1}).empty(); }))
        return text;
    text.clear();
    for (size_t i = 0; i < bytes.size(); ++i)
        text += format("{}{:02x}", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", bytes[i]);
    return text;
}

Tier tier_of(const pinion_device_info &info) {
    if (info.type & PI_DEVICE_TYPE_GPU)
        return info.shares_host_memory ? Tier::integrated_gpu : Tier::discrete_gpu;
    if (!(info.type & PI_DEVICE_TYPE_CPU))
        return Tier::accelerator;
    return std::string_view(info.plugin->name) == "emulator" ? Tier::emulator : Tier::other_cpu;
}

// Two views on one platform are never the same hardware, although the partitions of a GPU share its
// PCI address.
bool is_same_hardware(const BackendView &a, const BackendView &b) {
    return a.platform != b.platform && ((!a.uuid.empty() && a.uuid == b.uuid) ||
                                        (!a.pci_address.empty() && a.pci_address == b.pci_address));
}

// Asks the kernel, which lists a card whether or not it has a driver. PCI's class 3 is display
// controllers, and 0x12 is accelerators, such as AMD's MI300.
bool has_gpu_of(unsigned vendor) {
    std::error_code no_bus;
    for (const auto &card : std::filesystem::directory_iterator("/sys/bus/pci/devices", no_bus)) {
        const auto number = [&](const char *name) {
            unsigned value = 0;
            std::ifstream(card.path() / name) >> std::hex >> value;
            return value;
        };
        if (number("vendor") != vendor)
            continue;
        if (const unsigned kind = number("class") >> 16; kind == 0x03 || kind == 0x12)
            return true;
    }
    return false;
}

bool is_expected_to_have_devices(const pinion_plugin &plugin) {
    const std::string_view name = plugin.name;
    if (!plugin.pi)
        return true;
    if (name == "cuda")
        return setting("PINION_CUDA_DRIVER") || has_gpu_of(nvidia_id);
    if (name == "hip")
        return setting("PINION_HIP_DRIVER") || has_gpu_of(amd_id);
    return name != "opencl";
}

bool is_through_opencl(const std::unique_ptr<BackendView> &view) {
    return view->id.starts_with("opencl:");
}

std::string defines_of(const BackendView &view, const pinion_device_settings &settings) {
    const auto vendor_id = view.pi.value<pi_uint32>(view.pi.piDeviceGetInfo, view.info.handle,
                                                    PI_DEVICE_INFO_VENDOR_ID);
    const char *vendor = vendor_id == nvidia_id  ? "NVIDIA"
                         : vendor_id == amd_id   ? "AMD"
                         : vendor_id == intel_id ? "INTEL"
                                                 : "OTHER";
    const char *type = view.tier < Tier::accelerator   ? "GPU"
                       : view.tier > Tier::accelerator ? "CPU"
                                                       : "ACCELERATOR";
    return format("-DPINION_VENDOR_{}=1 -DPINION_DEVICE_{}=1{}", vendor, type,
                  settings.avoid_atomics ? " -DPINION_AVOID_ATOMICS=1" : "");
}

void apply_settings(PhysicalDevice &physical, size_t index, const Config &config) {
    std::vector<std::string> identities;
    for (const auto &view : physical.views)
        identities.push_back(view->identity);
    const Settings &settings =
        physical.settings.emplace(config.entries_for(identities), physical.best().info.memory_size);
    physical.budget.set_limits(physical.best().info.memory_size,
                               uint64_t{settings.values().headroom_mib} << 20);
    for (const auto &view : physical.views) {
        std::vector<std::string> others;
        for (const auto &other : physical.views)
            if (other != view)
                others.push_back(other->id);
        view->physical = &physical;
        view->aliases = join(others, " ");
        view->build_options = trimmed(
            format("{} {}", defines_of(*view, settings.values()), settings.values().build_options));
        pinion_device_info &info = view->info;
        info.index = index;
        info.aliases = view->aliases.c_str();
        info.identity = physical.best().identity.c_str();
        info.build_options = view->build_options.c_str();
        info.settings = &settings.values();
        info.setting_count = settings.list().size();
        info.setting_list = settings.list().data();
    }
}

} // namespace

std::string canonical(std::string_view name) {
    std::string kept;
    for (const char c : name)
        if (const char lower = static_cast<char>(c | 0x20); lower >= 'a' && lower <= 'z')
            kept += lower;
        else if (c >= '0' && c <= '9')
            kept += c;
    return kept;
}

BackendView::BackendView(const pinion_plugin &plugin, const ListedDevice &listed)
    : pi(*plugin.pi, plugin.ext), platform(listed.platform), id(listed.id) {
    const auto text = [&](pi_device_info query) {
        return std::string(trimmed(pi.text(pi.piDeviceGetInfo, listed.device, query)));
    };
    const auto read = [&]<class T>(T &value, pi_device_info query) {
        using Answer = std::conditional_t<std::is_same_v<T, bool>, pi_bool, T>;
        value = static_cast<T>(pi.value<Answer>(pi.piDeviceGetInfo, listed.device, query));
    };
    name = text(PI_DEVICE_INFO_NAME);
    vendor = text(PI_DEVICE_INFO_VENDOR);
    driver = text(PI_DEVICE_INFO_DRIVER_VERSION);
    uuid =
        uuid_text(pi.list<unsigned char>(pi.piDeviceGetInfo, listed.device, PI_DEVICE_INFO_UUID));
    pci_address = canonical(text(PI_DEVICE_INFO_PCI_ADDRESS));
    identity = !uuid.empty()          ? uuid
               : !pci_address.empty() ? format("pci-{}", pci_address)
                                      : format("{}-{}", canonical(plugin.name), canonical(name));
    info = {.id = id.c_str(),
            .name = name.c_str(),
            .vendor = vendor.c_str(),
            .driver = driver.c_str(),
            .has_doubles = text(PI_DEVICE_INFO_EXTENSIONS).find("cl_khr_fp64") != std::string::npos,
            .plugin = &plugin,
            .handle = listed.device};
    read(info.type, PI_DEVICE_INFO_TYPE);
    read(info.shares_host_memory, PI_DEVICE_INFO_HOST_UNIFIED_MEMORY);
    read(info.has_images, PI_DEVICE_INFO_IMAGE_SUPPORT);
    read(info.compute_units, PI_DEVICE_INFO_MAX_COMPUTE_UNITS);
    read(info.memory_size, PI_DEVICE_INFO_GLOBAL_MEM_SIZE);
    read(info.max_allocation, PI_DEVICE_INFO_MAX_MEM_ALLOC_SIZE);
    read(info.local_memory_size, PI_DEVICE_INFO_LOCAL_MEM_SIZE);
    read(info.max_group_size, PI_DEVICE_INFO_MAX_WORK_GROUP_SIZE);
    read(info.max_image_width, PI_DEVICE_INFO_IMAGE2D_MAX_WIDTH);
    read(info.max_image_height, PI_DEVICE_INFO_IMAGE2D_MAX_HEIGHT);
    // Our own backends give a kernel any address, whatever they report for OpenCL's sake.
    if (id.starts_with("opencl:"))
        info.view_alignment = pi.value<pi_uint32>(pi.piDeviceGetInfo, listed.device,
                                                  PI_DEVICE_INFO_MEM_BASE_ADDR_ALIGN) /
                              8;
    info.view_alignment = std::max<size_t>(info.view_alignment, 1);
    tier = tier_of(info);
}

Inventory::Inventory(const char *plugins, const Config &config) : loader(open_loader(plugins)) {
    std::map<std::string, size_t> identity_counts;
    for (size_t i = 0; const pinion_plugin *plugin = pinion_loader_get(loader.get(), i); ++i) {
        const Listing listing = plugin->pi && !plugin->ext
                                    ? Listing{{}, "only Pinion's own plugins are managed"}
                                    : list_devices(*plugin);
        if (listing.devices.empty())
            empty_plugins.push_back({format("{}: {}", plugin->name, listing.reason),
                                     !is_expected_to_have_devices(*plugin)});
        for (const ListedDevice &listed : listing.devices) {
            auto view = std::make_unique<BackendView>(*plugin, listed);
            const auto same = std::ranges::find_if(devices, [&](const auto &physical) {
                return std::ranges::any_of(physical->views, [&](const auto &other) {
                    return is_same_hardware(*other, *view);
                });
            });
            if (same != devices.end()) {
                (*same)->views.push_back(std::move(view));
                continue;
            }
            if (const size_t earlier = identity_counts[view->identity]++; earlier != 0)
                view->identity += format("-{}", earlier + 1);
            devices.emplace_back(std::make_unique<PhysicalDevice>())
                ->views.push_back(std::move(view));
        }
    }
    for (const auto &physical : devices)
        std::ranges::stable_sort(physical->views, {}, is_through_opencl);
    // Memory is compared in whole GiB, since identical GPUs may report sizes a few MiB apart.
    std::ranges::stable_sort(devices, {}, [](const auto &physical) {
        const auto gibibytes =
            static_cast<int64_t>((physical->best().info.memory_size + (1 << 29)) >> 30);
        return std::pair(physical->best().tier, -gibibytes);
    });
    for (size_t index = 0; index < devices.size(); ++index)
        apply_settings(*devices[index], index, config);
}

} // namespace pinion::runtime
