#include "compiler/host/simd/stride_analysis.h"

#include "compiler/calls.h"
#include "compiler/host/simd/linear_stride.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace pinion::compiler::simd {

using namespace llvm;
using namespace PatternMatch;

namespace {

constexpr Variation uniform{0};

unsigned bits_of(const Value *value) {
    return value->getType()->isPointerTy() ? 64 : value->getType()->getScalarSizeInBits();
}

// Whether running the instruction again after a bail-out could show. A store to the stack cannot,
// since the second run sets that memory anew.
bool has_effect(const Instruction &at) {
    if (const auto *store = dyn_cast<StoreInst>(&at))
        return !isa<AllocaInst>(getUnderlyingObject(store->getPointerOperand()));
    return at.mayWriteToMemory() && !isa<AssumeInst, NoAliasScopeDeclInst>(at) &&
           !is_lane_operation(at) && !is_report(at);
}

} // namespace

bool is_sign_extension(const Instruction &at) {
    return match(&at, m_SExtLike(m_Value())) ||
           match(&at, m_Exact(m_AShr(m_Value(), m_ConstantInt())));
}

StrideAnalysis::StrideAnalysis(const ItemCode &code, Version version)
    : code_(code), version_(version), schedule_(code) {
    history_.has_effects.resize(code.blocks().size());
    history_.has_looped.resize(code.blocks().size());
    while (iterate()) {
    }
}

Variation StrideAnalysis::of(const Value *value) const {
    return value == &code_.index() ? Variation{1}
           : code_.defines(value)  ? variations_.at(value)
                                   : uniform;
}

bool StrideAnalysis::bails_out_often() const {
    return any_of(speculations_, [](const auto &speculation) {
        return speculation.second && !is_sign_extension(*speculation.first);
    });
}

// One pass towards the fixed point. Each value starts with its best stride, and can only lose it.
// True if anything changed.
bool StrideAnalysis::iterate() {
    bool changed = false;
    const History before = history_;
    for (const auto [index, block] : enumerate(code_.blocks())) {
        const auto position = static_cast<unsigned>(index);
        bool has_effects = history_.has_effects[position];
        const bool has_looped = history_.has_looped[position] || code_.depth_of(block) != 0;
        for (const Instruction &at : *block) {
            const auto *phi = dyn_cast<PHINode>(&at);
            const Variation variation = phi ? of_phi(*phi) : derive(at, has_effects, has_looped);
            const auto [known, is_new] = variations_.try_emplace(&at, variation);
            changed |= is_new || std::exchange(known->second, variation) != variation;
            has_effects |= has_effect(at);
        }
        if (block == code_.blocks().back())
            break;
        if (!of(block->getTerminator()).is_uniform() && !schedule_.diverges_at(position)) {
            schedule_.mark_divergent(position);
            changed = true;
        }
        if (has_effects)
            propagate(history_.has_effects, position);
        if (has_looped)
            propagate(history_.has_looped, position);
    }
    return changed || before.has_effects != history_.has_effects;
}

void StrideAnalysis::propagate(BitVector &marks, unsigned block) const {
    marks |= schedule_.waiting(block);
    for (const BasicBlock *next : successors(code_.blocks()[block]))
        marks.set(code_.position_of(next));
}

Variation StrideAnalysis::of_phi(const PHINode &phi) const {
    if (schedule_.reconverges_at(code_.position_of(phi.getParent())))
        return {};
    std::optional<Variation> common;
    const auto include = [&](Variation variation) {
        const bool is_speculative = variation.is_speculative || (common && common->is_speculative);
        common = variation.stride && (!common || common->stride == variation.stride)
                     ? Variation{variation.stride, is_speculative}
                     : Variation{};
    };
    if (variations_.contains(&phi))
        include(of(&phi));
    for (const Value *value : phi.incoming_values())
        if (!isa<UndefValue>(value) && (!code_.defines(value) || variations_.contains(value)))
            include(of(value));
    return common.value_or(uniform);
}

Variation StrideAnalysis::derive(const Instruction &at, bool has_effects, bool has_looped) {
    speculations_.erase(&at);
    if (const std::optional<Query> query = Query::of(at))
        return Variation{query->what == Query::vector_lane ? 1 : 0};
    if (is_lane_operation(at))
        return callee_of(at) != shuffle_function || of(at.getOperand(1)).is_uniform() ? uniform
                                                                                      : Variation{};
    if (is_report(at) || (isa<CallInst, AtomicRMWInst, AtomicCmpXchgInst>(at) && has_effect(at)))
        return {};
    if (all_of(at.operands(), [&](const Value *operand) { return of(operand).is_uniform(); }))
        return uniform;
    if (!at.getType()->isIntOrPtrTy() || bits_of(&at) > 64 || at.mayReadOrWriteMemory() ||
        any_of(at.operands(), [&](const Value *operand) { return !of(operand).stride; }))
        return {};

    const bool is_speculative =
        any_of(at.operands(), [&](const Value *operand) { return of(operand).is_speculative; });
    if (const std::optional<int64_t> stride = exact_stride(at))
        return {SignExtend64(*stride, bits_of(&at)), is_speculative};
    const std::optional<int64_t> stride = likely_stride(at);
    if (!stride)
        return {};
    const bool bails_out = !has_effects && !is_speculative && may_bail_out_on(at, has_looped);
    speculations_[&at] = bails_out;
    return {stride, !bails_out};
}

