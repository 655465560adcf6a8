// The checks of barriers, fences and sub-group functions.
#pragma once

#include "compiler/checks/checked_kernel.h"

namespace pinion::compiler::checks {

/// Does nothing to any other instruction.
void check_synchronization(CheckedKernel &kernel, llvm::Instruction &at);

} // namespace pinion::compiler::checks
