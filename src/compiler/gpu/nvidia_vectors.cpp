#include "compiler/gpu/nvidia_vectors.h"

#include "compiler/calls.h"

#include <llvm/IR/InstIterator.h>

namespace pinion::compiler::gpu {
namespace {

using namespace llvm;

// The same layout, with the padding after each vector counted among its elements.
Type *padded(Type *type) {
    if (auto *vector = dyn_cast<FixedVectorType>(type))
        return FixedVectorType::get(vector->getElementType(),
                                    PowerOf2Ceil(vector->getNumElements()));
    if (auto *array = dyn_cast<ArrayType>(type))
        return ArrayType::get(padded(array->getElementType()), array->getNumElements());
    auto *record = dyn_cast<StructType>(type);
    if (!record)
        return type;
    const SmallVector<Type *> fields(map_range(record->elements(), padded));
    return equal(fields, record->elements())
               ? type
               : StructType::get(type->getContext(), fields, record->isPacked());
}

Constant *with_padding(Constant *value) {
    Type *type = padded(value->getType());
    if (type == value->getType())
        return value;
    if (value->isNullValue() || isa<UndefValue>(value))
        return Constant::getNullValue(type);
    SmallVector<Constant *> elements;
    while (Constant *element = value->getAggregateElement(elements.size()))
        elements.push_back(with_padding(element));
    if (auto *array = dyn_cast<ArrayType>(type))
        return ConstantArray::get(array, elements);
    if (auto *record = dyn_cast<StructType>(type))
        return ConstantStruct::get(record, elements);
    elements.resize(cast<FixedVectorType>(type)->getNumElements(),
                    Constant::getNullValue(type->getScalarType()));
    return ConstantVector::get(elements);
}

// The back end writes an initialiser's 3-vectors with no padding between them (llvm#201246).
void pad_initializer(GlobalVariable &variable) {
    if (!variable.hasInitializer() || isa<UndefValue>(variable.getInitializer()))
        return;
    Constant *value = with_padding(variable.getInitializer());
    if (value == variable.getInitializer())
        return;
    auto *replacement = new GlobalVariable(
        *variable.getParent(), value->getType(), variable.isConstant(), variable.getLinkage(),
        value, "", &variable, GlobalValue::NotThreadLocal, variable.getAddressSpace());
    replacement->copyAttributesFrom(&variable);
    replacement->takeName(&variable);
    variable.replaceAllUsesWith(replacement);
    variable.eraseFromParent();
}

// The back end loads 16 bytes with one instruction whatever their alignment, but splits 4 words.
void load_bytes_as_words(LoadInst &load) {
    const auto *bytes = dyn_cast<FixedVectorType>(load.getType());
    if (!bytes || !bytes->getElementType()->isIntegerTy(8) || bytes->getNumElements() % 16 != 0 ||
        load.getAlign() >= 16)
        return;
    IRBuilder<> builder(&load);
    Type *words = FixedVectorType::get(builder.getInt32Ty(), bytes->getNumElements() / 4);
    Value *loaded = builder.CreateAlignedLoad(words, load.getPointerOperand(), load.getAlign(),
                                              load.isVolatile());
    replace(load, builder.CreateBitCast(loaded, load.getType()));
}

// The back end folds an extension of 16 halves into their load, which then converts nothing. It
// aborts on some comparisons of vectors with 16-bit elements.
bool needs_splitting(const Instruction &at) {
    return at.getType()->isVectorTy() && isa<FPExtInst, CmpInst>(at);
}

void split_into_elements(Instruction &at) {
    IRBuilder<> builder(&at);
    const auto *type = cast<FixedVectorType>(at.getType());
    Value *whole = PoisonValue::get(at.getType());
    for (const unsigned i : seq(type->getNumElements())) {
        Instruction *element = at.clone();
        element->mutateType(type->getElementType());
        for (Use &operand : element->operands())
            operand = builder.CreateExtractElement(operand, i);
        whole = builder.CreateInsertElement(whole, builder.Insert(element), i);
    }
    replace(at, whole);
}

} // namespace

void avoid_vector_faults(Module &module) {
    for_each(make_early_inc_range(module.globals()), pad_initializer);
    for (Function &function : module)
        for (Instruction &instruction : make_early_inc_range(instructions(function)))
            if (auto *load = dyn_cast<LoadInst>(&instruction))
                load_bytes_as_words(*load);
            else if (needs_splitting(instruction))
                split_into_elements(instruction);
}

} // namespace pinion::compiler::gpu
