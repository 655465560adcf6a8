// Transposing between values as they lie in memory and one vector for each of their scalars.
#pragma once

#include "compiler/host/simd/vector_builder.h"

namespace pinion::compiler::simd {

llvm::Value *concatenate(VectorBuilder &builder, const Parts &pieces);

/// One vector of lane 0's parts, then lane 1's, and so on.
llvm::Value *interleave(VectorBuilder &builder, const Parts &parts);
/// The first `count` parts of such a vector, whose lanes start `period` elements apart.
Parts deinterleave(VectorBuilder &builder, llvm::Value *all, unsigned period, unsigned count);

/// The vector of each lane, from a packed one.
Parts unpack(VectorBuilder &builder, llvm::Value *packed);

/// Whether the next two functions apply, which take few shuffles: the type is words in fours, like
/// float4 or int8, and there are at least four lanes.
bool fits_quads(const VectorBuilder &builder, llvm::Type *type);
Parts parts_of_quads(VectorBuilder &builder, llvm::ArrayRef<llvm::Value *> vectors);
Parts quads_of_parts(VectorBuilder &builder, const Parts &parts);

} // namespace pinion::compiler::simd
