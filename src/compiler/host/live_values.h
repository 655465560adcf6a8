// The values that work-items carry across barriers.
#pragma once

#include "compiler/host/group_function.h"
#include "compiler/host/uniformity.h"

namespace pinion::compiler::host {

/// A value that the body now keeps in a variable, which each region must fill and save.
struct LiveValue {
    llvm::AllocaInst *variable;
    llvm::BasicBlock *definition;
    llvm::SmallPtrSet<llvm::BasicBlock *, 4> barriers; // where it is live
    /// Its storage across a barrier: one variable if it is uniform, else an array in private
    /// memory.
    llvm::Value *home;
    bool is_uniform;

    llvm::Type *type() const { return variable->getAllocatedType(); }
};

/// Those of the barriers at which the value is live.
llvm::SmallPtrSet<llvm::BasicBlock *, 4> barriers_crossed(llvm::Instruction &value,
                                                          const Barriers &barriers);

/// Afterwards no SSA value of the body is live at a barrier. What follows cheaply from the local ID
/// is computed again, which also lets the vectoriser see that addresses are consecutive.
std::vector<LiveValue> demote_live_values(GroupFunction &group, const Barriers &barriers,
                                          const Uniformity &uniformity);

} // namespace pinion::compiler::host
