// The data that PINION_PROGRAM would define, for a program from OpenCL C.
#pragma once

#include "compiler/host/group_function.h"

namespace pinion::compiler::host {

/// `features` are separated by spaces.
void describe_program(llvm::Module &module, const std::vector<GroupFunction> &kernels,
                      const Declarations &declarations, const std::string &features);

} // namespace pinion::compiler::host
