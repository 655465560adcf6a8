#include "compiler/host/simd/speculation.h"

#include <llvm/IR/IntrinsicInst.h>

namespace pinion::compiler::simd {

using namespace llvm;

namespace {

bool is_signed(const Instruction &at) {
    if (const auto *compare = dyn_cast<ICmpInst>(&at))
        return compare->isSigned();
    if (const auto *choice = dyn_cast<MinMaxIntrinsic>(&at))
        return choice->isSigned();
    return is_contained<unsigned>(
        {Instruction::SExt, Instruction::AShr, Instruction::SDiv, Instruction::SRem},
        at.getOpcode());
}

} // namespace

Value *in_first_lane(VectorBuilder &builder, Instruction &original) {
    const auto first = [&](Value *operand) { return builder.first(operand); };
    const StrideAnalysis &strides = builder.strides();
    if (const auto *bits = dyn_cast<PossiblyDisjointInst>(&original); bits && bits->isDisjoint())
        return builder.CreateAdd(first(original.getOperand(0)), first(original.getOperand(1)));
    Instruction *copy = builder.copy(original, first);
    // What overflows in the first lane alone must not poison the others. Even an active lane may
    // overflow, if the optimiser has moved the instruction ahead of its guard.
    if (any_of(original.operands(),
               [&](Value *operand) { return !strides.of(operand).is_uniform(); }))
        copy->dropPoisonGeneratingAnnotations();
    return copy;
}

// Each operation here is piecewise linear in its varying operand, and all its jumps go one way. So
// if that operand does not wrap, the first and the last lane show whether a jump lies between them.
Value *check_speculation(VectorBuilder &builder, Instruction &original, Value *first) {
    const auto stride_of = [&](const Value *value) { return *builder.strides().of(value).stride; };
    if (auto *choice = dyn_cast<SelectInst>(&original))
        return builder.CreateICmpEQ(
            builder.first(choice->getCondition()),
            builder.getInt1(stride_of(choice->getTrueValue()) == stride_of(choice)));

    const auto span_of = [&](const Value *value) {
        return ConstantInt::get(value->getType(), stride_of(value) * (builder.width() - 1), true);
    };
    const unsigned side = stride_of(original.getOperand(0)) == 0 ? 1 : 0;
    Value *moving = original.getOperand(side);
    Value *start = builder.first(moving);
    Value *end = builder.CreateAdd(start, span_of(moving));
    const auto [least, most] =
        stride_of(moving) > 0 ? std::pair(start, end) : std::pair(end, start);
    if (const auto *compare = dyn_cast<ICmpInst>(&original); compare && compare->isEquality())
        return builder.CreateICmpUGT(
            builder.CreateSub(builder.first(original.getOperand(1 - side)), least),
            builder.CreateSub(most, least));

    Value *holds = is_signed(original) ? builder.CreateICmpSLT(least, most)
                                       : builder.CreateICmpULT(least, most);
    if (isa<CastInst>(original))
        return holds;
    if (original.isIntDivRem()) {
        // The first lane's remainder decides, and the division that is made anyway yields it.
        Value *divisor = builder.first(original.getOperand(1));
        Value *rest = builder.CreateBinOp(
            is_signed(original) ? Instruction::SRem : Instruction::URem, start, divisor);
        return builder.CreateAnd(
            {holds, builder.CreateIsNotNeg(builder.CreateOr(start, divisor)),
             builder.CreateICmpULT(builder.CreateAdd(rest, span_of(moving)), divisor)});
    }
    if (original.getOpcode() == Instruction::And) {
        Value *bits = builder.first(original.getOperand(1));
        Value *next = builder.CreateAdd(bits, ConstantInt::get(bits->getType(), 1));
        holds = builder.CreateAnd(holds, builder.CreateIsNull(builder.CreateAnd(bits, next)));
    }
    Instruction *last = builder.copy(
        original, [&](Value *operand) { return operand == moving ? end : builder.first(operand); });
    last->dropPoisonGeneratingAnnotations();
    return builder.CreateAnd(
        holds, builder.CreateICmpEQ(last, builder.CreateAdd(first, span_of(&original))));
}

} // namespace pinion::compiler::simd
