#include "runtime/inventory/inventory.h"

namespace pinion::runtime {
namespace {

// Some drivers' UUIDs are text. The others are written as nvidia-smi does.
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

// One driver lists no card twice, though the parts of a split card share its address.
bool are_one_card(const Route &a, const Route &b) {
    return a.platform != b.platform && ((!a.uuid.empty() && a.uuid == b.uuid) ||
                                        (!a.pci_address.empty() && a.pci_address == b.pci_address));
}

bool is_through_opencl(const std::unique_ptr<Route> &route) {
    return route->id.starts_with("opencl:");
}

std::string defines_of(const Route &route, const pinion_device_settings &settings) {
    const auto vendor_id = route.pi.value<pi_uint32>(route.pi.piDeviceGetInfo, route.info.handle,
                                                     PI_DEVICE_INFO_VENDOR_ID);
    const char *vendor = vendor_id == 0x10DE   ? "NVIDIA"
                         : vendor_id == 0x1002 ? "AMD"
                         : vendor_id == 0x8086 ? "INTEL"
                                               : "OTHER";
    const char *type = route.tier < Tier::accelerator   ? "GPU"
                       : route.tier > Tier::accelerator ? "CPU"
                                                        : "ACCELERATOR";
    return format("-DPINION_VENDOR_{}=1 -DPINION_DEVICE_{}=1{}", vendor, type,
                  settings.avoid_atomics ? " -DPINION_AVOID_ATOMICS=1" : "");
}

void complete(Card &card, size_t index, const Config &config) {
    std::vector<std::string> identities;
    for (const auto &route : card.routes)
        identities.push_back(route->identity);
    const Settings &settings =
        card.settings.emplace(config.entries_for(identities), card.best().info.memory_size);
    card.ledger.set_limits(card.best().info.memory_size,
                           uint64_t{settings.values().headroom_mib} << 20);
    for (const auto &route : card.routes) {
        std::vector<std::string> others;
        for (const auto &other : card.routes)
            if (other != route)
                others.push_back(other->id);
        route->card = &card;
        route->aliases = join(others, " ");
        route->build_options = trimmed(format("{} {}", defines_of(*route, settings.values()),
                                              settings.values().build_options));
        pinion_device_info &info = route->info;
        info.index = index;
        info.aliases = route->aliases.c_str();
        info.identity = card.best().identity.c_str();
        info.build_options = route->build_options.c_str();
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

Route::Route(const pinion_plugin &plugin, const ListedDevice &listed)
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
    tier = tier_of(info);
}

Survey::Survey(const char *plugins, const Config &config) : loader(open_loader(plugins)) {
    std::map<std::string, size_t> namesakes;
    for (size_t i = 0; const pinion_plugin *plugin = pinion_loader_get(loader.get(), i); ++i) {
        const Listing listing = plugin->pi && !plugin->ext
                                    ? Listing{{}, "only Pinion's own plugins are managed"}
                                    : list_devices(*plugin);
        if (listing.devices.empty())
            absences.push_back(format("{}: {}", plugin->name, listing.reason));
        for (const ListedDevice &listed : listing.devices) {
            auto route = std::make_unique<Route>(*plugin, listed);
            const auto same = std::ranges::find_if(cards, [&](const auto &card) {
                return std::ranges::any_of(
                    card->routes, [&](const auto &other) { return are_one_card(*other, *route); });
            });
            if (same != cards.end()) {
                (*same)->routes.push_back(std::move(route));
                continue;
            }
            if (const size_t earlier = namesakes[route->identity]++; earlier != 0)
                route->identity += format("-{}", earlier + 1);
            cards.emplace_back(std::make_unique<Card>())->routes.push_back(std::move(route));
        }
    }
    for (const auto &card : cards)
        std::ranges::stable_sort(card->routes, {}, is_through_opencl);
    // Like cards may differ by a few MiB, which is not to change their order.
    std::ranges::stable_sort(cards, {}, [](const auto &card) {
        const auto gibibytes =
            static_cast<int64_t>((card->best().info.memory_size + (1 << 29)) >> 30);
        return std::pair(card->best().tier, -gibibytes);
    });
    for (size_t index = 0; index < cards.size(); ++index)
        complete(*cards[index], index, config);
}

} // namespace pinion::runtime
