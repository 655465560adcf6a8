// Promotion of signed indices that are narrower than an address.
#pragma once

#include "compiler/host/simd/stride_analysis.h"

namespace pinion::compiler::simd {

/// An int keeps its stride as an address only if it does not wrap between two lanes, which takes a
/// run-time check. This pass makes those checks few and early. Arithmetic that may not overflow is
/// done in 64 bits, so that only its operands are extended, and a value that depends only on the ID
/// is extended in the first block.
///
/// It changes the code that was analysed, so `strides` is stale afterwards.
void promote_indices(const StrideAnalysis &strides);

} // namespace pinion::compiler::simd
