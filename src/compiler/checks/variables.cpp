#include "compiler/checks/variables.h"

#include "compiler/address_spaces.h"
#include "compiler/calls.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace pinion::compiler::checks {
namespace {

using namespace llvm;

constexpr StringLiteral marker_prefix = "__pinion_uninitialized.";
constexpr StringLiteral pin_function = "__pinion_pin";

void mark(AllocaInst &variable) {
    Type *type = variable.getAllocatedType();
    auto *marker =
        new GlobalVariable(*variable.getModule(), type, false, GlobalValue::ExternalLinkage,
                           nullptr, marker_prefix + source_name_of(variable) + ".");
    SmallVector<Instruction *> starts;
    for (User *user : variable.users())
        if (auto *call = dyn_cast<IntrinsicInst>(user);
            call && call->getIntrinsicID() == Intrinsic::lifetime_start)
            starts.push_back(call->getNextNode());
    if (starts.empty()) {
        starts.push_back(&variable);
        while (isa<AllocaInst>(starts.back()))
            starts.back() = starts.back()->getNextNode();
    }
    for (Instruction *start : starts) {
        IRBuilder<> builder(start);
        if (type->isAggregateType())
            builder.CreateMemCpy(&variable, variable.getAlign(), marker, variable.getAlign(),
                                 variable.getDataLayout().getTypeAllocSize(type));
        else
            builder.CreateStore(builder.CreateLoad(type, marker), &variable);
    }
}

bool is_inside(const Value *pointer, uint64_t size, const AllocaInst &variable) {
    APInt offset(64, 0);
    const DataLayout &layout = variable.getDataLayout();
    const uint64_t limit = layout.getTypeAllocSize(variable.getAllocatedType());
    return pointer->stripAndAccumulateConstantOffsets(layout, offset, true) == &variable &&
           offset.ule(limit) && size <= limit - offset.getZExtValue();
}

} // namespace

void mark_uninitialized(Function &function) {
    for (Instruction *at : to_vector(make_pointer_range(instructions(function))))
        if (auto *variable = dyn_cast<AllocaInst>(at);
            variable && variable->isStaticAlloca() && !variable->getName().ends_with(".addr"))
            mark(*variable);
}

bool is_marker(const Value &value) {
    return isa<GlobalVariable>(value) && value.getName().starts_with(marker_prefix);
}

// Clang calls a function's local or constant variable FUNCTION.NAME, and passes add suffixes.
std::string source_name_of(const Value &variable) {
    StringRef name = variable.getName();
    if (!name.consume_front(marker_prefix) && isa<GlobalVariable>(variable)) {
        name.consume_front("__const.");
        if (const StringRef rest = name.split('.').second; !rest.empty() && !isDigit(rest.front()))
            name = rest;
    }
    return name.split('.').first.str();
}

void pin_variables(Function &kernel) {
    IRBuilder<> builder(kernel.getContext());
    const FunctionCallee pin = kernel.getParent()->getOrInsertFunction(
        pin_function, builder.getVoidTy(), builder.getPtrTy());
    SmallPtrSet<Value *, 8> pinned;
    const auto keep = [&](AllocaInst *variable) {
        builder.SetInsertPoint(variable->getNextNode());
        if (pinned.insert(variable).second)
            builder.CreateCall(pin, variable);
    };
    const auto keep_unless_inside = [&](Value *pointer, uint64_t size) {
        if (auto *variable = dyn_cast<AllocaInst>(getUnderlyingObject(pointer, 0));
            variable && !is_inside(pointer, size, *variable))
            keep(variable);
    };
    for (Instruction &at : instructions(kernel)) {
        if (Value *pointer = getLoadStorePointerOperand(&at))
            keep_unless_inside(pointer, at.getDataLayout().getTypeStoreSize(getLoadStoreType(&at)));
        auto *bulk = dyn_cast<MemIntrinsic>(&at);
        if (!bulk)
            continue;
        const auto *length = dyn_cast<ConstantInt>(bulk->getLength());
        const uint64_t size = length ? length->getZExtValue() : UINT64_MAX;
        keep_unless_inside(bulk->getRawDest(), size);
        if (auto *copy = dyn_cast<MemTransferInst>(bulk)) {
            const bool stays_private = isa<AllocaInst>(getUnderlyingObject(copy->getRawDest(), 0));
            keep_unless_inside(copy->getRawSource(), stays_private ? size : UINT64_MAX);
        }
    }
}

void unpin_variables(Function &kernel) {
    for (Instruction &at : make_early_inc_range(instructions(kernel)))
        if (callee_of(at) == pin_function)
            at.eraseFromParent();
}

} // namespace pinion::compiler::checks
