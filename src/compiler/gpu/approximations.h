// Where a program allows it, the hardware's approximations stand in for elementary functions.
#pragma once

#include <llvm/IR/Module.h>

namespace pinion::compiler::gpu {

/// Replaces calls of native_ functions of floats, and of their ordinary namesakes under relaxed
/// mathematics, by LLVM's instructions and intrinsics with the `afn` flag.
void approximate_builtins(llvm::Module &module);

} // namespace pinion::compiler::gpu
