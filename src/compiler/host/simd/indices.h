// Signed indices that are narrower than an address.
#pragma once

#include "compiler/host/simd/stride_analysis.h"

namespace pinion::compiler::simd {

/// An int keeps its stride as an address only if it does not wrap between two lanes, which takes a
/// test. This makes those tests few and early. Arithmetic that may not overflow is done in 64 bits,
/// so that only its operands are extended, and what needs only the ID is extended before all else.
///
/// It changes the code that `shapes` describes, which are of no use afterwards.
void promote_indices(const Shapes &shapes);

} // namespace pinion::compiler::simd
