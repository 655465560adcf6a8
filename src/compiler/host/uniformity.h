// Which values are the same for every work-item of a group.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Function.h>

namespace pinion::compiler::host {

/// Blocks that each stand for one barrier, and hold nothing else.
using Barriers = llvm::SetVector<llvm::BasicBlock *>;

struct Uniformity {
    /// The instructions whose value may differ between work-items.
    llvm::DenseSet<const llvm::Value *> varying;
    /// Whether all work-items are sure to reach the same barriers. The language demands that they
    /// do, but it cannot always be proved, and many kernels let some work-items return early.
    bool in_lockstep = true;
};

/// Puts the loops in LCSSA form, so that a value read after a loop has a name of its own.
Uniformity analyze_uniformity(llvm::Function &function, const Barriers &barriers);

} // namespace pinion::compiler::host
