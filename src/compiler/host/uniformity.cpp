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

// Presents a work-group to LLVM's analysis as if it were a GPU's warp. Plain loads need no mention:
// private memory has varying addresses, and between two barriers any other change would be a race.
class WorkGroupModel : public TargetTransformInfoImplCRTPBase<WorkGroupModel> {
public:
    explicit WorkGroupModel(const DataLayout &layout) : TargetTransformInfoImplCRTPBase(layout) {}

    static bool hasBranchDivergence(const Function * /*function*/) { return true; }
    static bool isSourceOfDivergence(const Value *value) {
        const auto *instruction = dyn_cast<Instruction>(value);
        return instruction &&
               (Query::of(*value) || instruction->isAtomic() || instruction->isVolatile() ||
                (isa<CallInst>(instruction) && instruction->mayReadOrWriteMemory()));
    }
};

// Whether work-items that part ways at the end of `fork` may meet a barrier before they rejoin.
bool splits_over_barrier(BasicBlock &fork, const PostDominatorTree &tree,
                         const Barriers &barriers) {
    df_iterator_default_set<BasicBlock *> seen;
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

    FunctionAnalysisManager analyses;
    analyses.registerPass([] { return PassInstrumentationAnalysis(); });
    analyses.registerPass([] { return DominatorTreeAnalysis(); });
    analyses.registerPass([] { return CycleAnalysis(); });
    analyses.registerPass([] { return UniformityInfoAnalysis(); });
    analyses.registerPass([] {
        return TargetIRAnalysis([](const Function &f) {
            return TargetTransformInfo(WorkGroupModel(f.getDataLayout()));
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
                                    splits_over_barrier(block, post_dominators, barriers);
                         });
    return result;
}

} // namespace pinion::compiler::host
