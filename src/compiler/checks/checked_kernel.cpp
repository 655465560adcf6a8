#include "compiler/checks/checked_kernel.h"

#include "compiler/calls.h"
#include "formats/check_interface.h"
#include "support/text.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace pinion::compiler::checks {

using namespace llvm;

ConstantInt *CheckedKernel::site(const Instruction &at, Site::Kind kind, uint32_t size,
                                 uint32_t alignment, uint32_t ordering) {
    const uint32_t location = locations_.index_of(at.getDebugLoc());
    // With no line to tell two barriers apart, only their sites can.
    const uint32_t place = location == CheckPlan::none && kind == Site::barrier
                               ? ~static_cast<uint32_t>(plan.sites.size())
                               : location;
    const auto [known, is_new] =
        sites_.try_emplace({kind, place, size, alignment, ordering}, plan.sites.size());
    if (is_new)
        plan.sites.push_back({kind, location, size, alignment, ordering});
    if (plan.sites.size() >= Origin::max_sites)
        fail_at(at, format("kernel '{}' has more than {} operations to check",
                           function.getName().str(), Origin::max_sites));
    return ConstantInt::get(Type::getInt64Ty(at.getContext()), known->second);
}

// The last comes first, so that splitting a block moves few instructions.
void CheckedKernel::finish() {
    for (Instruction &at : make_early_inc_range(drop_begin(function.front())))
        if (isa<AllocaInst>(at)) // only in the first block can it become a register
            at.moveBefore(&function.front().front());
    MDBuilder metadata(function.getContext());
    for (const auto &[instruction, condition, instead] : reverse(guards_)) {
        Instruction *then = nullptr;
        Instruction *otherwise = nullptr;
        BasicBlock *skipping = instruction->getParent();
        if (instead) {
            SplitBlockAndInsertIfThenElse(condition, instruction, &then, &otherwise,
                                          metadata.createLikelyBranchWeights());
            instead->moveBefore(otherwise);
            skipping = otherwise->getParent();
        } else {
            then = SplitBlockAndInsertIfThen(condition, instruction, false);
        }
        if (!instruction->use_empty()) {
            PHINode *result = IRBuilder<>(instruction).CreatePHI(instruction->getType(), 2);
            instruction->replaceAllUsesWith(result);
            result->addIncoming(instruction, then->getParent());
            result->addIncoming(Constant::getNullValue(result->getType()), skipping);
        }
        instruction->moveBefore(then);
    }
}

uint32_t ordering_of(AtomicOrdering order, const Instruction &at) {
    const bool is_narrow =
        getAtomicSyncScopeID(&at) == at.getContext().getOrInsertSyncScopeID(group_scope);
    return (isAcquireOrStronger(order) ? Site::acquires : 0) |
           (isReleaseOrStronger(order) ? Site::releases : 0) | (is_narrow ? 0 : Site::spans_groups);
}

} // namespace pinion::compiler::checks
