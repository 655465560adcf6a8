#include "compiler/gpu/memory_model.h"

#include "compiler/address_spaces.h"
#include "compiler/calls.h"
#include "compiler/lowering/atomics.h"

#include <llvm/ADT/TypeSwitch.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace pinion::compiler::gpu {

using namespace llvm;

unsigned space_behind(const Value &pointer) {
    SmallVector<const Value *> objects;
    getUnderlyingObjects(&pointer, objects, nullptr, 0);
    const auto spaces = to_vector(map_range(
        objects, [](const Value *object) { return object->getType()->getPointerAddressSpace(); }));
    return !spaces.empty() && all_equal(spaces) ? spaces.front() : 0;
}

void narrow_local_scopes(Function &entry) {
    for (Instruction *atomic : atomics_of(entry))
        TypeSwitch<Instruction *>(atomic)
            .Case<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>([&](auto *access) {
                if (space_behind(*access->getPointerOperand()) == local_space)
                    access->setSyncScopeID(entry.getContext().getOrInsertSyncScopeID(group_scope));
            });
}

void expand_to_swaps(AtomicRMWInst &change) {
    BasicBlock *before = change.getParent();
    BasicBlock *loop = before->splitBasicBlock(&change);
    BasicBlock *after = loop->splitBasicBlock(change.getNextNode());
    IRBuilder<> builder(before->getTerminator());
    Type *bits = builder.getIntNTy(change.getType()->getPrimitiveSizeInBits());
    // The loop's first value may be stale, but a plain load that raced with a write would be
    // undefined.
    LoadInst *guess =
        builder.CreateAlignedLoad(bits, change.getPointerOperand(), change.getAlign());
    guess->setAtomic(AtomicOrdering::Monotonic, change.getSyncScopeID());

    builder.SetInsertPoint(&change);
    PHINode *expected = builder.CreatePHI(bits, 2);
    Value *old = builder.CreateBitCast(expected, change.getType());
    Value *wanted =
        buildAtomicRMWValue(change.getOperation(), builder, old, change.getValOperand());
    AtomicCmpXchgInst *swap = builder.CreateAtomicCmpXchg(
        change.getPointerOperand(), expected, builder.CreateBitCast(wanted, bits),
        change.getAlign(), change.getOrdering(), AtomicOrdering::Monotonic,
        change.getSyncScopeID());
    expected->addIncoming(guess, before);
    expected->addIncoming(builder.CreateExtractValue(swap, 0), loop);
    loop->getTerminator()->eraseFromParent();
    builder.CreateCondBr(builder.CreateExtractValue(swap, 1), after, loop);
    replace(change, old);
}

SmallVector<Instruction *> atomics_of(Function &function) {
    return to_vector<6>(make_filter_range(make_pointer_range(instructions(function)),
                                          [](const Instruction *at) { return at->isAtomic(); }));
}

} // namespace pinion::compiler::gpu
