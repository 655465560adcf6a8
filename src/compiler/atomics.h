// The atomic functions of OpenCL C 1.2 and 2.0.
#pragma once

#include <llvm/IR/Module.h>

namespace pinion::compiler {

/// Gives a body to each that the module declares. There are thousands of overloads, and for SPIR
/// Clang would make each a call of a library, so they are made from their names as needed.
///
/// An order is either relaxed or taken as sequentially consistent, and a scope as the device.
void define_atomics(llvm::Module &module);

} // namespace pinion::compiler
