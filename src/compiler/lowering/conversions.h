// The convert_ functions of OpenCL C.
#pragma once

#include <llvm/IR/Module.h>

namespace pinion::compiler {

/// Defines each conversion that the module declares. There are over six thousand, so they are made
/// from their names as needed. None has a branch.
void define_conversions(llvm::Module &module);

} // namespace pinion::compiler
