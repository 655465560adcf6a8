#include "compiler/checks/shadows.h"

#include "compiler/calls.h"
#include "compiler/checks/hooks.h"

#include <llvm/IR/InstVisitor.h>

namespace pinion::compiler::checks {
namespace {

using namespace llvm;

Value *has_set_bit(IRBuilderBase &builder, Value *bits) {
    Value *lanes = builder.CreateIsNotNull(bits);
    const auto *vector = dyn_cast<FixedVectorType>(bits->getType());
    return vector ? builder.CreateIsNotNull(
                        builder.CreateBitCast(lanes, builder.getIntNTy(vector->getNumElements())))
                  : lanes;
}

unsigned lanes_of(const Type *type) {
    return type->isVectorTy() ? cast<FixedVectorType>(type)->getNumElements() : 0;
}

// Gives the bits of an instruction's shadow from those of its operands.
class ShadowRules : public InstVisitor<ShadowRules, Value *> {
public:
    ShadowRules(const Shadows &shadows, Instruction &at)
        : shadows_(shadows), builder_(&at), type_(shadow_type_of(at.getType())) {}

    Value *visitInstruction(Instruction &at) {
        Value *all = Constant::getNullValue(type_);
        for (Value *operand : at.operands())
            if (!shadows_.of(operand).is_clean())
                all = builder_.CreateOr(all, smeared(operand));
        return all;
    }

    Value *visitBinaryOperator(BinaryOperator &at) {
        Value *a = at.getOperand(0);
        Value *b = at.getOperand(1);
        if (at.isShift())
            return builder_.CreateOr(builder_.CreateBinOp(at.getOpcode(), bits(a), b), smeared(b));
        if (at.getOpcode() != Instruction::And && at.getOpcode() != Instruction::Or)
            return at.getOpcode() == Instruction::Xor ? builder_.CreateOr(bits(a), bits(b))
                                                      : visitInstruction(at);
        // An initialised 0 decides an `and`, and an initialised 1 an `or`.
        const auto is_open = [&](Value *operand) {
            Value *value = builder_.CreateFreeze(operand);
            return builder_.CreateOr(at.getOpcode() == Instruction::And ? value
                                                                        : builder_.CreateNot(value),
                                     bits(operand));
        };
        return builder_.CreateAnd(builder_.CreateOr(bits(a), bits(b)),
                                  builder_.CreateAnd(is_open(a), is_open(b)));
    }

    Value *visitCastInst(CastInst &at) {
        Value *source = bits(at.getOperand(0));
        if (isa<BitCastInst>(at))
            return builder_.CreateBitCast(source, type_);
        if (at.getType()->isFPOrFPVectorTy() || at.getSrcTy()->isFPOrFPVectorTy())
            return visitInstruction(at);
        return builder_.CreateIntCast(source, type_, isa<SExtInst>(at));
    }

    Value *visitFreezeInst(FreezeInst &at) { return bits(at.getOperand(0)); }

    Value *visitSelectInst(SelectInst &at) {
        return builder_.CreateOr(builder_.CreateSelect(at.getCondition(), bits(at.getTrueValue()),
                                                       bits(at.getFalseValue())),
                                 smeared(at.getCondition()));
    }

    Value *visitExtractElementInst(ExtractElementInst &at) {
        Value *index = at.getIndexOperand();
        return builder_.CreateOr(builder_.CreateExtractElement(bits(at.getOperand(0)), index),
                                 smeared(index));
    }

    Value *visitInsertElementInst(InsertElementInst &at) {
        Value *index = at.getOperand(2);
        return builder_.CreateOr(
            builder_.CreateInsertElement(bits(at.getOperand(0)), bits(at.getOperand(1)), index),
            smeared(index));
    }

    // A lane that the mask leaves open is the fourth of a vector of three.
    Value *visitShuffleVectorInst(ShuffleVectorInst &at) {
        Value *moved = builder_.CreateShuffleVector(bits(at.getOperand(0)), bits(at.getOperand(1)),
                                                    at.getShuffleMask());
        SmallVector<int> order;
        for (const auto [lane, source] : enumerate(at.getShuffleMask()))
            order.push_back(static_cast<int>(source < 0 ? lanes_of(type_) : lane));
        return builder_.CreateShuffleVector(moved, Constant::getNullValue(type_), order);
    }

