#include "compiler/checks/pointer_tracer.h"

#include "compiler/address_spaces.h"
#include "compiler/checks/hooks.h"
#include "compiler/checks/variables.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>

namespace pinion::compiler::checks {
namespace {

using namespace llvm;
using Object = CheckPlan::Object;

bool is_root(const Value *value) {
    return isa<Argument, AllocaInst, GlobalVariable, ConstantPointerNull, UndefValue>(value);
}

// The pointer that an integer was computed from, as in `(ulong)p + n` or `(ulong)p & ~15`.
Value *pointer_behind(Value *integer, unsigned depth = 6) {
    if (auto *cast = dyn_cast<PtrToIntInst>(integer))
        return cast->getPointerOperand();
    auto *operation = dyn_cast<BinaryOperator>(integer);
    if (!operation || depth == 0 ||
        !is_contained({Instruction::Add, Instruction::Sub, Instruction::And, Instruction::Or},
                      operation->getOpcode()))
        return nullptr;
    Value *left = pointer_behind(operation->getOperand(0), depth - 1);
    Value *right = pointer_behind(operation->getOperand(1), depth - 1);
    if (left || operation->getOpcode() == Instruction::Sub)
        return right ? nullptr : left;
    return operation->getOpcode() == Instruction::Add ? right : nullptr;
}

// Whether the kernel may keep the variable's address in memory, or as an integer.
bool escapes_from(const Function &kernel, GlobalVariable &variable) {
    return any_of(variable.users(), [&](const User *user) {
        const auto *at = dyn_cast<Instruction>(user);
        if (!at || at->getFunction() != &kernel)
            return false;
        if (at->getType()->isPointerTy() && !isa<LoadInst>(at))
            return PointerMayBeCaptured(at, false, true);
        return isa<PtrToIntInst>(at) || (isa<StoreInst>(at) && at->getOperand(0) == &variable);
    });
}

} // namespace

PointerTracer::PointerTracer(CheckedKernel &kernel, const Signature &signature)
    : kernel_(kernel), at_entry_(&kernel.function.front().front()) {
    // The entry's checks go before an instruction of their own, which no guard will move.
    at_entry_.SetInsertPoint(at_entry_.CreateIntrinsic(Intrinsic::donothing, {}, {}));
    at_entry_.SetCurrentDebugLocation({});
    records_ =
        load_invariant(at_entry_, ask_interface(at_entry_), offsetof(CheckInterface, objects));

    kernel.plan.objects.push_back({Object::null});
    for (const auto [argument, parameter] : zip(kernel.function.args(), signature.parameters)) {
        indices_[&argument] = kernel.plan.objects.size();
        kernel.plan.objects.push_back(
            {argument.hasByValAttr() ? Object::private_variable : Object::parameter, parameter.name,
             parameter.size});
    }
    for (GlobalVariable &variable : kernel.function.getParent()->globals()) {
        convertUsersOfConstantsToInstructions({&variable}, &kernel.function);
        if (variable.isConstant() || is_marker(variable) ||
            !escapes_from(kernel.function, variable))
            continue;
        call_hook(at_entry_, Hook::locate, {record_of(&variable), &variable});
        locates_variables_ = true;
    }
}

Value *PointerTracer::root_of(Value *pointer) {
    const auto [known, is_new] = roots_.try_emplace(pointer);
    if (is_new) {
        SmallVector<const Value *> objects;
        getUnderlyingObjects(pointer, objects, nullptr, 0);
        if (objects.size() == 1 && is_root(objects.front()))
            known->second = const_cast<Value *>(objects.front());
    }
    return known->second;
}

size_t PointerTracer::index_of(Value *root) {
    if (isa<ConstantData>(root))
        return 0;
    const auto [known, is_new] = indices_.try_emplace(root, kernel_.plan.objects.size());
    if (is_new) {
        const auto *global = dyn_cast<GlobalVariable>(root);
        Type *type = global ? global->getValueType() : cast<AllocaInst>(root)->getAllocatedType();
        kernel_.plan.objects.push_back(
            {!global || is_marker(*root)                ? Object::private_variable
             : global->getAddressSpace() == local_space ? Object::local_variable
             : global->isConstant()                     ? Object::constant
                                                        : Object::global_variable,
             source_name_of(*root), kernel_.function.getDataLayout().getTypeAllocSize(type)});
    }
    return known->second;
}

const Object *PointerTracer::object_of(Value *pointer) {
    Value *root = root_of(pointer);
    if (!root)
        return nullptr;
    const size_t index = index_of(root);
    return &kernel_.plan.objects[index];
}

void PointerTracer::note_write(Value *pointer) {
    SmallVector<const Value *> objects;
    getUnderlyingObjects(pointer, objects, nullptr, 0);
    for (const Value *object : objects) {
        if (is_root(object)) {
            const size_t index = index_of(const_cast<Value *>(object));
            kernel_.plan.objects[index].is_written = true;
        } else {
            kernel_.plan.writes_through_stored_pointers = true;
        }
    }
}

Value *PointerTracer::field_of(IRBuilder<> &builder, Value *pointer, size_t field) {
    const Object *object = object_of(pointer);
    if (!object)
        return load_invariant(builder, record_of(pointer), field);
    const size_t index = index_of(root_of(pointer));
    if (field == offsetof(CheckedObject, index))
        return builder.getInt64(std::min<uint64_t>(index, Origin::last_object));
    if (object->kind != Object::parameter) {
        if (field == offsetof(CheckedObject, size) ||
            (field == offsetof(CheckedObject, writable_size) && object->kind != Object::constant))
            return builder.getInt64(object->size);
        if (field == offsetof(CheckedObject, start) ||
            !is_contained({Object::local_variable, Object::global_variable}, object->kind))
            return builder.getInt64(0);
    }
    return load_invariant(builder, records_, index * sizeof(CheckedObject) + field);
}

PointerTracer::Trace PointerTracer::trace(Value *pointer) {
    if (const auto known = traces_.find(pointer); known != traces_.end())
        return known->second;
    auto *instruction = dyn_cast<Instruction>(pointer);
    const Trace result = is_root(pointer) ? trace_root(pointer)
                         : instruction    ? trace_instruction(*instruction)
                                          : look_up(at_entry_, pointer);
    return traces_[pointer] = result;
}

PointerTracer::Trace PointerTracer::trace_root(Value *root) {
    Value *record =
        at_entry_.CreateAdd(records_, at_entry_.getInt64(index_of(root) * sizeof(CheckedObject)));
    if (object_of(root)->kind != Object::parameter)
        return {record, at_entry_.getInt64(0)};
    // A USM pointer may be to the middle of its allocation.
    return {record, at_entry_.CreateSub(at_entry_.CreatePtrToInt(root, at_entry_.getInt64Ty()),
                                        field_of(at_entry_, root, offsetof(CheckedObject, start)))};
}

PointerTracer::Trace PointerTracer::trace_instruction(Instruction &pointer) {
    IRBuilder<> builder(&pointer);
    Type *word = builder.getInt64Ty();
    if (auto *phi = dyn_cast<PHINode>(&pointer)) {
        PHINode *record = builder.CreatePHI(word, phi->getNumIncomingValues());
        PHINode *offset = builder.CreatePHI(word, phi->getNumIncomingValues());
        traces_[phi] = {record, offset};
        for (const auto [value, block] : zip(phi->incoming_values(), phi->blocks())) {
            const Trace incoming = trace(value);
            record->addIncoming(incoming.record, block);
            offset->addIncoming(incoming.offset, block);
        }
        return {record, offset};
    }
    if (auto *step = dyn_cast<GetElementPtrInst>(&pointer)) {
        step->dropPoisonGeneratingFlags();
        const Trace base = trace(step->getPointerOperand());
        return {base.record,
                builder.CreateAdd(base.offset,
                                  emitGEPOffset(&builder, step->getDataLayout(), step, true))};
    }
    if (auto *choice = dyn_cast<SelectInst>(&pointer)) {
        const Trace first = trace(choice->getTrueValue());
        const Trace second = trace(choice->getFalseValue());
        return {builder.CreateSelect(choice->getCondition(), first.record, second.record),
                builder.CreateSelect(choice->getCondition(), first.offset, second.offset)};
    }
    if (isa<AddrSpaceCastInst, BitCastInst, FreezeInst>(pointer))
        return trace(pointer.getOperand(0));
    if (Value *source =
            isa<IntToPtrInst>(pointer) ? pointer_behind(pointer.getOperand(0)) : nullptr;
        source && pointer.getOperand(0)->getType() == word) {
        const Trace base = trace(source);
        Value *moved =
            builder.CreateSub(pointer.getOperand(0), builder.CreatePtrToInt(source, word));
        return {base.record, builder.CreateAdd(base.offset, moved)};
    }
    builder.SetInsertPoint(pointer.getNextNode());
    return look_up(builder, &pointer);
}

PointerTracer::Trace PointerTracer::look_up(IRBuilder<> &builder, Value *pointer) {
    CallInst *record = call_hook(builder, Hook::find, {pointer});
    if (!locates_variables_)
        record->setDoesNotAccessMemory();
    return {record,
            builder.CreateSub(builder.CreatePtrToInt(pointer, builder.getInt64Ty()),
                              load_invariant(builder, record, offsetof(CheckedObject, start)))};
}

} // namespace pinion::compiler::checks
