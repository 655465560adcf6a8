// Widening of one instruction to all lanes.
#pragma once

#include "compiler/host/simd/vector_builder.h"

#include <llvm/Analysis/TargetLibraryInfo.h>

namespace pinion::compiler::simd {

/// For any instruction but a phi or a terminator. `library` has the vector forms of functions.
Parts widen_operation(VectorBuilder &builder, llvm::Instruction &original,
                      const llvm::TargetLibraryInfoImpl &library);

/// For a shuffle or a ballot. The vector's lanes are then exactly one sub-group.
Widened widen_lane_operation(VectorBuilder &builder, llvm::CallInst &call);

} // namespace pinion::compiler::simd
