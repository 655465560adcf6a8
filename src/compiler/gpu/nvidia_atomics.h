// LLVM 19's NVPTX back end knows no order but the relaxed one, no scope, and no fence.
#pragma once

#include <llvm/IR/Function.h>

namespace pinion::compiler::gpu {

/// Writes the atomics and fences of an optimised entry point as PTX, for sm_`architecture`.
void write_ptx_atomics(llvm::Function &entry, unsigned architecture);

} // namespace pinion::compiler::gpu
