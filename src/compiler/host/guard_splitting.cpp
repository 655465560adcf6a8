#include "compiler/host/guard_splitting.h"

#include "compiler/lowering.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace pinion::compiler::host {
namespace {

using namespace llvm;

// A comparison that has one answer for `length` work-items from the start of the row.
struct Guard {
    ICmpInst *comparison;
    bool leading_answer;
    const SCEV *length;
    bool flips_for_good; // the rest of the row is sure to get the other answer
};

std::optional<Guard> as_guard(ICmpInst &comparison, const Loop &loop, ScalarEvolution &evolution) {
    if (!comparison.getOperand(0)->getType()->isIntegerTy())
        return std::nullopt;
    CmpInst::Predicate predicate = comparison.getPredicate();
    const SCEV *left = evolution.getSCEV(comparison.getOperand(0));
    const SCEV *bound = evolution.getSCEV(comparison.getOperand(1));
    if (!evolution.isLoopInvariant(bound, &loop)) {
        std::swap(left, bound);
        predicate = CmpInst::getSwappedPredicate(predicate);
    }
    const auto *id = dyn_cast<SCEVAddRecExpr>(left);
    if (!id || id->getLoop() != &loop || !id->getStepRecurrence(evolution)->isOne() ||
        !evolution.isLoopInvariant(bound, &loop))
        return std::nullopt;

    const SCEV *start = id->getStart();
    const bool leading_answer = predicate == CmpInst::ICMP_EQ || ICmpInst::isLT(predicate);
    const bool never_wraps = start->isZero() && id->getType()->getIntegerBitWidth() >= 32;
    if (ICmpInst::isEquality(predicate) && bound == start)
        return Guard{&comparison, leading_answer, evolution.getOne(id->getType()), never_wraps};
    if (!ICmpInst::isLT(predicate) && !ICmpInst::isGE(predicate))
        return std::nullopt;
    const SCEV *end = CmpInst::isSigned(predicate) ? evolution.getSMaxExpr(start, bound)
                                                   : evolution.getUMaxExpr(start, bound);
    return Guard{&comparison, leading_answer, evolution.getMinusSCEV(end, start), never_wraps};
}

// The first in the code is the likeliest to enclose the rest.
std::optional<Guard> first_guard(const Loop &loop, ScalarEvolution &evolution,
                                 const SCEVExpander &expander) {
    for (BasicBlock *block : loop.blocks())
        for (Instruction &instruction : *block)
            if (auto *comparison = dyn_cast<ICmpInst>(&instruction);
                comparison && comparison != loop.getLatchCmpInst())
                if (const auto guard = as_guard(*comparison, loop, evolution);
                    guard && expander.isSafeToExpandAt(guard->length,
                                                       loop.getLoopPreheader()->getTerminator()))
                    return guard;
    return std::nullopt;
}

void split(BasicBlock &header, const TargetLibraryInfoImpl &library) {
    Function &function = *header.getParent();
    DominatorTree dominators(function);
    LoopInfo loops(dominators);
    AssumptionCache assumptions(function);
    TargetLibraryInfo calls(library);
    ScalarEvolution evolution(function, calls, assumptions, dominators, loops);
    SCEVExpander expander(evolution, function.getDataLayout(), "guard");

    Loop &loop = *loops.getLoopFor(&header);
    PHINode *id = loop.getCanonicalInductionVariable();
    if (!id || !hasSingleElement(header.phis()) || !loop.isLoopSimplifyForm() ||
        !loop.getLatchCmpInst() || loop.getExitingBlock() != loop.getLoopLatch() ||
        !evolution.hasLoopInvariantBackedgeTakenCount(&loop))
        return;
    const std::optional<Guard> guard = first_guard(loop, evolution, expander);
    if (!guard)
        return;

    BasicBlock *before = loop.getLoopPreheader();
    BasicBlock *exit = loop.getExitBlock();
    const SCEV *row = evolution.getAddExpr(evolution.getBackedgeTakenCount(&loop),
                                           evolution.getOne(id->getType()));
    Value *row_length = expander.expandCodeFor(row, id->getType(), before->getTerminator());
    Value *leading =
        expander.expandCodeFor(evolution.getUMinFromMismatchedTypes(guard->length, row),
                               id->getType(), before->getTerminator());

    BasicBlock *rest = SplitBlock(before, before->getTerminator(), &dominators, &loops);
    ValueToValueMapTy copy_of;
    SmallVector<BasicBlock *> copies;
    cloneLoopWithPreheader(rest, before, &loop, copy_of, ".leading", &loops, &dominators, copies);
    remapInstructionsInBlocks(copies, copy_of);
    const auto copy = [&](Value *value) { return copy_of.count(value) ? &*copy_of[value] : value; };

    // before -> the leading run, unless empty -> between -> the rest, unless empty -> exit
    BasicBlock *between = BasicBlock::Create(function.getContext(), "leading_done", &function);
    IRBuilder<> builder(before->getTerminator());
    ReplaceInstWithInst(before->getTerminator(),
                        BranchInst::Create(rest, copies.front(), builder.CreateIsNull(leading)));
    auto *latch = cast<BranchInst>(copy(loop.getLoopLatch()->getTerminator()));
    builder.SetInsertPoint(latch);
    latch->setCondition(
        builder.CreateICmpULT(copy(id->getIncomingValueForBlock(loop.getLoopLatch())), leading));
    latch->setSuccessor(0, cast<BasicBlock>(copy(&header)));
    latch->setSuccessor(1, between);
    builder.SetInsertPoint(between);
    builder.CreateCondBr(builder.CreateICmpULT(leading, row_length), rest, exit);
    id->setIncomingValueForBlock(rest, leading);
    for (PHINode &result : exit->phis())
        result.addIncoming(copy(result.getIncomingValue(0)), between);

    replace(*cast<Instruction>(copy(guard->comparison)), builder.getInt1(guard->leading_answer));
    if (guard->flips_for_good)
        replace(*guard->comparison, builder.getInt1(!guard->leading_answer));
}

} // namespace

void split_at_guards(Function &function, const TargetLibraryInfoImpl &library) {
    SmallVector<BasicBlock *> headers;
    const DominatorTree dominators(function);
    const LoopInfo loops(dominators);
    for (const Loop *loop : loops.getLoopsInPreorder())
        if (findOptionMDForLoop(loop, "llvm.loop.parallel_accesses"))
            headers.push_back(loop->getHeader());
    for (BasicBlock *header : headers)
        split(*header, library);
}

} // namespace pinion::compiler::host
