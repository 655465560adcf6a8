// Making SPIR-V fit for llvm-spirv, whose older versions are easily upset.
#pragma once

#include "formats/spirv.h"

namespace pinion::spirv {

/// A built-in variable becomes an imported one. Its name is this, the function of OpenCL C that
/// gives its value, a dot and a number.
inline constexpr std::string_view built_in_prefix = "__pinion_built_in.";

/// The type of each of `kernel_parameters`, after this, reaches the metadata kernel_arg_type.
inline constexpr std::string_view type_prefix = "__pinion_type.";

/// Gives a module that means the same. Throws PI_ERROR_INVALID_BINARY if this one is not whole.
std::string prepare(std::string_view bytes);

} // namespace pinion::spirv
