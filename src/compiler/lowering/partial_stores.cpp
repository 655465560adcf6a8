#include "compiler/lowering/partial_stores.h"

#include "compiler/address_spaces.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

namespace pinion::compiler {
namespace {

using namespace llvm;

// Whether a value is a load of what the store is about to overwrite.
bool is_overwritten(const Value *value, const StoreInst &store) {
    const auto *load = dyn_cast<LoadInst>(value);
    return load && load->getType() == store.getValueOperand()->getType() &&
           load->getPointerOperand() == store.getPointerOperand() &&
           load->getParent() == store.getParent() &&
           std::none_of(std::next(load->getIterator()), store.getIterator(),
                        [](const Instruction &at) { return at.mayWriteToMemory(); });
}

// Whether the store writes an element back to where it was loaded from. It looks past insertions at
// a variable index only if they are taken off first.
bool is_unchanged(const Value *vector, unsigned element, const StoreInst &store) {
    for (int source = static_cast<int>(element); source != PoisonMaskElem;) {
        if (const auto *insertion = dyn_cast<InsertElementInst>(vector)) {
            const auto *index = dyn_cast<ConstantInt>(insertion->getOperand(2));
            if (!index || index->equalsInt(source))
                return false;
            vector = insertion->getOperand(0);
        } else if (const auto *shuffle = dyn_cast<ShuffleVectorInst>(vector)) {
            const auto count = static_cast<int>(
                cast<FixedVectorType>(shuffle->getOperand(0)->getType())->getNumElements());
            source = shuffle->getMaskValue(source);
            vector = shuffle->getOperand(source < count ? 0 : 1);
            source -= source < count ? 0 : count;
        } else {
            return std::cmp_equal(source, element) && is_overwritten(vector, store);
        }
    }
    return false;
}

void narrow(StoreInst &store, const FixedVectorType &type) {
    Value *whole = store.getValueOperand();
    Value *base = whole;
    SmallVector<InsertElementInst *> insertions;
    for (; isa<InsertElementInst>(base); base = insertions.back()->getOperand(0))
        insertions.push_back(cast<InsertElementInst>(base));
    const SmallVector<unsigned> changed(
        make_filter_range(seq(type.getNumElements()),
                          [&](unsigned element) { return !is_unchanged(base, element, store); }));
    if (changed.size() == type.getNumElements())
        return;

    IRBuilder<> builder(&store);
    Type *scalar = type.getElementType();
    const auto store_element = [&](Value *index, Value *value) {
        Value *address = builder.CreateInBoundsGEP(scalar, store.getPointerOperand(),
                                                   builder.CreateZExt(index, builder.getInt64Ty()));
        const auto *known = dyn_cast<ConstantInt>(index);
        const uint64_t offset =
            store.getDataLayout().getTypeAllocSize(scalar) * (known ? known->getZExtValue() : 1);
        builder.CreateAlignedStore(value, address, commonAlignment(store.getAlign(), offset),
                                   store.isVolatile());
    };
    for (const unsigned element : changed)
        store_element(builder.getInt64(element), builder.CreateExtractElement(base, element));
    for (const InsertElementInst *insertion : reverse(insertions))
        store_element(insertion->getOperand(2), insertion->getOperand(1));
    store.eraseFromParent();
    RecursivelyDeleteTriviallyDeadInstructions(whole);
}

} // namespace

void narrow_partial_stores(Function &function) {
    for (Instruction &at : make_early_inc_range(instructions(function))) {
        auto *store = dyn_cast<StoreInst>(&at);
        if (!store || store->getPointerAddressSpace() == private_space)
            continue;
        const auto *type = dyn_cast<FixedVectorType>(store->getValueOperand()->getType());
        if (type && store->getDataLayout().typeSizeEqualsStoreSize(type->getElementType()))
            narrow(*store, *type);
    }
}

} // namespace pinion::compiler
