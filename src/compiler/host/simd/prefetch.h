// Prefetching in loops such as `for (i = get_global_id(0); i < n; i += get_global_size(0))`.
#pragma once

#include "compiler/host/simd/vector_builder.h"

namespace pinion::compiler::simd {

/// Each trip of such a loop reads another page, and the processor's prefetcher stops at pages. If
/// `address` is a contiguous access in such a loop, this prefetches the elements of a later trip.
void prefetch_later_trip(VectorBuilder &builder, llvm::Value *address);

} // namespace pinion::compiler::simd
