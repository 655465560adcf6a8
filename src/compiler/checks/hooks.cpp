#include "compiler/checks/hooks.h"

#include "compiler/calls.h"
#include "support/text.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <pinion/kernel.h>

namespace pinion::compiler::checks {
namespace {

using namespace llvm;

constexpr StringLiteral hook_prefix = "__pinion_hook.";
constexpr StringLiteral interface_function = "__pinion_interface";
constexpr StringLiteral invariant_function = "__pinion_invariant";

CallInst *call_words(IRBuilder<> &builder, StringRef name, Type *result, ArrayRef<Value *> words) {
    const SmallVector<Type *> types(words.size(), builder.getInt64Ty());
    CallInst *call = builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(
                                            name, FunctionType::get(result, types, false)),
                                        words);
    call->getCalledFunction()->setDoesNotThrow();
    call->getCalledFunction()->setWillReturn();
    return call;
}

Value *call_pure(IRBuilder<> &builder, StringRef name, ArrayRef<Value *> words) {
    CallInst *call = call_words(builder, name, builder.getInt64Ty(), words);
    call->getCalledFunction()->setDoesNotAccessMemory();
    call->getCalledFunction()->setSpeculatable();
    return call;
}

Value *load_word(IRBuilder<> &builder, Value *base, uint64_t offset) {
    Value *address = builder.CreateBitOrPointerCast(base, builder.getPtrTy());
    return builder.CreateLoad(builder.getInt64Ty(),
                              builder.CreatePtrAdd(address, builder.getInt64(offset)));
}

Value *load_interface(IRBuilder<> &builder, Function &group, size_t argument_count) {
    return load_word(builder, group.getArg(0), argument_count * sizeof(pinion_argument));
}

} // namespace

Value *ask_interface(IRBuilder<> &builder) {
    return call_pure(builder, interface_function, {});
}

Value *load_invariant(IRBuilder<> &builder, Value *base, size_t offset) {
    return call_pure(builder, invariant_function, {base, builder.getInt64(offset)});
}

CallInst *call_hook(IRBuilder<> &builder, Hook hook, ArrayRef<Value *> arguments) {
    const bool reports = is_contained({Hook::bad_access, Hook::undefined, Hook::assertion}, hook);
    Type *word = builder.getInt64Ty();
    SmallVector<Value *> words{ask_interface(builder)};
    for (Value *argument : arguments)
        words.push_back(argument->getType()->isPointerTy() ? builder.CreatePtrToInt(argument, word)
                                                           : builder.CreateZExt(argument, word));
    for (unsigned d = 0; reports && d < 3; ++d)
        words.push_back(Query{Query::global_id, d}.ask(builder));

    CallInst *call = call_words(builder, format("{}{}", hook_prefix.data(), static_cast<int>(hook)),
                                hook == Hook::find ? word : builder.getVoidTy(), words);
    Function &callee = *call->getCalledFunction();
    if (reports)
        callee.addFnAttr(Attribute::Cold);
    if (hook == Hook::find)
        callee.setMemoryEffects(MemoryEffects::inaccessibleMemOnly(ModRefInfo::Ref));
    else if (hook != Hook::access)
        callee.setOnlyAccessesInaccessibleMemory();
    return call;
}

// What follows from the interface alone is loaded in the first block, once for the group.
void bind_interface(Function &group, size_t argument_count) {
    IRBuilder<> once(group.getEntryBlock().getTerminator());
    Value *interface = load_interface(once, group, argument_count);
    SetVector<Value *> early;
    early.insert(interface);
    for (Instruction &at : make_early_inc_range(instructions(group)))
        if (callee_of(at) == interface_function)
            replace(at, interface);

    const auto lower = [](Instruction &call, IRBuilder<> &builder) {
        Value *word = load_word(builder, call.getOperand(0),
                                cast<ConstantInt>(call.getOperand(1))->getZExtValue());
        replace(call, word);
        return word;
    };
    const auto is_invariant = [](const Value *value) {
        return callee_of(*value) == invariant_function;
    };
    for (size_t i = 0; i < early.size(); ++i)
        for (User *call : SmallVector<User *>(early[i]->users()))
            if (is_invariant(call) && isa<ConstantInt>(call->getOperand(1)))
                early.insert(lower(*cast<Instruction>(call), once));
    for (Instruction &at : make_early_inc_range(instructions(group))) {
        if (!is_invariant(&at))
            continue;
        IRBuilder<> here(&at);
        replace(at, load_word(here, here.CreateAdd(at.getOperand(0), at.getOperand(1)), 0));
    }
}

void poll_cancellation(Function &group, size_t argument_count) {
    IRBuilder<> builder(group.getEntryBlock().getTerminator());
    Value *interface = load_interface(builder, group, argument_count);
    Value *counter = builder.CreateIntToPtr(
        load_word(builder, interface, offsetof(CheckInterface, cancelled_through)),
        builder.getPtrTy());
    Value *sequence = load_word(builder, interface, offsetof(CheckInterface, sequence));
    BasicBlock *cancelled = BasicBlock::Create(group.getContext(), "cancelled", &group);
    ReturnInst::Create(group.getContext(), cancelled);

    SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> back_edges;
    FindFunctionBackedges(group, back_edges);
    SetVector<BasicBlock *> heads;
    for (const auto &[from, to] : back_edges)
        heads.insert(const_cast<BasicBlock *>(to));
    for (BasicBlock *head : heads) {
        BasicBlock *rest = head->splitBasicBlock(head->getFirstNonPHIIt());
        head->getTerminator()->eraseFromParent();
        builder.SetInsertPoint(head);
        Value *through = builder.CreateLoad(builder.getInt64Ty(), counter, true);
        builder.CreateCondBr(builder.CreateICmpUGE(through, sequence), cancelled, rest,
                             MDBuilder(group.getContext()).createUnlikelyBranchWeights());
    }
}

void define_hooks(Module &module) {
    for (Function &function : module) {
        StringRef name = function.getName();
        size_t offset = 0;
        if (!name.consume_front(hook_prefix) || name.getAsInteger(10, offset))
            continue;
        IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", &function));
        Value *target = builder.CreateIntToPtr(load_word(builder, function.getArg(0), offset),
                                               builder.getPtrTy());
        const SmallVector<Value *> arguments(make_pointer_range(function.args()));
        CallInst *call = builder.CreateCall(function.getFunctionType(), target, arguments);
        call->setTailCallKind(CallInst::TCK_MustTail);
        builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
        function.setLinkage(GlobalValue::InternalLinkage);
        function.setUWTableKind(UWTableKind::Async);
    }
}

} // namespace pinion::compiler::checks
