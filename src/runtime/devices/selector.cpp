#include "runtime/devices/selector.h"

#include <set>

namespace pinion::runtime {
namespace {

constexpr size_t max_selector_list_size = 4096;

bool is_named(const BackendView &view, std::string_view item) {
    const std::string word = canonical(item);
    if (word == item && word.size() < 4 && word.find_first_not_of("0123456789") == word.npos)
        return word == std::to_string(view.info.index);
    if (item.find(':') != std::string_view::npos && canonical(view.id) == word)
        return true;
    if (word == "gpu" || word == "cpu")
        return view.info.type & (word == "gpu" ? PI_DEVICE_TYPE_GPU : PI_DEVICE_TYPE_CPU);
    return !word.empty() && (word == canonical(view.info.plugin->name) ||
                             word == canonical(view.name) || word == canonical(view.identity));
}

// Every device, except that CPUs are left out if there is an enabled device of another kind.
Views preferred_devices(const Inventory &inventory) {
    const auto is_cpu = [](const auto &physical) {
        return physical->best().tier >= Tier::emulator;
    };
    const bool has_other = std::ranges::any_of(inventory.devices, [&](const auto &physical) {
        return !is_cpu(physical) && !physical->is_disabled();
    });
    Views views;
    for (const auto &physical : inventory.devices)
        if (!has_other || !is_cpu(physical))
            views.push_back(&physical->best());
    return views;
}

} // namespace

Views select(const Inventory &inventory, std::string_view item) {
    Views views;
    for (const auto &physical : inventory.devices) {
        const auto named = std::ranges::find_if(
            physical->views, [&](const auto &view) { return is_named(*view, trimmed(item)); });
        if (named != physical->views.end())
            views.push_back(named->get());
    }
    return views;
}

PriorityList::PriorityList(const Inventory &inventory, std::string_view text,
                           std::string_view star) {
    if (text.size() > max_selector_list_size)
        fail(PI_ERROR_INVALID_VALUE, "the list has {} characters, over the limit of {}",
             text.size(), max_selector_list_size);
    text = trimmed(text);
    is_mandatory = text.starts_with('+');
    std::set<const PhysicalDevice *> listed;
    std::set<const PhysicalDevice *> excluded;
    for (std::string_view item : split(text.substr(is_mandatory ? 1 : 0), ',')) {
        item = trimmed(item);
        const bool excludes = item.starts_with('!');
        const Views named = item != "*"    ? select(inventory, item.substr(excludes ? 1 : 0))
                            : star.empty() ? preferred_devices(inventory)
                                           : select(inventory, star);
        if (named.empty() && !item.empty() && item != "*")
            unknown_items.emplace_back(item);
        for (BackendView *view : named) {
            if (excludes)
                excluded.insert(view->physical);
            else if (!excluded.contains(view->physical) && listed.insert(view->physical).second)
                views.push_back(view);
        }
        if (item == "*")
            break;
    }
    for (const auto &physical : inventory.devices)
        if (physical->best().tier == Tier::emulator && !listed.contains(physical.get()))
            fallbacks.push_back(&physical->best());
    excluded_fallbacks = std::ranges::stable_partition(fallbacks, [&](const BackendView *view) {
                             return !excluded.contains(view->physical);
                         }).size();
}

} // namespace pinion::runtime
