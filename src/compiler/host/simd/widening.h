// From the code of one work-item to the code of a vector of them.
#pragma once

#include "compiler/host/simd/stride_analysis.h"

#include <llvm/Analysis/TargetLibraryInfo.h>

namespace pinion::compiler::simd {

struct Processor {
    unsigned width; // the floats in a vector register, or 1 to widen only sub-groups
    bool has_mask_registers;
    const llvm::TargetLibraryInfoImpl *library; // has the vector forms of functions
};

/// Where a vector form of the code goes.
struct Placement {
    llvm::BasicBlock *start;  // which has no terminator yet
    llvm::Value *first_index; // of the work-item in lane 0
    llvm::Value *count;       // of the lanes at work, an i32, if the version is partial
    llvm::BasicBlock *done;
    llvm::BasicBlock *given_up;
};

/// Adds the form to the code's function. The code itself stays as it is.
void widen(const Shapes &shapes, const Processor &processor, const Placement &placement);

/// Once the function's blocks all have terminators, adds the phis that the forms need. A block that
/// is skipped for want of lanes no longer dominates the blocks that use its values.
void restore_dominance(llvm::Function &function, llvm::ArrayRef<llvm::BasicBlock *> starts);

} // namespace pinion::compiler::simd
