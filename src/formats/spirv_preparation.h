// Rewrites the parts of a SPIR-V module that older versions of llvm-spirv reject or mistranslate.
#pragma once

#include "formats/spirv.h"

namespace pinion::spirv {

/// Each built-in variable becomes an ordinary imported variable. Its name is this prefix, the
/// OpenCL C function that returns its value, a dot and a number.
inline constexpr std::string_view built_in_prefix = "__pinion_built_in.";

/// In the translated module, each entry of the metadata kernel_arg_type is this prefix and the type
/// that `kernel_parameters` found.
inline constexpr std::string_view type_prefix = "__pinion_type.";

/// Whether the module has DPC++'s kind of debug information, which translator 15 cannot read.
bool has_non_semantic_info(std::string_view bytes);

enum class DebugInfo : uint8_t { dropped, kept };

/// Returns an equivalent module. Throws PI_ERROR_INVALID_BINARY if the input is malformed.
std::string prepare(std::string_view bytes, DebugInfo debug_info = DebugInfo::dropped);

} // namespace pinion::spirv
