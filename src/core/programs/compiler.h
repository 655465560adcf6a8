// Running pinion-cc. It is a child process, so its crash is only a failed build, and its LLVM never
// meets a driver's.
#pragma once

#include "core/programs/module.h"
#include "formats/language.h"

namespace pinion::core {

// The extensions and SPIR-V versions of every device that pinion-cc compiles for.
inline constexpr const char *compiler_extensions = PINION_OPENCL_EXTENSIONS " cl_khr_il_program";
inline constexpr const char *compiler_il_version =
    "SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2 SPIR-V_1.3 SPIR-V_1.4";

/// Whether pinion-cc is there: at PINION_CC, or else beside this plugin.
bool has_compiler();
/// A string that differs whenever a different compiler would run.
std::string compiler_identity();

/// Gives a binary for one of pinion-cc's targets or, with no target, an object.
std::string run_compiler(const Code &code, const std::string &target, const std::string &options,
                         BuildReport &report);

} // namespace pinion::core
