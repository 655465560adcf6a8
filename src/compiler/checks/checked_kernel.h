// One kernel while its checks are being added.
#pragma once

#include "compiler/checks/locations.h"

#include <llvm/IR/IRBuilder.h>

namespace pinion::compiler::checks {

using Site = CheckPlan::Site;

/// Checks are first written in a straight line, so that each value keeps its identity and its
/// block. `finish` then adds the branches.
class CheckedKernel {
public:
    CheckedKernel(llvm::Function &function, Checks checks, CheckPlan::Kernel &plan,
                  Locations &locations)
        : function(function), checks(checks), plan(plan), locations_(locations) {}

    /// Adds a site at the instruction's line, unless there is one like it, and gives its index.
    llvm::ConstantInt *site(const llvm::Instruction &at, Site::Kind kind, uint32_t size = 0,
                            uint32_t alignment = 1, uint32_t ordering = 0);

    /// Has `instruction` run only if `condition` holds. It gives zero otherwise, and `instead` runs
    /// if there is one.
    void guard(llvm::Instruction *instruction, llvm::Value *condition,
               llvm::Instruction *instead = nullptr) {
        guards_.push_back({instruction, condition, instead});
    }
    void finish();

    llvm::Function &function;
    const Checks checks;
    CheckPlan::Kernel &plan;

private:
    struct Guard {
        llvm::Instruction *instruction;
        llvm::WeakTrackingVH condition;
        llvm::Instruction *instead;
    };

    Locations &locations_;
    std::map<std::array<uint32_t, 5>, size_t> sites_;
    std::vector<Guard> guards_;
};

/// The Site::Ordering of an atomic operation or a fence.
uint32_t ordering_of(llvm::AtomicOrdering order, const llvm::Instruction &at);

} // namespace pinion::compiler::checks
