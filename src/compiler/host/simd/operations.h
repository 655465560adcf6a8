// One instruction in all lanes.
#pragma once

#include "compiler/host/simd/vector_builder.h"

#include <llvm/Analysis/TargetLibraryInfo.h>

namespace pinion::compiler::simd {

/// For any instruction but a phi or a terminator. `library` has the vector forms of functions.
Parts widen_operation(Lanes &lanes, llvm::Instruction &original,
                      const llvm::TargetLibraryInfoImpl &library);

/// A shuffle or a ballot of the sub-group, which is the vector itself.
Widened widen_lane_operation(Lanes &lanes, llvm::CallInst &call);

} // namespace pinion::compiler::simd