// A bail-out after a loop wastes the loop's work, so there it is only for what nearly always holds.
bool StrideAnalysis::may_bail_out_on(const Instruction &at, bool has_looped) const {
    if (is_sign_extension(at))
        return version_.bail_outs != BailOuts::none;
    return version_.bail_outs == BailOuts::all &&
           (!has_looped || isa<CastInst, MinMaxIntrinsic>(at) ||
            match(&at, m_And(m_Value(), m_SpecificInt(UINT32_MAX))));
}

std::optional<int64_t> StrideAnalysis::exact_stride(const Instruction &at) const {
    const auto stride_of = [&](const Value *operand) { return *of(operand).stride; };
    const auto stride = [&](unsigned i) { return stride_of(at.getOperand(i)); };
    if (const std::optional<int64_t> linear = linear_stride(at, stride_of))
        return linear;
    if (isa<TruncInst, PtrToIntInst, AddrSpaceCastInst, FreezeInst>(at) ||
        (isa<IntToPtrInst>(at) && bits_of(at.getOperand(0)) == 64))
        return stride(0);
    if (isa<SelectInst>(at) && stride(0) == 0 && stride(1) == stride(2))
        return stride(1);
    // The first lane may be inactive and hold anything, so an instruction that could trap counts as
    // varying, and runs under the mask.
    if (all_of(seq(at.getNumOperands()), [&](unsigned i) { return stride(i) == 0; }) &&
        isSafeToSpeculativelyExecute(&at))
        return 0;
    return std::nullopt;
}

// speculation.cpp has the run-time check for each of these strides.
std::optional<int64_t> StrideAnalysis::likely_stride(const Instruction &at) const {
    const auto stride = [&](unsigned i) { return *of(at.getOperand(i)).stride; };
    if (isa<SelectInst>(at))
        return stride(0) != 0 ? std::nullopt : std::optional(stride(stride(1) != 0 ? 1 : 2));
    if (!isa<ZExtInst, SExtInst, MinMaxIntrinsic, ICmpInst, BinaryOperator>(at))
        return std::nullopt;
    const unsigned moving = stride(0) == 0 && isa<MinMaxIntrinsic, ICmpInst>(at) ? 1 : 0;
    const Value *other = isa<CastInst>(at) ? nullptr : at.getOperand(1 - moving);
    const int64_t step = stride(moving);
    const int64_t reach =
        (int64_t{1} << (std::min(bits_of(at.getOperand(0)), 60U) - 1)) / version_.width;
    if (step == 0 || step >= reach || step <= -reach ||
        !at.getOperand(0)->getType()->isIntegerTy() || (other && *of(other).stride != 0))
        return std::nullopt;
    if (isa<CastInst, MinMaxIntrinsic>(at))
        return step;
    if (isa<ICmpInst>(at))
        return 0;

    // A quotient or a remainder jumps once in each period. With a short one most checks would fail.
    const auto *constant = dyn_cast<ConstantInt>(other);
    const uint64_t number = constant ? constant->getLimitedValue() : 0;
    const uint64_t span = std::abs(step) * version_.width;
    const auto is_long = [&](uint64_t period) {
        return !constant || period >= (isPowerOf2_64(period) ? span : 4 * span);
    };
    if (!of(other).is_uniform())
        return std::nullopt;
    switch (at.getOpcode()) {
    case Instruction::And:
        if (!constant || (isMask_64(number) && is_long(number + 1)))
            return step;
        break;
    case Instruction::URem:
    case Instruction::SRem:
        if (is_long(number))
            return step;
        break;
    case Instruction::UDiv:
    case Instruction::SDiv:
        if (is_long(number))
            return 0;
        break;
    case Instruction::LShr:
    case Instruction::AShr:
        if (constant && number < 48 && step % (int64_t{1} << number) == 0)
            return step >> number;
        if (constant && number < 64 && is_long(uint64_t{1} << number))
            return 0;
        break;
    default: break;
    }
    return std::nullopt;
}

} // namespace pinion::compiler::simd
