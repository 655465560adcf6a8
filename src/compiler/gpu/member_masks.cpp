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
                divergent_branches.push_back(block.getTerminator());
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
    SmallVector<Instruction *> divergent_branches;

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

void run_legacy_passes(Function &function, std::initializer_list<Pass *> passes) {
    legacy::FunctionPassManager manager(function.getParent());
    for (Pass *pass : passes)
        manager.add(pass);
    manager.doInitialization();
    manager.run(function);
    manager.doFinalization();
}

// The tails are the blocks from which a lane reaches no further collective. A lane that gets there
// must exit at once: if it waited at a later ballot, it would hold up a barrier. So they are kept
// out of the structure, and their edges lead to a common exit in the meantime.
class Tails {
public:
    void detach(Function &entry) {
        find_meeting_blocks(entry);
        pass_values_in_memory(entry);
        BasicBlock *exit = BasicBlock::Create(entry.getContext(), "exit", &entry);
        ReturnInst::Create(entry.getContext(), exit);
        for (BasicBlock &block : entry)
            if (meeting_.contains(&block))
                redirect(*block.getTerminator(), *exit);
    }

    void reattach() const {
        for (const auto &[block, condition, sides] : branches_) {
            BasicBlock *rest = block->splitBasicBlock(block->getTerminator());
            block->getTerminator()->eraseFromParent();
            BranchInst::Create(sides.front() ? sides.front() : rest,
                               sides.back() ? sides.back() : rest, condition, block);
        }
    }

private:
    struct Branch {
        BasicBlock *block;
        Value *condition;
        SmallVector<BasicBlock *, 2> sides; // null for one that is no tail
    };

    void find_meeting_blocks(Function &entry) {
        for (Instruction &at : instructions(entry))
            if (const auto *call = dyn_cast<CallInst>(&at); call && call->isConvergent())
                for ([[maybe_unused]] const BasicBlock *added :
                     inverse_depth_first_ext(at.getParent(), meeting_)) {
                }
    }

    void pass_values_in_memory(Function &entry) const {
        const auto is_in_tail = [&](const User *user) {
            return !meeting_.contains(cast<Instruction>(user)->getParent());
        };
        for (Instruction *at : to_vector(make_pointer_range(instructions(entry))))
            if (auto *phi = dyn_cast<PHINode>(at); phi && is_in_tail(phi))
                DemotePHIToStack(phi);
        for (Instruction *at : to_vector(make_pointer_range(instructions(entry))))
            if (!is_in_tail(at) && !at->getParent()->isEntryBlock() &&
                any_of(at->users(), is_in_tail))
                DemoteRegToStack(*at);
    }

    void redirect(Instruction &end, BasicBlock &exit) {
        IRBuilder<> builder(&end);
        Branch branch{end.getParent(), builder.getTrue(), {}};
        for (BasicBlock *side : successors(&end))
            branch.sides.push_back(meeting_.contains(side) ? nullptr : side);
        const auto tail_count = count_if(branch.sides, [](const BasicBlock *side) { return side; });
        if (tail_count != 0) {
            if (branch.sides.size() == 2)
                branch.condition = builder.CreateFreeze(end.getOperand(0));
            branches_.push_back(branch);
        }
        if (tail_count == end.getNumSuccessors()) {
            builder.CreateBr(&exit);
            end.eraseFromParent();
        } else if (tail_count != 0) {
            end.setSuccessor(branch.sides.front() ? 0 : 1, &exit);
        }
    }

    df_iterator_default_set<BasicBlock *> meeting_;
    SmallVector<Branch> branches_;
};

} // namespace

// The mask is kept in a variable, which the optimiser turns into values.
void compute_member_masks(Function &entry, TargetMachine &machine) {
    if (none_of(instructions(entry), lacks_mask))
        return;
    removeUnreachableBlocks(entry);
    Tails tails;
    if (!ControlFlow(entry, machine).divergent_branches.empty()) {
        run_legacy_passes(entry, {createLowerSwitchPass()});
        tails.detach(entry);
        // This leaves only nested conditionals, and loops with one exit at their end. The lanes
        // that enter the body of `if (a || b)` then do so at one branch.
        run_legacy_passes(entry, {createFixIrreduciblePass(), createUnifyLoopExitsPass(),
                                  createStructurizeCFGPass()});
    }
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
        if (block->isEntryBlock() || flow.divergent_branches.empty())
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
    for (Instruction *branch : flow.divergent_branches) {
        builder.SetInsertPoint(branch);
        Value *mask = masks.at(branch->getParent());
        Value *condition = builder.CreateFreeze(branch->getOperand(0));
        branch->setOperand(0, condition);
        Value *taking =
            builder.CreateIntrinsic(Intrinsic::nvvm_vote_ballot_sync, {}, {mask, condition});
        Value *others = builder.CreateAnd(mask, builder.CreateNot(taking));
        builder.CreateStore(builder.CreateSelect(condition, taking, others), variable);
    }
    tails.reattach();
}

} // namespace pinion::compiler::gpu
