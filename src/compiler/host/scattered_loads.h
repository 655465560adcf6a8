// Loads whose addresses are far apart in neighbouring work-items, as when each has a row or a
// struct of its own. Four adjacent words are loaded at once and transposed, which is faster than
// gathers.
#pragma once

#include "compiler/host/id_strides.h"

namespace pinion::compiler::host {

/// Unrolls each loop that walks along a work-item's own row four times.
void unroll_row_walks(llvm::Function &kernel, const IdStrides &along_rows);
/// Notes the step of each load that takes whole vectors along such a row, to be prefetched.
void note_row_steps(llvm::Function &kernel, const IdStrides &along_rows);
/// Replaces each four such loads of adjacent words by one load of a vector.
void merge_scattered_loads(llvm::Function &kernel, const IdStrides &along_rows);

} // namespace pinion::compiler::host
