// Running a row of work-items in the lanes of vectors.
#pragma once

#include "compiler/host/simd/widening.h"

namespace pinion::compiler::host {

/// A loop that runs one work-item of a region at a time:
///
///     head:  index = *position; go to start if index < length, else to the end of the row
///     start: ... the work-item's code ...
///     end:   go to next
///     next:  ++*position; go to head
struct Row {
    llvm::AllocaInst *position;
    llvm::LoadInst *index;
    llvm::ICmpInst *has_more;
    llvm::BasicBlock *start, *end;
    /// The blocks between these two are the row's loop and the loops over rows.
    llvm::BasicBlock *before_loops, *after_loops;
    /// Not 0 if the code uses sub-group functions. The row is then the whole group, in sub-groups.
    unsigned sub_group_size;
    /// Whether its work-items may be suspended, which `suspension` then carries out.
    bool may_yield;
    /// Where the next work-items are chosen, and how many. Widening changes both.
    llvm::BasicBlock *dispatch;
    unsigned width = 1;

    /// The blocks from `before_loops` up to `after_loops`.
    llvm::SmallVector<llvm::BasicBlock *> blocks_of_loops() const;
};

/// Adds vectorised versions to a function's rows.
void widen_rows(llvm::Function &function, llvm::MutableArrayRef<Row> rows,
                const simd::Processor &processor);

/// Replaces the lane queries and sub-group calls that are left in scalar code, and makes atomics on
/// local memory plain.
void finish_rows(llvm::Function &function);

} // namespace pinion::compiler::host
