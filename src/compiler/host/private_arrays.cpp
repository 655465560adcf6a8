#include "compiler/host/private_arrays.h"

#include "compiler/calls.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace pinion::compiler::host {

using namespace llvm;

namespace {

struct Uses {
    SetVector<Value *> pointers;
    SetVector<Instruction *> accesses;
    SetVector<MemIntrinsic *> bulk;
    Type *element = nullptr;
};

// Gives the variable's uses only if every pointer is known to be into this variable and is only
// loaded from and stored to, in aligned elements of one size.
std::optional<Uses> plain_uses_of(AllocaInst &variable) {
    const auto size_of = [&](Type *type) {
        return variable.getDataLayout().getTypeStoreSize(type);
    };
    Uses uses;
    uses.pointers.insert(&variable);
    for (size_t i = 0; i < uses.pointers.size(); ++i) {
        for (const Use &use : uses.pointers[i]->uses()) {
            auto *at = cast<Instruction>(use.getUser());
            if (isa<GetElementPtrInst, PHINode, SelectInst>(at)) {
                uses.pointers.insert(at);
            } else if (auto *bulk = dyn_cast<MemIntrinsic>(at); bulk && !isa<MemMoveInst>(bulk)) {
                uses.bulk.insert(bulk);
            } else if (getLoadStorePointerOperand(at) &&
                       (isa<LoadInst>(at) || use.getOperandNo() == 1)) {
                uses.element = uses.element ? uses.element : getLoadStoreType(at);
                if (size_of(getLoadStoreType(at)) != size_of(uses.element) ||
                    getLoadStoreAlignment(at) < size_of(uses.element))
                    return std::nullopt;
                uses.accesses.insert(at);
            } else {
                return std::nullopt;
            }
        }
    }
    if (!uses.element || !isPowerOf2_64(size_of(uses.element)))
        return std::nullopt;
    const uint64_t size = size_of(uses.element);
    for (const Value *pointer : uses.pointers)
        for (Value *source : cast<Instruction>(pointer)->operands())
            if (source->getType()->isPointerTy() && !uses.pointers.contains(source))
                return std::nullopt;
    for (const MemIntrinsic *bulk : uses.bulk) {
        const auto *length = dyn_cast<ConstantInt>(bulk->getLength());
        if (!length || length->isZero() || length->getZExtValue() % size != 0)
            return std::nullopt;
        for (const unsigned i : {0U, 1U})
            if (uses.pointers.contains(bulk->getArgOperand(i)) &&
                bulk->getParamAlign(i).valueOrOne() < size)
                return std::nullopt;
    }
    return uses;
}

// Turns a memset or a memcpy into a loop over elements.
void expand(MemIntrinsic &bulk, uint64_t size, Uses &uses) {
    IRBuilder<> builder(&bulk);
    Type *element = builder.getIntNTy(8 * size);
    const uint64_t count = cast<ConstantInt>(bulk.getLength())->getZExtValue() / size;
    const auto [body, index] = SplitBlockAndInsertSimpleForLoop(builder.getInt64(count), &bulk);
    builder.SetInsertPoint(body);
    const auto note = [&](Instruction *access, Value *start) {
        if (uses.pointers.contains(start))
            uses.accesses.insert(access);
        return access;
    };
    Value *source = bulk.getArgOperand(1);
    Value *value = isa<MemSetInst>(bulk)
                       ? builder.CreateMul(builder.CreateZExt(source, element),
                                           builder.getInt(APInt::getSplat(8 * size, APInt(8, 1))))
                       : note(builder.CreateAlignedLoad(
                                  element, builder.CreateGEP(element, source, index),
                                  commonAlignment(bulk.getParamAlign(1).valueOrOne(), size)),
                              source);
    note(builder.CreateAlignedStore(value, builder.CreateGEP(element, bulk.getRawDest(), index),
                                    commonAlignment(bulk.getDestAlign().valueOrOne(), size)),
         bulk.getRawDest());
    bulk.eraseFromParent();
}

} // namespace

void place_copies(AllocaInst &variable, uint64_t size, Value *memory, Value *count,
                  function_ref<Value *(IRBuilder<> &)> slot) {
    IRBuilder<> builder(&variable);
    const auto own = [&](uint64_t bytes, Value *start) {
        return builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), bytes), start, slot(builder));
    };
    std::optional<Uses> uses = plain_uses_of(variable);
    if (!uses)
        return replace(variable, own(size, memory));

    // Pointers into the variable become offsets from null.
    const uint64_t element_size = variable.getDataLayout().getTypeStoreSize(uses->element);
    for (MemIntrinsic *bulk : uses->bulk)
        expand(*bulk, element_size, *uses);
    for (Value *pointer : uses->pointers)
        cast<Instruction>(pointer)->dropPoisonGeneratingFlags();
    for (Instruction *access : uses->accesses) {
        builder.SetInsertPoint(access);
        Use &address = access->getOperandUse(isa<LoadInst>(access) ? 0 : 1);
        Value *offset =
            builder.CreateMul(builder.CreatePtrToInt(address, builder.getInt64Ty()), count);
        address.set(own(element_size, builder.CreatePtrAdd(memory, offset)));
    }
    replace(variable, ConstantPointerNull::get(variable.getType()));
}

} // namespace pinion::compiler::host
