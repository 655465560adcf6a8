// Widening: from the code of one work-item to code that runs one in each lane of a vector.
#pragma once

#include "compiler/host/simd/stride_analysis.h"

#include <llvm/Analysis/TargetLibraryInfo.h>

namespace pinion::compiler::simd {

struct Processor {
    unsigned width; // the floats in a vector register, or 1 to widen only sub-groups
    bool has_mask_registers;
    const llvm::TargetLibraryInfoImpl *library; // has the vector forms of functions
};

/// The loops in which the lanes may be suspended.
enum class Yields : uint8_t { never, in_waits, in_waits_and_grid_strides };

/// How a vectorised version is joined to the code around it.
struct Placement {
    llvm::BasicBlock *start;  // which has no terminator yet
    llvm::Value *first_index; // of the work-item in lane 0
    llvm::Value *count;       // of the active lanes, an i32, if the version is masked
    llvm::BasicBlock *done;
    llvm::BasicBlock *bail_out;
    Yields yields;
};

/// Adds the analysed version to the function. The scalar code stays as it is.
void widen(const StrideAnalysis &strides, const Processor &processor, const Placement &placement);

/// Once the function's blocks all have terminators, adds the phis that the versions need. A block
/// that is skipped for want of lanes no longer dominates the blocks that use its values.
void restore_dominance(llvm::Function &function, llvm::ArrayRef<llvm::BasicBlock *> starts);

} // namespace pinion::compiler::simd
