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

Value *in_first_lane(Lanes &lanes, Instruction &original) {
    const auto first = [&](Value *operand) { return lanes.first(operand); };
    const Shapes &shapes = lanes.shapes();
    if (const auto *bits = dyn_cast<PossiblyDisjointInst>(&original); bits && bits->isDisjoint())
        return lanes.CreateAdd(first(original.getOperand(0)), first(original.getOperand(1)));
    Instruction *copy = lanes.copy(original, first);
    // What overflows in the first lane alone must not poison the others. Even a lane at work may
    // overflow, if the optimiser has moved the instruction ahead of its guard.
    if (any_of(original.operands(),
               [&](Value *operand) { return !shapes.of(operand).is_uniform(); }))
        copy->dropPoisonGeneratingAnnotations();
    return copy;
}

// Each of these functions either keeps the slope of its operand or is flat, but for jumps that all
// go one way. So if the operand does not wrap, the two outer lanes tell whether there is one.
Value *test_guess(Lanes &lanes, Instruction &original, Value *first) {
    const auto stride_of = [&](const Value *value) { return *lanes.shapes().of(value).stride; };
    if (auto *choice = dyn_cast<SelectInst>(&original))
        return lanes.CreateICmpEQ(
            lanes.first(choice->getCondition()),
            lanes.getInt1(stride_of(choice->getTrueValue()) == stride_of(choice)));

    const auto span_of = [&](const Value *value) {
        return ConstantInt::get(value->getType(), stride_of(value) * (lanes.width() - 1), true);
    };
    const unsigned side = stride_of(original.getOperand(0)) == 0 ? 1 : 0;
    Value *moving = original.getOperand(side);
    Value *start = lanes.first(moving);
    Value *end = lanes.CreateAdd(start, span_of(moving));
    const auto [least, most] =
        stride_of(moving) > 0 ? std::pair(start, end) : std::pair(end, start);
    if (const auto *compare = dyn_cast<ICmpInst>(&original); compare && compare->isEquality())
        return lanes.CreateICmpUGT(
            lanes.CreateSub(lanes.first(original.getOperand(1 - side)), least),
            lanes.CreateSub(most, least));

    Value *holds =
        is_signed(original) ? lanes.CreateICmpSLT(least, most) : lanes.CreateICmpULT(least, most);
    if (isa<CastInst>(original))
        return holds;
    if (original
            .isIntDivRem()) { // one remainder serves, and comes of the division that is made anyway
        Value *divisor = lanes.first(original.getOperand(1));
        Value *rest = lanes.CreateBinOp(is_signed(original) ? Instruction::SRem : Instruction::URem,
                                        start, divisor);
        return lanes.CreateAnd(
            {holds, lanes.CreateIsNotNeg(lanes.CreateOr(start, divisor)),
             lanes.CreateICmpULT(lanes.CreateAdd(rest, span_of(moving)), divisor)});
    }
    if (original.getOpcode() == Instruction::And) {
        Value *bits = lanes.first(original.getOperand(1));
        Value *next = lanes.CreateAdd(bits, ConstantInt::get(bits->getType(), 1));
        holds = lanes.CreateAnd(holds, lanes.CreateIsNull(lanes.CreateAnd(bits, next)));
    }
    Instruction *last = lanes.copy(
        original, [&](Value *operand) { return operand == moving ? end : lanes.first(operand); });
    last->dropPoisonGeneratingAnnotations();
    return lanes.CreateAnd(holds,
                           lanes.CreateICmpEQ(last, lanes.CreateAdd(first, span_of(&original))));
}

} // namespace pinion::compiler::simd
