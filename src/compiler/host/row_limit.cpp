#include "compiler/host/row_limit.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

namespace pinion::compiler::host {

using namespace llvm;
using namespace PatternMatch;

namespace {

// A store to a variable of the group does not count, since every work-item stores the same.
bool does_nothing(const BasicBlock &block) {
    return all_of(block, [](const Instruction &at) {
        const auto *store = dyn_cast<StoreInst>(&at);
        return !at.mayHaveSideEffects() || (store && isa<AllocaInst>(store->getPointerOperand()));
    });
}

bool does_nothing_from(BasicBlock *start, const Row &row) {
    df_iterator_default_set<BasicBlock *> seen;
    seen.insert(row.end->getSingleSuccessor());
    return all_of(depth_first_ext(start, seen),
                  [](BasicBlock *block) { return does_nothing(*block); });
}

// Looks through casts and masks, which cannot change a local ID because it is far below 2^31.
bool is_index(Value *value, const Row &row) {
    for (Value *inner = nullptr; value != row.index; value = inner)
        if (!(value->getType()->isIntegerTy(32) || value->getType()->isIntegerTy(64)) ||
            !match(value,
                   m_CombineOr(m_CombineOr(m_Trunc(m_Value(inner)), m_ZExtOrSExt(m_Value(inner))),
                               m_And(m_Value(inner), m_SpecificInt(UINT32_MAX)))))
            return false;
    return true;
}

// An index from which on the condition never has the wanted value, or null.
Value *bound_of(Value *condition, bool wanted, const Row &row, const Loop &loop) {
    Value *a = nullptr;
    Value *b = nullptr;
    if (wanted ? match(condition, m_LogicalAnd(m_Value(a), m_Value(b)))
               : match(condition, m_LogicalOr(m_Value(a), m_Value(b)))) {
        Value *bound = bound_of(a, wanted, row, loop);
        return bound ? bound : bound_of(b, wanted, row, loop);
    }
    ICmpInst::Predicate predicate{};
    if (!match(condition, m_ICmp(predicate, m_Value(a), m_Value(b))))
        return nullptr;
    if (!wanted)
        predicate = ICmpInst::getInversePredicate(predicate);
    if (!is_index(a, row)) {
        std::swap(a, b);
        predicate = ICmpInst::getSwappedPredicate(predicate);
    }
    const bool includes_bound = ICmpInst::isLE(predicate) || predicate == ICmpInst::ICMP_EQ;
    if (bool moved = false; !is_index(a, row) || !(includes_bound || ICmpInst::isLT(predicate)) ||
                            !loop.makeLoopInvariant(b, moved))
        return nullptr;

    IRBuilder<> builder(loop.getLoopPreheader()->getTerminator());
    b = builder.CreateFreeze(b);
    if (ICmpInst::isSigned(predicate))
        b = builder.CreateBinaryIntrinsic(Intrinsic::smax, b, Constant::getNullValue(b->getType()));
    return builder.CreateBinaryIntrinsic(Intrinsic::uadd_sat,
                                         builder.CreateZExt(b, builder.getInt64Ty()),
                                         builder.getInt64(includes_bound));
}

} // namespace

void limit_row(const Row &row, const simd::ItemCode &code, const Loop &loop) {
    BasicBlock *block = row.start;
    while (block != row.end && does_nothing(*block) && block->getSingleSuccessor() &&
           code.depth_of(block) == 0)
        block = block->getSingleSuccessor();
    const auto *branch = dyn_cast<BranchInst>(block->getTerminator());
    if (!branch || branch->isUnconditional() || !does_nothing(*block) || code.depth_of(block) != 0)
        return;
    for (const bool wanted : {true, false}) {
        if (!does_nothing_from(branch->getSuccessor(wanted ? 1 : 0), row))
            continue;
        if (Value *bound = bound_of(branch->getCondition(), wanted, row, loop)) {
            // One work-item runs in any case, to say where the group goes next.
            IRBuilder<> builder(loop.getLoopPreheader()->getTerminator());
            bound = builder.CreateBinaryIntrinsic(Intrinsic::umax, bound, builder.getInt64(1));
            return row.has_more->setOperand(
                1,
                builder.CreateBinaryIntrinsic(Intrinsic::umin, bound, row.has_more->getOperand(1)));
        }
    }
}

} // namespace pinion::compiler::host
