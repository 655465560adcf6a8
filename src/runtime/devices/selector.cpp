#include "runtime/devices/selector.h"

#include <set>

namespace pinion::runtime {
namespace {

constexpr size_t max_list_size = 4096;

bool is_named(const Route &route, std::string_view item) {
    const std::string word = canonical(item);
    if (word == item && word.size() < 4 && word.find_first_not_of("0123456789") == word.npos)
        return word == std::to_string(route.info.index);
    if (item.find(':') != std::string_view::npos && canonical(route.id) == word)
        return true;
    if (word == "gpu" || word == "cpu")
        return route.info.type & (word == "gpu" ? PI_DEVICE_TYPE_GPU : PI_DEVICE_TYPE_CPU);
    return !word.empty() && (word == canonical(route.info.plugin->name) ||
                             word == canonical(route.name) || word == canonical(route.identity));
}

// Beside a GPU, the processor is only the fallback.
Routes better_kind(const Survey &survey) {
    const auto is_cpu = [](const auto &card) { return card->best().tier >= Tier::emulator; };
    const bool has_other = std::ranges::any_of(
        survey.cards, [&](const auto &card) { return !is_cpu(card) && !card->is_disabled(); });
    Routes routes;
    for (const auto &card : survey.cards)
        if (!has_other || !is_cpu(card))
            routes.push_back(&card->best());
    return routes;
}

} // namespace

Routes select(const Survey &survey, std::string_view item) {
    Routes routes;
    for (const auto &card : survey.cards) {
        const auto named = std::ranges::find_if(
            card->routes, [&](const auto &route) { return is_named(*route, trimmed(item)); });
        if (named != card->routes.end())
            routes.push_back(named->get());
    }
    return routes;
}

PriorityList::PriorityList(const Survey &survey, std::string_view text, std::string_view star) {
    if (text.size() > max_list_size)
        fail(PI_ERROR_INVALID_VALUE, "the list has {} characters, over the limit of {}",
             text.size(), max_list_size);
    text = trimmed(text);
    is_mandatory = text.starts_with('+');
    std::set<const Card *> listed;
    std::set<const Card *> excluded;
    for (std::string_view item : split(text.substr(is_mandatory ? 1 : 0), ',')) {
        item = trimmed(item);
        const bool excludes = item.starts_with('!');
        const Routes named = item != "*"    ? select(survey, item.substr(excludes ? 1 : 0))
                             : star.empty() ? better_kind(survey)
                                            : select(survey, star);
        if (named.empty() && !item.empty() && item != "*")
            unknown_items.emplace_back(item);
        for (Route *route : named) {
            if (excludes)
                excluded.insert(route->card);
            else if (!excluded.contains(route->card) && listed.insert(route->card).second)
                routes.push_back(route);
        }
        if (item == "*")
            break;
    }
    for (const auto &card : survey.cards)
        if (card->best().tier == Tier::emulator && !listed.contains(card.get()))
            fallbacks.push_back(&card->best());
    excluded_fallbacks = std::ranges::stable_partition(fallbacks, [&](const Route *route) {
                             return !excluded.contains(route->card);
                         }).size();
}

} // namespace pinion::runtime
