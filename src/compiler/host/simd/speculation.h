// Testing at run time what the analysis of shapes has guessed.
#pragma once

#include "compiler/host/simd/vector_builder.h"

namespace pinion::compiler::simd {

/// Emits an instruction for the first lane, which may be idle. Its shape must have a stride.
llvm::Value *in_first_lane(Lanes &lanes, llvm::Instruction &original);

/// Emits whether the instruction's own guess is right, given that its operands' strides are.
llvm::Value *test_guess(Lanes &lanes, llvm::Instruction &original, llvm::Value *first);

} // namespace pinion::compiler::simd
