// Which vector forms of some code are worth having.
#pragma once

#include "compiler/host/simd/widening.h"

namespace pinion::compiler::simd {

struct Choice {
    /// For most of a row: all lanes at work, and giving up where a guess fails.
    std::optional<Shapes> main;
    /// For what that leaves, under a mask. What both leave runs one work-item at a time.
    std::optional<Shapes> rest;
};

/// `longest_row` is 0 if it is not known.
Choice choose_forms(const ItemCode &code, const Processor &processor, uint64_t longest_row);

} // namespace pinion::compiler::simd
