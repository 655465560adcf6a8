#include "formats/check_plan.h"

#include "formats/document.h"
#include "support/error.h"

namespace pinion {
namespace {

constexpr std::string_view check_names[] = {"bounds", "races", "uninitialized", "barriers"};
constexpr unsigned all_checks = (1U << std::size(check_names)) - 1;

// A report follows these indices, so each must lead to an earlier location, or end.
void check_locations(const CheckPlan &plan) {
    const auto require_below = [](uint32_t location, size_t end) {
        if (location != CheckPlan::none && location >= end)
            fail(PI_ERROR_INVALID_BINARY,
                 "the program's section {} is damaged: it names location {}, of {}",
                 CheckPlan::section, location, end);
    };
    for (size_t i = 0; i < plan.locations.size(); ++i)
        require_below(plan.locations[i].caller, i);
    for (const auto &[name, kernel] : plan.kernels)
        for (const CheckPlan::Site &site : kernel.sites)
            require_below(site.location, plan.locations.size());
}

} // namespace

Checks Checks::parse(std::string_view text, int code) {
    Checks checks;
    for (const std::string_view word : split(text, ',')) {
        const auto *found = std::ranges::find(check_names, trimmed(word));
        if (found == std::end(check_names) && trimmed(word) != "all")
            fail(static_cast<pi_result>(code),
                 "'{}' is not a check; name all, or some of bounds, races, uninitialized, barriers",
                 trimmed(word));
        checks.bits |= found == std::end(check_names) ? all_checks : 1U << (found - check_names);
    }
    return checks;
}

std::string Checks::text() const {
    std::vector<std::string> names;
    for (size_t i = 0; i < std::size(check_names); ++i)
        if (has(1U << i))
            names.emplace_back(check_names[i]);
    return bits == all_checks ? "all" : join(names, ",");
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Checks, bits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckPlan::Location, file, function, line, column, text, caller)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckPlan::Site, kind, location, size, alignment, ordering)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckPlan::Object, kind, name, size, is_written)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckPlan::Kernel, sites, objects,
                                   writes_through_stored_pointers, interleaved_spaces)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckPlan, checks, locations, kernels)

// CBOR and not JSON, because a line of source need not be UTF-8.
std::string CheckPlan::serialized() const {
    std::string bytes;
    nlohmann::json::to_cbor(nlohmann::json(*this), bytes);
    return bytes;
}

CheckPlan CheckPlan::read(std::string_view bytes) {
    try {
        auto plan = Document(bytes, nlohmann::json::input_format_t::cbor).root().get<CheckPlan>();
        check_locations(plan);
        return plan;
    } catch (const nlohmann::json::exception &error) {
        fail(PI_ERROR_INVALID_BINARY, "the program's section {} is damaged: {}", section,
             error.what());
    }
}

} // namespace pinion
