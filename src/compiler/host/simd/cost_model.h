// The cost model, which decides whether a row is vectorised, and how wide.
#pragma once

#include "compiler/host/simd/widening.h"

namespace pinion::compiler::simd {

/// A row that is known to have fewer work-items is not vectorised.
inline constexpr uint64_t shortest_row = 4;

struct Plan {
    /// For most of a row. All its lanes are active, and it bails out where a speculation fails.
    std::optional<StrideAnalysis> main;
    /// For the work-items that the main version leaves, under a mask. The scalar loop runs those
    /// that both versions leave.
    std::optional<StrideAnalysis> masked;
};

/// How often code inside so many loops is taken to run, when nothing is known of their trips.
double usual_runs(unsigned loop_depth);

/// `longest_row` is 0 if it is not known.
Plan plan_vectorization(const ItemCode &code, const Processor &processor, uint64_t longest_row);

} // namespace pinion::compiler::simd
