#include "cli/info.h"

#include "cli/common.h"

namespace pinion::cli {
namespace {

std::string ring_method(pinion_device *device) {
    pinion_ring *ring = nullptr;
    if (pinion_ring_create(device, 1, 1, nullptr, &ring) != PI_SUCCESS)
        return pinion_last_error();
    const Owned<pinion_ring> owned(ring, pinion_ring_release);
    const pinion_ring_info &info = *pinion_ring_get_info(ring);
    return *info.copy_reason ? format("copied, since {}", info.copy_reason)
                             : format("mapped twice, in steps of {} bytes", info.period);
}

Json describe(pinion_device *device) {
    const pinion_device_info &info = *pinion_device_get_info(device);
    pinion_budget budget{sizeof budget};
    check(pinion_device_get_budget(device, &budget));
    return {{"id", info.id},
            {"name", info.name},
            {"aliases", info.aliases},
            {"identity", info.identity},
            {"index", info.index},
            {"type", type_name(info.type)},
            {"vendor", info.vendor},
            {"driver", info.driver},
            {"compute_units", info.compute_units},
            {"max_group_size", info.max_group_size},
            {"doubles", info.has_doubles},
            {"images", info.has_images},
            {"max_image_width", info.max_image_width},
            {"max_image_height", info.max_image_height},
            {"shares_host_memory", info.shares_host_memory},
            {"memory", info.memory_size},
            {"headroom_memory", budget.headroom},
            {"available_memory", budget.available},
            {"max_allocation", info.max_allocation},
            {"local_memory", info.local_memory_size},
            {"rings", ring_method(device)},
            {"build_options", info.build_options},
            {"fallback_reason", pinion_device_get_fallback_reason(device)}};
}

std::string in_units(uint64_t bytes) {
    const int power = bytes >> 30 ? 3 : bytes >> 20 ? 2 : 1;
    return format("{:.1f} {}iB", std::ldexp(bytes, -10 * power), "KMG"[power - 1]);
}

} // namespace

void show_device(std::ostream &out, const std::string &selector, bool as_json) {
    const Manager manager;
    const std::vector<std::string> problems = manager.notices;
    Json properties = describe(manager.open(selector.empty() ? nullptr : selector.c_str()).get());
    if (as_json) {
        properties["problems"] = problems;
        out << text_of(properties) << '\n';
        return;
    }
    for (const auto &[key, value] : properties.items()) {
        const bool is_size = key.ends_with("memory") || key == "max_allocation";
        const std::string text = value.is_string()    ? value.get<std::string>()
                                 : value.is_boolean() ? (value.get<bool>() ? "yes" : "no")
                                 : is_size            ? in_units(value)
                                                      : value.dump();
        std::string label = key;
        std::ranges::replace(label, '_', ' ');
        if (!text.empty())
            out << format("{:<20}{}\n", label, text);
    }
    for (const std::string &problem : problems)
        out << format("{:<20}{}\n", "problem", problem);
}

} // namespace pinion::cli
