#include "compiler/host/group_function.h"

#include "compiler/address_spaces.h"
#include "compiler/calls.h"
#include "compiler/debug_variables.h"
#include "compiler/host/private_arrays.h"
#include "compiler/host/simd/polling.h"

#include <llvm/ADT/TypeSwitch.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/ReplaceConstant.h>

namespace pinion::compiler::host {

using namespace llvm;

namespace {

// Private variables beyond this many bytes go to the group's private memory, so that
// PINION_KERNEL_STACK_SIZE is ample.
constexpr uint64_t max_stack_variables = 1 << 20;

// A bound small enough that the optimiser knows a local ID fits an int, with room to spare.
constexpr uint64_t max_local_size = 1 << 16;

constexpr Align block_alignment = Align::Constant<PINION_KERNEL_ALIGNMENT>();

bool is_local_memory(const Value *pointer, const Signature &signature) {
    SmallVector<const Value *> objects;
    getUnderlyingObjects(pointer, objects, nullptr, 0);
    return all_of(objects, [&](const Value *object) {
        const auto *argument = dyn_cast<Argument>(object);
        return argument ? signature.parameters[argument->getArgNo()].kind == PINION_PARAMETER_LOCAL
                        : object->getType()->getPointerAddressSpace() == local_space;
    });
}

// No other thread can see a group's local memory.
void confine_local_atomics(Function &kernel, const Signature &signature) {
    for (Instruction &at : instructions(kernel))
        TypeSwitch<Instruction *>(&at).Case<AtomicRMWInst, AtomicCmpXchgInst>([&](auto *atomic) {
            if (is_local_memory(atomic->getPointerOperand(), signature))
                atomic->setSyncScopeID(SyncScope::SingleThread);
        });
}

// What the front end knew of aliasing holds within one work-item and between two barriers. Soon all
// work-items are one piece of code, in which local memory may change its type at a barrier.
void forget_aliasing(Function &kernel) {
    for (Instruction &at : instructions(kernel))
        at.setAAMetadata(AAMDNodes());
}

uint64_t padded_size_of(const AllocaInst &variable) {
    return alignTo(variable.getDataLayout().getTypeAllocSize(variable.getAllocatedType()),
                   variable.getAlign());
}

} // namespace

void bound_local_ids(Function &kernel) {
    MDBuilder metadata(kernel.getContext());
    for (Instruction &at : instructions(kernel))
        if (const std::optional<Query> query = Query::of(at);
            query && (query->what == Query::local_id || query->what == Query::local_linear_id))
            at.setMetadata(LLVMContext::MD_range,
                           metadata.createRange(APInt(64, 0), APInt(64, max_local_size)));
}

GroupFunction::GroupFunction(Function &kernel, const Signature &signature, Traversal traversal,
                             unsigned sub_group_size, unsigned max_lanes)
    : signature_(&signature), body_(&kernel.getEntryBlock()), traversal_(traversal),
      sub_group_size_(sub_group_size), may_wait_(simd::may_wait_for_another(kernel)) {
    confine_local_atomics(kernel, signature);
    forget_aliasing(kernel);
    LLVMContext &context = kernel.getContext();
    Type *pointer = PointerType::get(context, 0);
    function_ =
        Function::Create(FunctionType::get(Type::getVoidTy(context), {pointer, pointer}, false),
                         GlobalValue::InternalLinkage, "", kernel.getParent());
    function_->takeName(&kernel);
    function_->setSubprogram(kernel.getSubprogram());
    BranchInst::Create(body_, BasicBlock::Create(context, "prologue", function_));
    function_->splice(function_->end(), &kernel);

    read_local_size();
    for (auto [argument, parameter] : zip(kernel.args(), signature.parameters))
        argument.replaceAllUsesWith(read_argument(argument, parameter));
    kernel.eraseFromParent();

    const bool may_suspend = may_wait_ || any_of(instructions(*function_), is_barrier);
    answer_queries();
    describe_debug_variables(*function_);
    place_local_variables();
    place_private_variables(may_suspend, max_lanes);
    if (may_suspend || any_of(instructions(*function_), is_lane_operation) ||
        local_memory_size_ != 0 || signature.required_local_size[0] != 0)
        ignores_groups_ = false;
}

Value *GroupFunction::load_field(Type *type, size_t offset) const {
    IRBuilder<> builder = in_prologue();
    return builder.CreateLoad(type, builder.CreateConstInBoundsGEP1_64(
                                        builder.getInt8Ty(), function_->getArg(1), offset));
}

Value *GroupFunction::load_size(size_t array_offset, unsigned dimension) const {
    return load_field(Type::getInt64Ty(function_->getContext()),
                      array_offset + dimension * sizeof(size_t));
}

void GroupFunction::read_local_size() {
    MDNode *range =
        MDBuilder(function_->getContext()).createRange(APInt(64, 1), APInt(64, max_local_size + 1));
    for (unsigned d = 0; d < 3; ++d) {
        if (const uint64_t required = signature_->required_local_size[d]) {
            local_size_[d] = in_prologue().getInt64(required);
        } else {
            local_size_[d] = load_size(offsetof(pinion_work_group, local_size), d);
            cast<LoadInst>(local_size_[d])->setMetadata(LLVMContext::MD_range, range);
        }
    }
}

Value *GroupFunction::read_argument(Argument &argument, const Parameter &parameter) {
    IRBuilder<> builder = in_prologue();
    Value *address = builder.CreateLoad(
        builder.getPtrTy(),
        builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), function_->getArg(0),
                                           argument.getArgNo() * sizeof(pinion_argument)));
    // Arguments are copied, since the optimiser can tell that nothing writes to a copy, and keeps
    // it in registers.
    const auto copy = [&](IRBuilder<> &at, Value *source, uint64_t size) {
        AllocaInst *variable = at.CreateAlloca(ArrayType::get(at.getInt8Ty(), size));
        variable->setAlignment(std::max(std::min(Align(PowerOf2Ceil(size)), block_alignment),
                                        argument.getParamAlign().valueOrOne()));
        at.CreateMemCpy(variable, {}, source, {}, size);
        return variable;
    };
    switch (parameter.kind) {
    case PINION_PARAMETER_IMAGE: return copy(builder, address, sizeof(pinion_image));
    case PINION_PARAMETER_SAMPLER: return copy(builder, address, sizeof(pinion_sampler));
    case PINION_PARAMETER_LOCAL: ignores_groups_ = false; return address;
    case PINION_PARAMETER_VALUE:
        if (!argument.hasByValAttr())
            return builder.CreateAlignedLoad(argument.getType(), address, Align(1));
        // A struct that the kernel changes is copied again for each work-item.
        if (!argument.onlyReadsMemory())
            builder.SetInsertPoint(body_->begin());
        return copy(builder, address, parameter.size);
    default: return address;
    }
}

