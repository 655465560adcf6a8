#include "compiler/checks/accesses.h"

#include "compiler/calls.h"
#include "compiler/checks/hooks.h"
#include "compiler/checks/variables.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>

namespace pinion::compiler::checks {
namespace {

using namespace llvm;

Value *size_of(const Instruction &at, Type *type) {
    return ConstantInt::get(Type::getInt64Ty(at.getContext()),
                            at.getDataLayout().getTypeStoreSize(type));
}

bool is_false(const Value *condition) {
    return isa<Constant>(condition) && cast<Constant>(condition)->isNullValue();
}

// Whether the variable starts uninitialised, and every access to it is known to be one.
bool is_trackable(AllocaInst &variable, PointerTracer &pointers) {
    bool is_marked = false;
    SetVector<Value *> derived;
    derived.insert(&variable);
    for (size_t i = 0; i < derived.size(); ++i) {
        for (const Use &use : derived[i]->uses()) {
            auto *at = cast<Instruction>(use.getUser());
            if (isa<GetElementPtrInst, PHINode, SelectInst>(at) &&
                pointers.root_of(at) == &variable)
                derived.insert(at);
            else if (auto *copy = dyn_cast<MemTransferInst>(at))
                is_marked |= is_marker(*copy->getRawSource()->stripInBoundsOffsets());
            else if (auto *store = dyn_cast<StoreInst>(at); store && use.getOperandNo() == 1)
                is_marked |= isa<LoadInst>(store->getValueOperand()) &&
                             is_marker(*getLoadStorePointerOperand(store->getValueOperand()));
            else if (!isa<LoadInst, MemSetInst, ICmpInst>(at) && !at->isLifetimeStartOrEnd())
                return false;
        }
    }
    return is_marked;
}

// Whether the type's bytes in memory have a shadow of the same size.
bool has_exact_shadow(const Instruction &at, Type *type) {
    return !type->isAggregateType() && at.getDataLayout().typeSizeEqualsStoreSize(type);
}

} // namespace

Accesses::Accesses(CheckedKernel &kernel, PointerTracer &pointers, Shadows &shadows)
    : kernel_(kernel), pointers_(pointers), shadows_(shadows) {
    if (!kernel.checks.has(Checks::uninitialized))
        return;
    for (Instruction &at : instructions(kernel.function)) {
        if (auto *variable = dyn_cast<AllocaInst>(&at);
            variable && is_trackable(*variable, pointers)) {
            private_shadows_[variable] = cast<AllocaInst>(variable->clone());
            private_shadows_[variable]->insertBefore(variable);
        }
    }
}

bool Accesses::check(Instruction &at) {
    if (auto *load = dyn_cast<LoadInst>(&at); load && !at.isAtomic())
        check_load(*load);
    else if (load)
        check_atomic(at, load->getPointerOperand(), nullptr, load->getOrdering());
    else if (auto *store = dyn_cast<StoreInst>(&at); store && !at.isAtomic())
        check_store(*store);
    else if (store)
        check_atomic(at, store->getPointerOperand(), store->getOperand(0), store->getOrdering());
    else if (auto *change = dyn_cast<AtomicRMWInst>(&at))
        check_atomic(at, at.getOperand(0), change->getValOperand(), change->getOrdering());
    else if (auto *swap = dyn_cast<AtomicCmpXchgInst>(&at))
        check_atomic(at, at.getOperand(0), swap->getNewValOperand(), swap->getSuccessOrdering());
    else if (auto *bulk = dyn_cast<MemIntrinsic>(&at))
        check_bulk(*bulk);
    else
        return false;
    return true;
}

Accesses::Access Accesses::describe(Instruction &at, Value *pointer, Value *size, Site::Kind kind,
                                    MaybeAlign alignment, uint32_t ordering) {
    const bool writes = kind != Site::read && kind != Site::atomic_read;
    if (writes)
        pointers_.note_write(pointer);
    shadows_.require_defined(shadows_.of(pointer), at, Site::address);

    IRBuilder<> builder(&at);
    Value *offset = pointers_.offset_of(pointer);
    const auto field = [&](size_t which) { return pointers_.field_of(builder, pointer, which); };
    Value *limit = builder.CreateBinaryIntrinsic(
        Intrinsic::usub_sat,
        field(writes ? offsetof(CheckedObject, writable_size) : offsetof(CheckedObject, size)),
        builder.CreateSub(size, builder.getInt64(1)));
    // A misaligned access gets a limit of 0. That usually depends on the object alone.
    const uint64_t multiple = alignment.valueOrOne().value();
    Value *excess = builder.CreateAnd(
        builder.CreateAdd(field(offsetof(CheckedObject, start)), offset), multiple - 1);
    limit = builder.CreateSelect(builder.CreateIsNull(excess), limit, builder.getInt64(0));
    Value *is_valid =
        builder.CreateOr(builder.CreateICmpULT(offset, limit), builder.CreateIsNull(size));

    const auto *constant = dyn_cast<ConstantInt>(size);
    ConstantInt *site =
        kernel_.site(at, kind, constant ? static_cast<uint32_t>(constant->getZExtValue()) : 0,
                     static_cast<uint32_t>(multiple), ordering);
    Instruction *report = kernel_.checks.has(Checks::bounds)
                              ? call_hook(builder, Hook::bad_access,
                                          {site, pointers_.record_of(pointer), offset, size})
                              : nullptr;
    return {at, pointer, size, site, is_valid, report};
}

void Accesses::guard(const Access &access) {
    if (access.report)
        kernel_.guard(&access.at, access.is_valid, access.report);
}

Value *Accesses::has_flag(IRBuilder<> &builder, const Access &access, size_t field) {
    Value *flag = builder.CreateIsNotNull(pointers_.field_of(builder, access.pointer, field));
    return is_false(flag) ? flag : builder.CreateAnd(flag, access.is_valid);
}

void Accesses::watch(IRBuilder<> &builder, const Access &access, function_ref<Value *()> value) {
    if (!kernel_.checks.has(Checks::races))
        return;
    Value *is_watched = has_flag(builder, access, offsetof(CheckedObject, is_watched));
    if (is_false(is_watched))
        return;
    kernel_.guard(
        call_hook(builder, Hook::access,
                  {access.site, Query{Query::local_linear_id}.ask(builder),
                   pointers_.record_of(access.pointer), pointers_.offset_of(access.pointer),
                   access.pointer, access.size, value ? value() : builder.getInt64(0)}),
        is_watched);
}

Value *Accesses::spill(IRBuilder<> &builder, Value *value) {
    AllocaInst *&variable = spills_[value->getType()];
    if (!variable)
        variable = IRBuilder<>(&kernel_.function.front().front()).CreateAlloca(value->getType());
    builder.CreateStore(value, variable);
    return variable;
}

// The address of the access's part of CheckedObject::defined, or null if it has none.
Value *Accesses::defined_bits_of(IRBuilder<> &builder, const Access &access) {
    Value *offset = pointers_.offset_of(access.pointer);
    Constant *null = ConstantPointerNull::get(builder.getPtrTy());
    if (AllocaInst *own = private_shadows_.lookup(pointers_.root_of(access.pointer)))
        return builder.CreateSelect(access.is_valid, builder.CreatePtrAdd(own, offset), null);
    constexpr size_t field = offsetof(CheckedObject, defined);
    Value *start = builder.CreateIntToPtr(pointers_.field_of(builder, access.pointer, field),
                                          builder.getPtrTy());
    return start == null ? null
                         : builder.CreateSelect(has_flag(builder, access, field),
                                                builder.CreatePtrAdd(start, offset), null);
}

Value *Accesses::origin_of(IRBuilder<> &builder, const Access &access, uint64_t offset) {
    Value *index = pointers_.field_of(builder, access.pointer, offsetof(CheckedObject, index));
    Value *at = builder.CreateAdd(pointers_.offset_of(access.pointer), builder.getInt64(offset));
    return builder.CreateOr(
        {builder.CreateAnd(at, maskTrailingOnes<uint64_t>(Origin::offset_bits)),
         builder.CreateShl(index, Origin::offset_bits),
         builder.CreateShl(access.site, Origin::offset_bits + Origin::object_bits)});
}

Shadow Accesses::load_shadow(const Access &access, Type *type) {
    IRBuilder<> builder(&access.at);
    Value *address = defined_bits_of(builder, access);
    Type *bits = shadow_type_of(type);
    if (is_false(address) || !has_exact_shadow(access.at, type))
        return {Constant::getNullValue(bits), builder.getInt64(0)};
    Value *is_tracked = builder.CreateIsNotNull(address);
    LoadInst *defined = builder.CreateAlignedLoad(bits, address, Align(1));
    kernel_.guard(defined, is_tracked);
    return {
        builder.CreateSelect(is_tracked, builder.CreateNot(defined), Constant::getNullValue(bits)),
        origin_of(builder, access)};
}

// A value that has been reported counts as initialised from then on, so that it is reported once.
void Accesses::store_shadow(const Access &access, Value *value) {
    IRBuilder<> builder(&access.at);
    const Shadow shadow = shadows_.of(value);
    Value *bits = shadow.bits;
    if (Value *is_fault = has_flag(builder, access, offsetof(CheckedObject, is_shared));
        !is_false(is_fault) && !shadow.is_clean()) {
        // An optimiser copies a struct as integers, in which padding may lie beside a field.
        if (isa<LoadInst>(value) && value->getType()->isIntegerTy())
            is_fault = builder.CreateAnd(is_fault, builder.CreateIsNull(builder.CreateNot(bits)));
        shadows_.require_defined(shadow, access.at, Site::stored_value, is_fault);
        bits = builder.CreateSelect(is_fault, Constant::getNullValue(bits->getType()), bits);
    }
    Value *address = defined_bits_of(builder, access);
    if (is_false(address))
        return;
    Value *is_tracked = builder.CreateIsNotNull(address);
    if (has_exact_shadow(access.at, value->getType()))
        kernel_.guard(builder.CreateAlignedStore(builder.CreateNot(bits), address, Align(1)),
                      is_tracked);
    else
        kernel_.guard(builder.CreateMemSet(address, builder.getInt8(0xFF), access.size, {}),
                      is_tracked);
}

void Accesses::check_load(LoadInst &load) {
    IRBuilder<> builder(&load);
    Value *pointer = load.getPointerOperand();
    if (const Value *root = pointers_.root_of(pointer); root && is_marker(*root)) {
        const Access access{load, pointer, nullptr, builder.getInt64(Origin::max_sites)};
        if (!load.getType()->isAggregateType())
            shadows_.set(&load, {Constant::getAllOnesValue(shadow_type_of(load.getType())),
                                 origin_of(builder, access)});
        return kernel_.guard(&load, builder.getFalse());
    }
    const Access access =
        describe(load, pointer, size_of(load, load.getType()), Site::read, load.getAlign());
    watch(builder, access, nullptr);
    if (kernel_.checks.has(Checks::uninitialized))
        shadows_.set(&load, load_shadow(access, load.getType()));
    guard(access);
}

void Accesses::check_store(StoreInst &store) {
    IRBuilder<> builder(&store);
    Value *value = store.getValueOperand();
    const Access access = describe(store, store.getPointerOperand(),
                                   size_of(store, value->getType()), Site::write, store.getAlign());
    watch(builder, access, [&] { return spill(builder, value); });
    if (kernel_.checks.has(Checks::uninitialized))
        store_shadow(access, value);
    guard(access);
}

// `value` is null for a load.
void Accesses::check_atomic(Instruction &at, Value *pointer, Value *value, AtomicOrdering order) {
    Type *type = value ? value->getType() : at.getType();
    const Access access =
        describe(at, pointer, size_of(at, type), value ? Site::atomic_write : Site::atomic_read,
                 Align(at.getDataLayout().getTypeStoreSize(type)), ordering_of(order, at));
    if (kernel_.checks.has(Checks::uninitialized)) {
        const auto *change = dyn_cast<AtomicRMWInst>(&at);
        if (!value || (change && change->getOperation() == AtomicRMWInst::Xchg))
            shadows_.set(&at, load_shadow(access, type));
        else if (!isa<StoreInst>(at)) // what is stored depends on what was there
            shadows_.require_defined(load_shadow(access, type), at, Site::stored_value);
        if (value)
            store_shadow(access, value);
    }
    guard(access);
    IRBuilder<> after(at.getNextNode());
    watch(after, access, [&] {
        return isa<AtomicCmpXchgInst>(at) ? after.CreateExtractValue(&at, 1)
                                          : after.getInt1(value != nullptr);
    });
}

// Clang lists the fields of a struct that it copies. The rest is padding, which may be anything.
void Accesses::require_defined_fields(const Access &source, const Access &target) {
    const MDNode *fields = source.at.getMetadata(LLVMContext::MD_tbaa_struct);
    IRBuilder<> builder(&source.at);
    Value *is_shared = has_flag(builder, target, offsetof(CheckedObject, is_shared));
    Value *address = defined_bits_of(builder, source);
    if (!fields || is_false(is_shared) || is_false(address))
        return;
    Value *is_tracked = builder.CreateAnd(is_shared, builder.CreateIsNotNull(address));
    for (unsigned i = 0; i < fields->getNumOperands(); i += 3) {
        auto *offset = mdconst::extract<ConstantInt>(fields->getOperand(i));
        const uint64_t size =
            mdconst::extract<ConstantInt>(fields->getOperand(i + 1))->getZExtValue();
        if (size == 0 || size > sizeof(uint64_t))
            continue; // an array or a union need not be filled
        LoadInst *defined = builder.CreateAlignedLoad(
            builder.getIntNTy(8 * size), builder.CreatePtrAdd(address, offset), Align(1));
        kernel_.guard(defined, is_tracked);
        shadows_.require_defined(
            {builder.CreateIsNull(defined), origin_of(builder, source, offset->getZExtValue())},
            source.at, Site::stored_value, is_tracked);
    }
}

void Accesses::check_bulk(MemIntrinsic &bulk) {
    IRBuilder<> builder(&bulk);
    Value *size = builder.CreateZExt(bulk.getLength(), builder.getInt64Ty());
    Value *from = bulk.getArgOperand(1); // a pointer, or the byte of a fill
    const bool is_copy = isa<MemTransferInst>(bulk);
    const Value *root = is_copy ? pointers_.root_of(from) : nullptr;
    const bool is_mark = root && is_marker(*root);
    const Access target = describe(bulk, bulk.getRawDest(), size, is_copy ? Site::copy : Site::fill,
                                   bulk.getDestAlign());
    std::optional<const Access> source;
    Value *is_valid = target.is_valid;
    if (is_copy && !is_mark) {
        source.emplace(describe(bulk, from, size, Site::read, bulk.getParamAlign(1)));
        is_valid = builder.CreateAnd(is_valid, source->is_valid);
        watch(builder, *source, nullptr);
    }
    for (const Access *each : {source ? &*source : nullptr, &target})
        if (each && each->report)
            kernel_.guard(each->report, IRBuilder<>(each->report).CreateNot(each->is_valid));
    watch(builder, {bulk, target.pointer, size, target.site, is_valid},
          [&] { return is_copy ? from : spill(builder, from); });

    if (kernel_.checks.has(Checks::uninitialized)) {
        Value *to_bits = defined_bits_of(builder, target);
        Value *is_tracked = builder.CreateIsNotNull(to_bits);
        if (source) {
            require_defined_fields(*source, target);
            Value *from_bits = defined_bits_of(builder, *source);
            Value *has_bits = builder.CreateAnd(is_tracked, builder.CreateIsNotNull(from_bits));
            is_tracked = builder.CreateXor(is_tracked, has_bits);
            kernel_.guard(builder.CreateMemMove(to_bits, {}, from_bits, {}, size), has_bits);
        }
        kernel_.guard(builder.CreateMemSet(to_bits, builder.getInt8(is_mark ? 0 : 0xFF), size, {}),
                      is_tracked);
    }
    if (is_mark || target.report)
        kernel_.guard(&bulk, is_mark ? builder.getFalse() : is_valid);
}

} // namespace pinion::compiler::checks
