#include "formats/check_plan.h"

#include "support/error.h"

#include <nlohmann/json.hpp>

namespace pinion {
namespace {

constexpr std::string_view check_names[] = {"bounds", "races", "uninitialized", "barriers"};
constexpr unsigned all_checks = (1U << std::size(check_names)) - 1;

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
        return nlohmann::json::from_cbor(bytes).get<CheckPlan>();
    } catch (const nlohmann::json::exception &error) {
        fail(PI_ERROR_INVALID_BINARY, "the program's section {} is damaged: {}", section,
             error.what());
    }
}

} // namespace pinion
