// AMD's generic targets, each of whose code runs on a family of processors. LLVM's AMDGPUUsage
// lists them.
#pragma once

#include <fnmatch.h>

#include <string>
#include <string_view>

namespace pinion {

/// Such as "gfx11-generic" for "gfx1153". Empty for a processor that is in no family.
inline std::string_view generic_target_of(std::string_view processor) {
    constexpr std::pair<const char *, std::string_view> families[] = {
        {"gfx90[02469c]", "gfx9-generic"},  {"gfx942", "gfx9-4-generic"},
        {"gfx950", "gfx9-4-generic"},       {"gfx101[0-9]", "gfx10-1-generic"},
        {"gfx103[0-9]", "gfx10-3-generic"}, {"gfx11[05][0-9]", "gfx11-generic"},
        {"gfx120[0-9]", "gfx12-generic"}};
    for (const auto &[members, target] : families)
        if (fnmatch(members, std::string(processor).c_str(), 0) == 0)
            return target;
    return {};
}

} // namespace pinion