void GroupFunction::answer_queries() {
    for (Instruction &call : make_early_inc_range(instructions(*function_))) {
        const std::optional<Query> query = Query::of(call);
        if (!query)
            continue;
        const unsigned d = query->dimension;
        IRBuilder<> builder(&call);
        if (query->shows_groups())
            ignores_groups_ = false;
        switch (query->what) {
        case Query::local_size: replace(call, local_size_[d]); break;
        case Query::global_size:
            replace(call, load_size(offsetof(pinion_work_group, global_size), d));
            break;
        case Query::global_offset:
            replace(call, load_size(offsetof(pinion_work_group, global_offset), d));
            break;
        case Query::group_id:
            replace(call, load_size(offsetof(pinion_work_group, group_id), d));
            break;
        case Query::num_groups:
            replace(call, load_size(offsetof(pinion_work_group, group_count), d));
            break;
        case Query::global_id:
            replace(call,
                    builder.CreateNUWAdd(load_size(offsetof(pinion_work_group, first_item), d),
                                         Query{Query::local_id, d}.ask(builder)));
            break;
        case Query::work_dim:
            replace(call, builder.CreateZExt(load_field(builder.getInt32Ty(),
                                                        offsetof(pinion_work_group, dimensions)),
                                             call.getType()));
            break;
        default: break; // the loops over work-items will answer
        }
    }
}

