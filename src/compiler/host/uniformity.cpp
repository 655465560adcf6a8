#include "compiler/host/uniformity.h"

#include "compiler/calls.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/TargetTransformInfoImpl.h>
#include <llvm/Analysis/UniformityAnalysis.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace pinion::compiler::host {
namespace {

using namespace llvm;

using Blocks = df_iterator_default_set<BasicBlock *>;

// All that can follow a block before the next barrier.
Blocks blocks_after(BasicBlock &start, const Barriers &barriers) {
    Blocks seen;
    seen.insert(barriers.begin(), barriers.end());
    Blocks after;
    for (BasicBlock *next : successors(&start))
        for (BasicBlock *block : depth_first_ext(next, seen))
            after.insert(block);
    return after;
}

// The blocks in which a work-item may have waited for another, as for a lock, since the last
// barrier.
Blocks blocks_after_polling(Function &function, const Barriers &barriers) {
    Blocks all;
    for (BasicBlock &block : function)
        if (!all.contains(&block) && any_of(block, may_poll))
            if (const Blocks after = blocks_after(block, barriers); after.contains(&block))
                all.insert(after.begin(), after.end());
    return all;
}

// Presents a work-group to LLVM's analysis as if it were a GPU's warp. A plain load gives the same
// to all work-items that use one address, since any change between two barriers would be a race,
// unless they have waited for each other.
class WorkGroupModel : public TargetTransformInfoImplCRTPBase<WorkGroupModel> {
public:
    WorkGroupModel(const DataLayout &layout, const Blocks &after_polling)
        : TargetTransformInfoImplCRTPBase(layout), after_polling_(after_polling) {}

    static bool hasBranchDivergence(const Function * /*function*/) { return true; }
    bool isSourceOfDivergence(const Value *value) const {
        const auto *instruction = dyn_cast<Instruction>(value);
        return instruction &&
               (Query::of(*value) || instruction->isAtomic() || instruction->isVolatile() ||
                (isa<CallInst>(instruction) && instruction->mayReadOrWriteMemory()) ||
                (isa<LoadInst>(instruction) && after_polling_.contains(instruction->getParent())));
    }

private:
    const Blocks &after_polling_;
};

// Whether work-items that diverge at the end of `fork` may meet a barrier before they reconverge.
bool diverges_over_barrier(BasicBlock &fork, const PostDominatorTree &tree,
                           const Barriers &barriers) {
    Blocks seen;
    if (const DomTreeNode *join = tree.getNode(&fork)->getIDom())
        seen.insert(join->getBlock());
    return any_of(depth_first_ext(&fork, seen),
                  [&](BasicBlock *block) { return barriers.contains(block); });
}

} // namespace

Uniformity analyze_uniformity(Function &function, const Barriers &barriers) {
    const DominatorTree dominators(function);
    const LoopInfo loops(dominators);
    for (Loop *loop : loops)
        formLCSSARecursively(*loop, dominators, &loops, nullptr);

    const Blocks after_polling = blocks_after_polling(function, barriers);
    FunctionAnalysisManager analyses;
    analyses.registerPass([] { return PassInstrumentationAnalysis(); });
    analyses.registerPass([] { return DominatorTreeAnalysis(); });
    analyses.registerPass([] { return CycleAnalysis(); });
    analyses.registerPass([] { return UniformityInfoAnalysis(); });
    analyses.registerPass([&] {
        return TargetIRAnalysis([&](const Function &f) {
            return TargetTransformInfo(WorkGroupModel(f.getDataLayout(), after_polling));
        });
    });
    UniformityInfo &info = analyses.getResult<UniformityInfoAnalysis>(function);

    Uniformity result;
    for (const Instruction &instruction : instructions(function))
        if (info.isDivergent(static_cast<const Value *>(&instruction)))
            result.varying.insert(&instruction);
    const PostDominatorTree post_dominators(function);
    // A cycle made with goto has no LCSSA form, so a value may leave it looking uniform.
    ReversePostOrderTraversal<const Function *> blocks(&function);
    result.in_lockstep = !containsIrreducibleCFG<const BasicBlock *>(blocks, loops) &&
                         none_of(function, [&](BasicBlock &block) {
                             return info.hasDivergentTerminator(block) &&
                                    diverges_over_barrier(block, post_dominators, barriers);
                         });
    return result;
}

} // namespace pinion::compiler::host
