// C's printf, in terms of the vprintf of NVIDIA's driver.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace pinion::compiler::gpu {

/// As printing.h's EmitPrintf.
llvm::Value *call_vprintf(llvm::IRBuilder<> &builder, llvm::ArrayRef<llvm::Value *> arguments);

} // namespace pinion::compiler::gpu
