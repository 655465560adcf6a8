#include "compiler/host/simd/polling.h"

#include "compiler/calls.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>

namespace pinion::compiler::simd {

using namespace llvm;

namespace {

bool polls(const BasicBlock *block) {
    return any_of(*block, may_poll);
}

Value *without_cast(Value *value) {
    return isa<CastInst>(value) ? cast<CastInst>(value)->getOperand(0) : value;
}

// Whether it is a loop's counter, before or after its step.
bool is_counter(Value *value, const Loop &loop) {
    return any_of(loop.getHeader()->phis(), [&](const PHINode &phi) {
        BinaryOperator *next = nullptr;
        Value *start = nullptr;
        Value *step = nullptr;
        return matchSimpleRecurrence(&phi, next, start, step) && (value == &phi || value == next) &&
               next->getOpcode() == Instruction::Add && loop.isLoopInvariant(step);
    });
}

// A plain load from one address will do, since for another work-item to change it would be a race.
bool is_bound(Value *value, const Loop &loop) {
    const auto *load = dyn_cast<LoadInst>(value);
    return loop.isLoopInvariant(value) ||
           (load && load->isSimple() && loop.hasLoopInvariantOperands(load));
}

// Whether a loop ends after a number of trips that no other work-item has a say in.
bool is_counted(const Loop *loop) {
    const BasicBlock *exiting = loop->getExitingBlock();
    const auto *branch = exiting ? dyn_cast<BranchInst>(exiting->getTerminator()) : nullptr;
    const auto *test = branch ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
    if (!test || (exiting != loop->getHeader() && exiting != loop->getLoopLatch()))
        return false;
    return any_of(seq(2U), [&](unsigned side) {
        return is_counter(without_cast(test->getOperand(side)), *loop) &&
               is_bound(without_cast(test->getOperand(1 - side)), *loop);
    });
}

} // namespace

bool may_wait(const Loop &loop) {
    return any_of(loop.blocks(), polls) && !is_counted(&loop);
}

bool may_wait_for_another(Function &function) {
    if (none_of(make_pointer_range(function), polls))
        return false;
    const DominatorTree dominators(function);
    const LoopInfo loops(dominators);
    ReversePostOrderTraversal<const Function *> blocks(&function);
    return containsIrreducibleCFG<const BasicBlock *>(blocks, loops) ||
           any_of(loops.getLoopsInPreorder(), [](const Loop *loop) { return may_wait(*loop); });
}

bool may_wait_for_another(const ItemCode &code) {
    return any_of(code.loops(), [](const Loop *loop) { return may_wait(*loop); });
}

} // namespace pinion::compiler::simd
