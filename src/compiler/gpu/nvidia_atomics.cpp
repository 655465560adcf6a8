#include "compiler/gpu/nvidia_atomics.h"

#include "compiler/address_spaces.h"
#include "compiler/calls.h"
#include "compiler/gpu/memory_model.h"
#include "compiler/lowering/atomics.h"
#include "support/text.h"

#include <llvm/ADT/TypeSwitch.h>
#include <llvm/IR/InlineAsm.h>

namespace pinion::compiler::gpu {
namespace {

using namespace llvm;

// Pascal brought scopes and atomic sums of doubles, and Volta brought memory orders.
constexpr unsigned pascal = 60, volta = 70;

// An operation of `atom` and the letter of its type. Null for one that the hardware lacks.
const char *operation_of(const AtomicRMWInst &change, unsigned architecture) {
    switch (change.getOperation()) {
    case AtomicRMWInst::Xchg: return "exch.b";
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub: return "add.u";
    case AtomicRMWInst::And: return "and.b";
    case AtomicRMWInst::Or: return "or.b";
    case AtomicRMWInst::Xor: return "xor.b";
    case AtomicRMWInst::Min: return "min.s";
    case AtomicRMWInst::Max: return "max.s";
    case AtomicRMWInst::UMin: return "min.u";
    case AtomicRMWInst::UMax: return "max.u";
    case AtomicRMWInst::FAdd:
    case AtomicRMWInst::FSub:
        return change.getType()->isFloatTy() || architecture >= pascal ? "add.f" : nullptr;
    default: return nullptr;
    }
}

// Follows the mapping of C++'s atomics that NVIDIA gives in its PTX ABI.
class AtomicWriter : IRBuilder<> {
public:
    AtomicWriter(Instruction &atomic, unsigned architecture)
        : IRBuilder(&atomic), atomic_(atomic), architecture_(architecture) {
        const SyncScope::ID scope = getAtomicSyncScopeID(&atomic).value_or(SyncScope::System);
        scope_ = scope == SyncScope::System                                  ? "sys"
                 : scope == getContext().getOrInsertSyncScopeID(group_scope) ? "cta"
                                                                             : "gpu";
    }

    void write() {
        TypeSwitch<Instruction *>(&atomic_)
            .Case<FenceInst, LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(
                [&](auto *atomic) { write(*atomic); });
    }

private:
    void write(FenceInst &instruction) {
        fence(instruction.getOrdering());
        instruction.eraseFromParent();
    }

    void write(LoadInst &load) {
        if (!leave_if_narrow(load, *load.getType()))
            replace(load, access("ld", "b", load.getOrdering(), load.getPointerOperand(),
                                 load.getType(), {}));
    }

    void write(StoreInst &store) {
        Value *value = store.getValueOperand();
        if (leave_if_narrow(store, *value->getType()))
            return;
        access("st", "b", store.getOrdering(), store.getPointerOperand(), value->getType(), value);
        store.eraseFromParent();
    }

    void write(AtomicRMWInst &change) {
        if (leave_if_narrow(change, *change.getType()))
            return;
        Value *value = change.getValOperand();
        if (change.getOperation() == AtomicRMWInst::Sub)
            value = CreateNeg(value);
        else if (change.getOperation() == AtomicRMWInst::FSub)
            value = CreateFNeg(value);
        replace(change, access("atom", operation_of(change, architecture_), change.getOrdering(),
                               change.getPointerOperand(), change.getType(), value));
    }

    void write(AtomicCmpXchgInst &swap) {
        Value *expected = swap.getCompareOperand();
        if (expected->getType()->getPrimitiveSizeInBits() < 32) {
            fence_around(swap.getMergedOrdering());
            swap.setSuccessOrdering(AtomicOrdering::Monotonic);
            return swap.setFailureOrdering(AtomicOrdering::Monotonic);
        }
        Value *old = access("atom", "cas.b", swap.getMergedOrdering(), swap.getPointerOperand(),
                            expected->getType(), {expected, swap.getNewValOperand()});
        Value *both = CreateInsertValue(PoisonValue::get(swap.getType()), old, 0);
        replace(swap, CreateInsertValue(both, CreateICmpEQ(old, expected), 1));
    }

