#include "compiler/host/simd/packing.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

namespace pinion::compiler::simd {

using namespace llvm;

namespace {

bool can_be_packed(const Type *type) {
    const auto *vector = dyn_cast<FixedVectorType>(type);
    return vector && vector->getNumElements() > 1 && isPowerOf2_32(vector->getNumElements()) &&
           !vector->getElementType()->isPointerTy();
}

bool is_packed_operation(const Value *value) {
    if (!is_elementwise(*value) || !can_be_packed(value->getType()))
        return false;
    // An inactive lane must not divide by zero, and such a division is made singly in any case.
    const auto *at = cast<Instruction>(value);
    return !at->isIntDivRem() &&
           (!isa<ShuffleVectorInst>(at) || can_be_packed(at->getOperand(0)->getType()));
}

bool is_packed_load(const Value *value) {
    const auto *load = dyn_cast<LoadInst>(value);
    return load && load->isSimple() && can_be_packed(load->getType()) &&
           load->getType()->getScalarSizeInBits() % 8 == 0 &&
           (any_of(load->users(), is_packed_operation) ||
            all_of(load->users(), IsaPred<StoreInst>));
}

} // namespace

bool is_elementwise(const Value &value) {
    const auto *type = dyn_cast<FixedVectorType>(value.getType());
    if (!type)
        return false;
    if (const auto *cast = dyn_cast<CastInst>(&value))
        return cast->getSrcTy()->isVectorTy() &&
               llvm::cast<VectorType>(cast->getSrcTy())->getElementCount() ==
                   type->getElementCount();
    if (const auto *call = dyn_cast<IntrinsicInst>(&value))
        return isTriviallyVectorizable(call->getIntrinsicID()) &&
               all_of(call->args(), [](const Value *argument) {
                   return argument->getType()->isVectorTy() || isa<Constant>(argument);
               });
    return isa<UnaryOperator, BinaryOperator, CmpInst, SelectInst, FreezeInst, PHINode,
               ShuffleVectorInst>(value);
}

bool is_packed(const Value &value) {
    if (const auto *store = dyn_cast<StoreInst>(&value))
        return store->isSimple() &&
               store->getValueOperand()->getType()->getScalarSizeInBits() % 8 == 0 &&
               is_packed(*store->getValueOperand());
    return is_packed_operation(&value) || is_packed_load(&value);
}

} // namespace pinion::compiler::simd
