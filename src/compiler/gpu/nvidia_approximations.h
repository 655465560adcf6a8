// LLVM 19's NVPTX back end takes no notice of the `afn` flag, and has no elementary functions.
#pragma once

#include <llvm/IR/Function.h>

namespace pinion::compiler::gpu {

/// Replaces such operations by PTX's approximate instructions, in an optimised entry point.
void write_ptx_approximations(llvm::Function &entry);

} // namespace pinion::compiler::gpu