    Value *visitCallInst(CallInst &at) {
        if (callee_of(at) != shuffle_function)
            return visitInstruction(at);
        Instruction *moved = builder_.Insert(at.clone());
        moved->setOperand(0, bits(at.getOperand(0)));
        return builder_.CreateOr(moved, smeared(at.getOperand(1)));
    }

    // The origin of the last operand that has a bit set.
    Value *origin_of(Instruction &at) {
        if (auto *choice = dyn_cast<SelectInst>(&at);
            choice && !choice->getCondition()->getType()->isVectorTy())
            return prefer(choice->getCondition(),
                          builder_.CreateSelect(choice->getCondition(),
                                                shadows_.of(choice->getTrueValue()).origin,
                                                shadows_.of(choice->getFalseValue()).origin));
        Value *origin = nullptr;
        for (Value *operand : at.operands())
            origin = prefer(operand, origin);
        return origin;
    }

private:
    Value *bits(Value *value) const { return shadows_.of(value).bits; }

    Value *prefer(Value *operand, Value *otherwise) {
        const Shadow shadow = shadows_.of(operand);
        if (shadow.is_clean() || !otherwise)
            return shadow.is_clean() ? otherwise : shadow.origin;
        return builder_.CreateSelect(has_set_bit(builder_, shadow.bits), shadow.origin, otherwise);
    }

    // Sets all bits of each of the result's lanes that an uninitialised bit may reach.
    Value *smeared(Value *operand) {
        Value *own = bits(operand);
        const unsigned lanes = lanes_of(type_);
        if (lanes_of(own->getType()) == lanes)
            return builder_.CreateSExt(builder_.CreateIsNotNull(own), type_);
        return builder_.CreateSelect(has_set_bit(builder_, own), Constant::getAllOnesValue(type_),
                                     Constant::getNullValue(type_));
    }

    const Shadows &shadows_;
    IRBuilder<> builder_; // which must not simplify, since the phis are not complete
    Type *type_;
};

} // namespace

bool Shadow::is_clean() const {
    return isa<Constant>(bits) && cast<Constant>(bits)->isNullValue();
}

Type *shadow_type_of(Type *type) {
    Type *scalar = type->getScalarType();
    if (scalar->isPointerTy())
        return type->getWithNewType(Type::getInt64Ty(type->getContext()));
    if (scalar->isIntegerTy() || scalar->isFloatingPointTy())
        return type->getWithNewType(
            Type::getIntNTy(type->getContext(), scalar->getScalarSizeInBits()));
    return Type::getInt1Ty(type->getContext());
}

Shadow Shadows::of(Value *value) const {
    if (const auto known = shadows_.find(value); known != shadows_.end())
        return known->second;
    return {Constant::getNullValue(shadow_type_of(value->getType())),
            ConstantInt::get(Type::getInt64Ty(value->getContext()), 0)};
}

void Shadows::propagate(Instruction &at) {
    if (at.getType()->isVoidTy() || at.getType()->isAggregateType())
        return;
    if (auto *phi = dyn_cast<PHINode>(&at)) {
        IRBuilder<> builder(phi);
        phis_.push_back(phi);
        return set(phi, {builder.CreatePHI(shadow_type_of(at.getType()), 2),
                         builder.CreatePHI(builder.getInt64Ty(), 2)});
    }
    if (all_of(at.operands(), [&](Value *operand) { return of(operand).is_clean(); }))
        return;
    ShadowRules rules(*this, at);
    Value *bits = rules.visit(at);
    set(&at, {bits, rules.origin_of(at)});
}

void Shadows::finish() {
    for (PHINode *phi : phis_) {
        for (const auto [value, block] : zip(phi->incoming_values(), phi->blocks())) {
            cast<PHINode>(of(phi).bits)->addIncoming(of(value).bits, block);
            cast<PHINode>(of(phi).origin)->addIncoming(of(value).origin, block);
        }
    }
}

void Shadows::require_defined(const Shadow &shadow, Instruction &use, Site::Kind kind,
                              Value *condition) {
    if (shadow.is_clean())
        return;
    IRBuilder<> builder(&use);
    Value *is_fault = has_set_bit(builder, builder.CreateFreeze(shadow.bits));
    if (condition)
        is_fault = builder.CreateAnd(is_fault, condition);
    kernel_.guard(call_hook(builder, Hook::undefined, {kernel_.site(use, kind), shadow.origin}),
                  is_fault);
}

} // namespace pinion::compiler::checks
