// Prefetching in loops such as `for (i = get_global_id(0); i < n; i += get_global_size(0))`.
#pragma once

#include "compiler/host/simd/vector_builder.h"

namespace pinion::compiler::simd {

/// Each trip of such a loop is on another page, where the processor does not look ahead. If the
/// lanes read adjacent elements at `address` in one, this asks for those of a later trip.
void prefetch_later_trip(Lanes &lanes, llvm::Value *address);

} // namespace pinion::compiler::simd
