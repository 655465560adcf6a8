#include "compiler/gpu/member_masks.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/UniformityAnalysis.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Scalar.h>
#include <llvm/Transforms/Utils.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace pinion::compiler::gpu {
namespace {

using namespace llvm;

bool lacks_mask(const Instruction &at) {
    using namespace PatternMatch;
    return match(&at, m_Intrinsic<Intrinsic::nvvm_shfl_sync_idx_i32>(m_Zero())) ||
           match(&at, m_Intrinsic<Intrinsic::nvvm_vote_ballot_sync>(m_Zero()));
}

class ControlFlow {
public:
    ControlFlow(Function &entry, TargetMachine &machine) : dominators_(entry), joins_(entry) {
        cycles_.compute(entry);
        FunctionAnalysisManager analyses;
        analyses.registerPass([] { return PassInstrumentationAnalysis(); });
        analyses.registerPass([] { return DominatorTreeAnalysis(); });
        analyses.registerPass([] { return CycleAnalysis(); });
        analyses.registerPass([&] { return machine.getTargetIRAnalysis(); });
        UniformityInfo uniformity = UniformityInfoAnalysis().run(entry, analyses);
        for (BasicBlock &block : entry)
            if (uniformity.hasDivergentTerminator(block) && leads_to_call(block))
                partings.push_back(block.getTerminator());
    }

    /// An earlier block that exactly the same lanes run, or null.
    BasicBlock *same_lanes_as(const BasicBlock &block) const {
        for (auto *node = dominators_.getNode(&block)->getIDom(); node; node = node->getIDom())
            if (cycles_.getCycle(node->getBlock()) == cycles_.getCycle(&block) &&
                joins_.dominates(&block, node->getBlock()))
                return node->getBlock();
        return nullptr;
    }

    /// The divergent branches that decide whether a lane gets to a call.
    SmallVector<Instruction *> partings;

private:
    bool leads_to_call(BasicBlock &block) const {
        df_iterator_default_set<BasicBlock *> seen;
        seen.insert(joins_.getNode(&block)->getIDom()->getBlock());
        for (BasicBlock *side : successors(&block))
            for (const BasicBlock *reached : depth_first_ext(side, seen))
                if (any_of(*reached, lacks_mask))
                    return true;
        return false;
    }

    DominatorTree dominators_;
    PostDominatorTree joins_;
    CycleInfo cycles_;
};

// A lane that returns early must not wait at a later ballot, where it would hold up a barrier.
void exit_at_once(Function &entry) {
    const auto is_idle = [](const Instruction &at) {
        return isa<ReturnInst>(at) || at.isLifetimeStartOrEnd() || isa<PHINode>(at);
    };
    for (BasicBlock *block : to_vector(make_pointer_range(entry))) {
        if (!all_of(*block, is_idle))
            continue;
        for (BasicBlock *from : SmallSetVector<BasicBlock *, 4>(pred_begin(block), pred_end(block)))
            IRBuilder<>(SplitBlockPredecessors(block, from, "")->getTerminator())
                .CreateIntrinsic(Intrinsic::nvvm_exit, {}, {});
    }
}

// Leaves only nested conditionals, and loops with one exit at their end. The lanes that enter the
// body of `if (a || b)` then do so at one branch.
void structure(Function &entry) {
    exit_at_once(entry);
    BasicBlock *exit = BasicBlock::Create(entry.getContext(), "exit", &entry);
    for (BasicBlock &block : entry) {
        if (&block != exit && succ_empty(&block)) {
            block.getTerminator()->eraseFromParent();
            BranchInst::Create(exit, &block);
        }
    }
    ReturnInst::Create(entry.getContext(), exit);
    legacy::FunctionPassManager passes(entry.getParent());
    passes.add(createLowerSwitchPass());
    passes.add(createFixIrreduciblePass());
    passes.add(createUnifyLoopExitsPass());
    passes.add(createStructurizeCFGPass());
    passes.doInitialization();
    passes.run(entry);
    passes.doFinalization();
}

} // namespace

// The mask is kept in a variable, which the optimiser turns into values.
void compute_member_masks(Function &entry, TargetMachine &machine) {
    if (none_of(instructions(entry), lacks_mask))
        return;
    removeUnreachableBlocks(entry);
    if (!ControlFlow(entry, machine).partings.empty())
        structure(entry);
    const ControlFlow flow(entry, machine);

    IRBuilder<> builder(&entry.front().front());
    Type *type = builder.getInt32Ty();
    Value *variable = builder.CreateAlloca(type);
    DenseMap<BasicBlock *, Value *> masks;
    for (BasicBlock *block : depth_first(&entry)) {
        Value *mask = nullptr;
        if (!block->isEntryBlock())
            builder.SetInsertPoint(block->getFirstInsertionPt());
        // No instruction waits for a lane that has exited, or that a short warp never had.
        if (block->isEntryBlock() || flow.partings.empty())
            mask = builder.getInt32(~0U);
        else if (BasicBlock *earlier = flow.same_lanes_as(*block))
            mask = masks.at(earlier);
        else
            mask = builder.CreateLoad(type, variable);
        builder.CreateStore(mask, variable);
        masks[block] = mask;
        for (Instruction &at : *block)
            if (lacks_mask(at))
                at.setOperand(0, mask);
    }
    for (Instruction *branch : flow.partings) {
        builder.SetInsertPoint(branch);
        Value *mask = masks.at(branch->getParent());
        Value *condition = builder.CreateFreeze(branch->getOperand(0));
        branch->setOperand(0, condition);
        Value *taking =
            builder.CreateIntrinsic(Intrinsic::nvvm_vote_ballot_sync, {}, {mask, condition});
        Value *others = builder.CreateAnd(mask, builder.CreateNot(taking));
        builder.CreateStore(builder.CreateSelect(condition, taking, others), variable);
    }
}

} // namespace pinion::compiler::gpu