    // The back end makes an atomic on a half out of ones on the word around it.
    template <class Access>
    bool leave_if_narrow(Access &access, const Type &type) {
        if (type.getPrimitiveSizeInBits() >= 32)
            return false;
        fence_around(access.getOrdering());
        access.setOrdering(AtomicOrdering::Monotonic);
        return true;
    }

    void fence_around(AtomicOrdering order) {
        const InsertPointGuard guard(*this);
        if (isReleaseOrStronger(order))
            fence(order);
        SetInsertPoint(atomic_.getNextNode());
        if (isAcquireOrStronger(order))
            fence(AtomicOrdering::Acquire);
    }

    void fence(AtomicOrdering order) {
        const char *strength = order == AtomicOrdering::SequentiallyConsistent ? "sc" : "acq_rel";
        assemble(architecture_ >= volta ? format("fence.{}.{};", strength, scope_)
                                        : format("membar.{};", scope_ == "gpu" ? "gl" : scope_),
                 getVoidTy(), {});
    }

    // Orders an access, and gives the qualifiers that it needs itself.
    std::string order_access(StringRef instruction, AtomicOrdering order) {
        if (architecture_ < volta) {
            fence_around(order);
            return instruction != "atom"     ? ".volatile"
                   : architecture_ >= pascal ? "." + scope_
                                             : "";
        }
        if (order == AtomicOrdering::SequentiallyConsistent) {
            fence(order);
            order = instruction == "st" ? AtomicOrdering::Monotonic : AtomicOrdering::Acquire;
        }
        return format(".{}.{}", isStrongerThanMonotonic(order) ? toIRString(order) : "relaxed",
                      scope_);
    }

    Value *access(StringRef instruction, StringRef operation, AtomicOrdering order, Value *address,
                  Type *type, ArrayRef<Value *> values) {
        const unsigned space = space_behind(*address);
        const char *space_name = space == local_space    ? ".shared"
                                 : space == global_space ? ".global"
                                                         : "";
        const unsigned size = type->getPrimitiveSizeInBits();
        Type *held = operation.ends_with(".f") ? type : getIntNTy(size);
        const bool has_result = instruction != "st";

        std::string text =
            format("{}{}{}.{}{} {}", instruction.str(), order_access(instruction, order),
                   space_name, operation.str(), size, has_result ? "$0, [$1]" : "[$0]");
        SmallVector<Value *> operands{
            CreateAddrSpaceCast(address, getPtrTy(*space_name ? space : 0))};
        for (Value *value : values) {
            text += format(", ${}", operands.size() + has_result);
            operands.push_back(CreateBitCast(value, held));
        }
        Value *result = assemble(text + ';', has_result ? held : getVoidTy(), operands);
        return has_result ? CreateBitCast(result, type) : nullptr;
    }

    Value *assemble(const std::string &text, Type *result, ArrayRef<Value *> operands) {
        const auto register_for = [](const Type *type) {
            return type->isFloatTy()       ? 'f'
                   : type->isDoubleTy()    ? 'd'
                   : type->isIntegerTy(32) ? 'r'
                                           : 'l';
        };
        std::string constraints = result->isVoidTy() ? "" : format("={},", register_for(result));
        SmallVector<Type *> types;
        for (const Value *operand : operands) {
            types.push_back(operand->getType());
            constraints += format("{},", register_for(operand->getType()));
        }
        return CreateCall(InlineAsm::get(FunctionType::get(result, types, false), text,
                                         constraints + "~{memory}", true),
                          operands);
    }

    Instruction &atomic_;
    unsigned architecture_;
    std::string scope_;
};

} // namespace

void write_ptx_atomics(Function &entry, unsigned architecture) {
    for (Instruction *atomic : atomics_of(entry))
        if (auto *change = dyn_cast<AtomicRMWInst>(atomic);
            change && !operation_of(*change, architecture))
            expand_to_swaps(*change);
    for (Instruction *atomic : atomics_of(entry))
        AtomicWriter(*atomic, architecture).write();
}

} // namespace pinion::compiler::gpu
