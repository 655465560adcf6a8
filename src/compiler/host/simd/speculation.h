// Run-time checks of the strides that the analysis could not prove.
#pragma once

#include "compiler/host/simd/vector_builder.h"

namespace pinion::compiler::simd {

/// Emits an instruction for the first lane, which may be inactive. It must have a stride.
llvm::Value *in_first_lane(VectorBuilder &builder, llvm::Instruction &original);

/// Emits whether the instruction's speculated stride holds, given that its operands' strides do.
llvm::Value *check_speculation(VectorBuilder &builder, llvm::Instruction &original,
                               llvm::Value *first);

} // namespace pinion::compiler::simd
