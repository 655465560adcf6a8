// Structural checks on SPIR-V. Translators and drivers crash on modules that fail them.
#pragma once

#include "formats/spirv.h"

namespace pinion::spirv {

/// Throws PI_ERROR_INVALID_BINARY if the module is cut short, or its structure is broken. This is
/// no validation: what each instruction does with its operands is not checked.
void check_structure(const Module &module);

} // namespace pinion::spirv
