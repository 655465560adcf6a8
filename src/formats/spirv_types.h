// The parameters of a SPIR-V module's kernels.
#pragma once

#include "formats/spirv.h"

#include <pinion/pi_ext.h>

#include <map>
#include <optional>

namespace pinion::spirv {

struct Parameter {
    std::string name; // "" unless the module has one
    /// As parameter_type.h spells it. A struct, and a pointer to one, are "".
    std::string type;
    std::optional<pinion_parameter_kind> kind;
};

/// By kernel name. OpenCL's integers have no sign in SPIR-V, and so are signless unless it shows
/// otherwise: in a list of types that a translator has left, or in how a char or a short is
/// extended.
std::map<std::string, std::vector<Parameter>> kernel_parameters(const Module &module);

/// A translator's list of types is an OpString. It has this prefix, the kernel's name, a dot, and
/// each type with a comma after it.
inline constexpr std::string_view type_list_prefix = "kernel_arg_type.";

} // namespace pinion::spirv
