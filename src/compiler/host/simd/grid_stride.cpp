#include "compiler/host/simd/grid_stride.h"

#include "compiler/host/simd/address_terms.h"
#include "compiler/host/simd/contiguity.h"

#include <llvm/IR/PatternMatch.h>

namespace pinion::compiler::simd {

using namespace llvm;
using namespace PatternMatch;

namespace {

// The processor follows a step by itself, if a page holds two.
constexpr int64_t half_a_page = 2048;

// A loop with more instructions than this is taken to be bound by arithmetic. One that carries more
// scalars from trip to trip would take too long to suspend.
constexpr size_t longest_body = 64, most_carried_scalars = 12;

// Differentiates a value with respect to the loop's trips.
class StepFinder {
public:
    StepFinder(VectorBuilder &builder, const Loop &loop) : builder_(builder), loop_(loop) {}

    Value *step_of(Value *value) {
        if (loop_.isLoopInvariant(value))
            return zero();
        if (budget_ == 0)
            return nullptr;
        --budget_;
        Value *a = nullptr;
        Value *b = nullptr;
        if (auto *phi = dyn_cast<PHINode>(value))
            return step_of_counter(*phi);
        if (auto *address = dyn_cast<GetElementPtrInst>(value))
            return step_of_address(*address);
        if (match(value, m_AddLike(m_Value(a), m_Value(b))))
            return combine(Instruction::Add, step_of(a), step_of(b));
        if (match(value, m_Sub(m_Value(a), m_Value(b))))
            return combine(Instruction::Sub, step_of(a), step_of(b));
        if (match(value, m_Mul(m_Value(a), m_Value(b))))
            return loop_.isLoopInvariant(a) ? combine(Instruction::Mul, step_of(b), known(a))
                                            : combine(Instruction::Mul, step_of(a), known(b));
        if (match(value, m_Shl(m_Value(a), m_ConstantInt())) ||
            match(value, m_Exact(m_AShr(m_Value(a), m_ConstantInt())))) {
            auto *shift = cast<BinaryOperator>(value);
            return combine(shift->getOpcode(), step_of(a), known(shift->getOperand(1)));
        }
        if (match(value, m_CombineOr(m_ZExtOrSExt(m_Value(a)), m_Trunc(m_Value(a)))) ||
            match(value, m_And(m_Value(a), m_SpecificInt(UINT32_MAX))))
            return step_of(a);
        return nullptr;
    }

private:
    Value *zero() { return builder_.getInt64(0); }
    Value *combine(Instruction::BinaryOps opcode, Value *a, Value *b) {
        return a && b ? builder_.CreateBinOp(opcode, a, b) : nullptr;
    }
    // The value itself, if all lanes have it before the loop.
    Value *known(Value *value) {
        return loop_.isLoopInvariant(value) && value->getType()->isIntegerTy() &&
                       builder_.strides().of(value).is_uniform()
                   ? builder_.CreateSExtOrTrunc(builder_.first(value), builder_.getInt64Ty())
                   : nullptr;
    }

    Value *step_of_counter(PHINode &phi) {
        if (phi.getParent() != loop_.getHeader() || !loop_.getLoopLatch() ||
            builder_.strides().of(&phi).is_uniform())
            return nullptr;
        Value *next = phi.getIncomingValueForBlock(loop_.getLoopLatch());
        Value *step = nullptr;
        if (match(next, m_c_Add(m_Specific(&phi), m_Value(step))))
            return known(step);
        if (match(next, m_Sub(m_Specific(&phi), m_Value(step))))
            return combine(Instruction::Sub, zero(), known(step));
        auto *address = dyn_cast<GetElementPtrInst>(next);
        return address && address->getPointerOperand() == &phi
                   ? offset_of(*address, true, [&](Value *index) { return known(index); })
                   : nullptr;
    }

    Value *step_of_address(GetElementPtrInst &address) {
        Value *base = step_of(address.getPointerOperand());
        return combine(Instruction::Add, base,
                       offset_of(address, false, [&](Value *index) { return step_of(index); }));
    }

    Value *offset_of(GetElementPtrInst &address, bool with_constants,
                     function_ref<Value *(Value *)> of_index) {
        const std::optional<AddressTerms> terms = terms_of(address);
        if (!terms)
            return nullptr;
        Value *sum = with_constants ? builder_.getInt(terms->constant) : zero();
        for (const auto &[index, scale] : terms->scales)
            sum = combine(Instruction::Add, sum,
                          combine(Instruction::Mul, of_index(index), builder_.getInt(scale)));
        return sum;
    }

    VectorBuilder &builder_;
    const Loop &loop_;
    unsigned budget_ = 24; // terms are shared, so the search could take exponential time
};

bool is_light(const Loop &loop) {
    size_t size = 0;
    size_t carried = 0;
    for (const BasicBlock *block : loop.blocks())
        size += block->size();
    for (const PHINode &phi : loop.getHeader()->phis())
        carried += scalars_in(phi.getType()).size();
    return loop.isInnermost() && size <= longest_body && carried <= most_carried_scalars;
}

} // namespace

Value *step_in(VectorBuilder &builder, const Loop &loop, Value *address) {
    return StepFinder(builder, loop).step_of(address);
}

Value *bytes_in_a_trip(VectorBuilder &builder, const Loop &loop) {
    if (!is_light(loop))
        return nullptr;
    Value *const none = builder.getInt64(0);
    Value *sum = none;
    for (BasicBlock *block : loop.blocks())
        for (Instruction &at : *block) {
            Value *step = may_be_contiguous(at, builder.strides())
                              ? step_in(builder, loop, getLoadStorePointerOperand(&at))
                              : nullptr;
            if (!step)
                continue;
            // Truncation keeps the sum far from overflowing.
            step = builder.CreateSelect(builder.CreateIsNeg(step), builder.CreateNeg(step), step);
            step = builder.CreateAnd(step, UINT32_MAX);
            Value *is_long = builder.CreateICmpUGT(step, builder.getInt64(half_a_page));
            sum = builder.CreateAdd(sum, builder.CreateSelect(is_long, step, none));
        }
    // The step of a loop that makes one trip may be poison.
    return sum == none ? nullptr : builder.CreateFreeze(sum);
}

} // namespace pinion::compiler::simd