void GroupFunction::place_local_variables() {
    const auto is_here = [&](Use &use) {
        const auto *user = dyn_cast<Instruction>(use.getUser());
        return user && user->getFunction() == function_;
    };
    for (GlobalVariable &variable : function_->getParent()->globals()) {
        if (variable.getAddressSpace() != local_space)
            continue;
        convertUsersOfConstantsToInstructions({&variable}, function_);
        if (none_of(variable.uses(), is_here))
            continue;
        IRBuilder<> builder = in_prologue();
        Value *address = reserve(offsetof(pinion_work_group, local_memory), local_memory_size_,
                                 builder.getInt64(1), variable.getValueType(),
                                 function_->getDataLayout().getPreferredAlign(&variable));
        variable.replaceUsesWithIf(builder.CreateAddrSpaceCast(address, variable.getType()),
                                   is_here);
    }
}

void GroupFunction::place_private_variables(bool may_suspend, unsigned max_lanes) {
    SmallVector<AllocaInst *> variables;
    uint64_t total_size = 0;
    for (Instruction &instruction : make_early_inc_range(instructions(*function_))) {
        if (instruction.isLifetimeStartOrEnd()) {
            instruction.eraseFromParent();
        } else if (isa<AllocaInst>(instruction) && instruction.getParent() != &prologue()) {
            variables.push_back(cast<AllocaInst>(&instruction));
            total_size += padded_size_of(*variables.back());
        }
    }
    // If none may be suspended, only the work-items that run at once need copies of their own.
    const bool fits_stack = !may_suspend && total_size * max_lanes <= max_stack_variables;
    for (AllocaInst *variable : variables) {
        IRBuilder<> builder = in_prologue();
        const uint64_t size = padded_size_of(*variable);
        if (!fits_stack) {
            Value *memory =
                add_private_array(ArrayType::get(builder.getInt8Ty(), size), variable->getAlign());
            place_copies(*variable, size, memory, item_count(),
                         [&](IRBuilder<> &at) { return item_index(at); });
            continue;
        }
        has_own_variables_ = false;
        AllocaInst *copies =
            builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), size * max_lanes));
        copies->setAlignment(std::max(variable->getAlign(), Align(64)));
        place_copies(*variable, size, copies, builder.getInt64(max_lanes),
                     [](IRBuilder<> &at) { return Query{Query::vector_lane}.ask(at); });
    }
}

Value *GroupFunction::item_count() const {
    IRBuilder<> builder = in_prologue();
    return builder.CreateNUWMul(builder.CreateNUWMul(local_size_[0], local_size_[1]),
                                local_size_[2]);
}

Value *GroupFunction::add_private_array(Type *type, Align alignment) {
    return reserve(offsetof(pinion_work_group, private_memory), private_memory_size_, item_count(),
                   type, alignment);
}

// Room for `count` of a type, in the block that a field of the group points to. `used` counts the
// bytes for one. An alignment beyond the block's own is made up at run time, out of spare bytes.
Value *GroupFunction::reserve(size_t field, uint64_t &used, Value *count, Type *type,
                              Align alignment) {
    const Align given = std::min(alignment, block_alignment);
    const uint64_t offset = alignTo(used, given);
    const uint64_t spare = alignment.value() - given.value();
    used = offset + function_->getDataLayout().getTypeAllocSize(type) + spare;

    IRBuilder<> builder = in_prologue();
    Value *start =
        builder.CreateInBoundsPtrAdd(load_field(builder.getPtrTy(), field),
                                     builder.CreateNUWMul(count, builder.getInt64(offset)));
    if (spare == 0)
        return start;
    Value *shortfall = builder.CreateNeg(builder.CreatePtrToInt(start, builder.getInt64Ty()));
    return builder.CreateInBoundsPtrAdd(start, builder.CreateAnd(shortfall, alignment.value() - 1));
}

Value *GroupFunction::item_index(IRBuilder<> &builder) const {
    return Query{Query::item_index}.ask(builder);
}

} // namespace pinion::compiler::host
