// Grid-stride loops, such as `for (i = get_global_id(0); i < n; i += get_global_size(0))`. Each
// trip reads another page, and the processor's prefetcher stops at pages.
#pragma once

#include "compiler/host/simd/vector_builder.h"

namespace pinion::compiler::simd {

/// Emits the bytes by which an address moves in each trip, if no index wraps. Null unless it
/// follows a counter that differs between the lanes, by a step that they share and know before the
/// loop.
llvm::Value *step_in(VectorBuilder &builder, const llvm::Loop &loop, llvm::Value *address);

/// Emits the sum of the long steps of the loop's contiguous accesses. Null if it has none, or has
/// too much other work to be waiting for them.
llvm::Value *bytes_in_a_trip(VectorBuilder &builder, const llvm::Loop &loop);

} // namespace pinion::compiler::simd
