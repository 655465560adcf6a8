// A yield is a place in a loop where work-items may be suspended, so that the others of their group
// get a turn. Each trip is charged to the turn.
#pragma once

#include "compiler/host/simd/vector_builder.h"

namespace pinion::compiler::simd {

/// What a work-item may spend before it is first suspended. A trip of a grid-stride loop costs the
/// bytes that it steps over, so one that stays within the caches runs through.
inline constexpr uint64_t first_turn = 8 << 20;

/// The trips that a work-item runs in each later turn. A dot product with 8 trips took 1.3 times as
/// long, and with 2 or 16 trips 1.2 and 1.9 times.
inline constexpr uint64_t trips_in_a_turn = 4;

/// Emits the yield of a loop that may wait for another work-item.
void yield_in_wait(llvm::IRBuilder<> &builder);

/// Emits a yield if the loop is a grid-stride loop that waits for memory.
void yield_in_grid_stride(VectorBuilder &builder, const llvm::Loop &loop);

} // namespace pinion::compiler::simd
