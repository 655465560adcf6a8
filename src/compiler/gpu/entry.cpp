#include "compiler/gpu/entry.h"

#include "compiler/address_spaces.h"
#include "compiler/calls.h"
#include "support/text.h"

#include <pinion/gpu_kernel.h>

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/IR/ReplaceConstant.h>

namespace pinion::compiler::gpu {
namespace {

using namespace llvm;

class EntryMaker {
public:
    EntryMaker(Function &kernel, const Signature &signature, GpuTarget &target)
        : module_(*kernel.getParent()), kernel_(kernel), signature_(signature), target_(target),
          prologue_(kernel.getContext()) {
        properties_.ignores_groups = signature.required_local_size[0] == 0;
    }

    EntryProperties make() {
        if (const unsigned size = signature_.required_sub_group_size;
            size != 0 && size != target_.sub_group_size())
            fail_at(kernel_.front().front(),
                    format("kernel '{}' requires sub-groups of {}, but this target has {}",
                           signature_.name, size, target_.sub_group_size()));
        declare();
        prologue_.SetInsertPoint(BasicBlock::Create(module_.getContext(), "prologue", entry_));
        BasicBlock *body = &kernel_.getEntryBlock();
        entry_->splice(entry_->end(), &kernel_);
        // Private variables must stay in the first block, to be made once and kept in registers.
        for (Instruction &instruction : make_early_inc_range(*body))
            if (isa<AllocaInst>(instruction))
                instruction.moveBefore(entry_->front(), entry_->front().end());
        place_local_variables();
        for (Argument &argument : kernel_.args())
            argument.replaceAllUsesWith(receive(argument));
        answer_queries();
        enter(body);
        if (target_.may_miss_surface_writes(*entry_))
            for (const auto [index, parameter] : enumerate(signature_.parameters))
                if (parameter.is_read_write)
                    properties_.linear_images.push_back(index);
        entry_->takeName(&kernel_);
        entry_->setSubprogram(kernel_.getSubprogram());
        kernel_.eraseFromParent();
        target_.mark_entry(*entry_, signature_);
        return properties_;
    }

private:
    void declare() {
        LLVMContext &context = module_.getContext();
        SmallVector<Type *> types;
        SmallVector<AttributeSet> attributes;
        const auto add = [&](Type *type, AttributeSet set = {}) {
            types.push_back(type);
            attributes.push_back(set);
        };
        const auto add_struct = [&](size_t size, Align alignment) {
            const auto [space, passing] = target_.struct_passing();
            AttrBuilder set(context);
            set.addTypeAttr(passing, bytes(size)).addAlignmentAttr(alignment);
            add(PointerType::get(context, space), AttributeSet::get(context, set));
        };
        for (const auto [argument, parameter] : zip(kernel_.args(), signature_.parameters)) {
            if (const size_t size = struct_size(argument))
                add_struct(size, argument.getParamAlign().value_or(Align(8)));
            // As a vector, LLVM 19 would misread a uchar2 on NVIDIA (llvm#128853).
            else if (argument.getType()->isVectorTy())
                add_struct(parameter.size, Align(parameter.size));
            else if (parameter.kind == PINION_PARAMETER_VALUE)
                add(argument.getType());
            else if (parameter.kind == PINION_PARAMETER_LOCAL)
                add(Type::getInt32Ty(context));
            else
                add(PointerType::get(context, global_space),
                    kernel_.getAttributes().getParamAttrs(argument.getArgNo()));
        }
        add_struct(sizeof(pinion_gpu_grid), Align(alignof(pinion_gpu_grid)));
        entry_ = Function::Create(FunctionType::get(Type::getVoidTy(context), types, false),
                                  GlobalValue::ExternalLinkage, "", module_);
        entry_->setAttributes(AttributeList::get(context, {}, {}, attributes));
        // Nothing changes constant memory while a kernel runs.
        for (const auto [argument, parameter] : zip(entry_->args(), signature_.parameters))
            if (parameter.kind == PINION_PARAMETER_CONSTANT)
                argument.addAttr(Attribute::NoAlias);
        entry_->setDoesNotThrow();
        entry_->setConvergent();
    }

    const Parameter &parameter_of(const Argument &argument) const {
        return signature_.parameters[argument.getArgNo()];
    }

    // 0 for an argument that is not passed as a struct.
    size_t struct_size(const Argument &argument) const {
        const Parameter &parameter = parameter_of(argument);
        return parameter.kind == PINION_PARAMETER_IMAGE     ? sizeof(pinion_gpu_image)
               : parameter.kind == PINION_PARAMETER_SAMPLER ? sizeof(pinion_sampler)
               : argument.hasByValAttr()                    ? parameter.size
                                                            : 0;
    }

    Type *bytes(size_t size) { return ArrayType::get(prologue_.getInt8Ty(), size); }

    Value *receive(const Argument &argument) {
        const Parameter &parameter = parameter_of(argument);
        Argument *received = entry_->getArg(argument.getArgNo());
        if (parameter.kind == PINION_PARAMETER_LOCAL) {
            properties_.ignores_groups = false;
            const bool is_first =
                !std::exchange(has_local_block_, true) && properties_.dynamic_local_size == 0;
            return flat(
                dynamic_local(is_first ? prologue_.getInt32(0) : static_cast<Value *>(received)));
        }
        if (argument.getType()->isVectorTy())
            return prologue_.CreateAlignedLoad(argument.getType(), received,
                                               received->getParamAlign());
        const size_t size = struct_size(argument);
        if (size == 0)
            return parameter.kind == PINION_PARAMETER_VALUE ? received : flat(received);

        if (argument.hasByValAttr() && argument.onlyReadsMemory())
            return flat(received);

        // builtins/surface.h expects an image to be followed by the dimensions of its surface, and
        // by its descriptor.
        constexpr size_t descriptor_offset = 4, extra_size = 40;
        const bool is_image = parameter.kind == PINION_PARAMETER_IMAGE;
        AllocaInst *copy =
            prologue_.CreateAlloca(bytes(size + (is_image ? extra_size : 0)), 0, nullptr);
        copy->setAlignment(*received->getParamAlign());
        prologue_.CreateMemCpy(copy, copy->getAlign(), received, copy->getAlign(), size);
        if (!is_image)
            return copy;
        const auto append = [&](Value *value, size_t offset) {
            prologue_.CreateAlignedStore(
                value, prologue_.CreateInBoundsPtrAdd(copy, prologue_.getInt64(size + offset)),
                Align(4));
        };
        const ImageType type = parameter.image_type;
        append(prologue_.getInt32(type.flags == 0 ? type.dimensions : 0), 0);
        if (Value *descriptor = target_.surface_descriptor(prologue_, received))
            append(descriptor, descriptor_offset);
        return copy;
    }

    Value *flat(Value *pointer) {
        return prologue_.CreateAddrSpaceCast(pointer, prologue_.getPtrTy());
    }

    Value *dynamic_local(Value *offset) {
        constexpr StringLiteral name = "__pinion_dynamic_local";
        Constant *start = module_.getOrInsertGlobal(name, bytes(0), [&] {
            auto *variable =
                new GlobalVariable(module_, bytes(0), false, GlobalValue::ExternalLinkage, nullptr,
                                   name, nullptr, GlobalValue::NotThreadLocal, local_space);
            variable->setAlignment(Align(PINION_KERNEL_ALIGNMENT));
            return variable;
        });
        return prologue_.CreatePtrAdd(start, offset);
    }

    void place_local_variables() {
        const auto is_here = [&](const Use &use) {
            const auto *user = dyn_cast<Instruction>(use.getUser());
            return user && user->getFunction() == entry_;
        };
        SmallVector<std::pair<GlobalVariable *, uint64_t>> offsets;
        uint64_t size = 0;
        for (GlobalVariable &variable : module_.globals()) {
            if (variable.getAddressSpace() != local_space || variable.isDeclaration())
                continue;
            convertUsersOfConstantsToInstructions({&variable}, entry_);
            if (none_of(variable.uses(), is_here))
                continue;
            const DataLayout &layout = module_.getDataLayout();
            offsets.emplace_back(&variable, alignTo(size, layout.getPreferredAlign(&variable)));
            size = offsets.back().second + layout.getTypeAllocSize(variable.getValueType());
            properties_.ignores_groups = false;
        }
        if (size <= target_.max_static_local_size())
            return;
        for (const auto &[variable, offset] : offsets)
            variable->replaceUsesWithIf(dynamic_local(prologue_.getInt64(offset)), is_here);
        properties_.dynamic_local_size = size;
    }

    Value *grid_field(IRBuilder<> &builder, size_t offset, size_t size, unsigned dimension,
                      MDNode *range = nullptr) {
        Value *address = builder.CreateInBoundsPtrAdd(entry_->getArg(entry_->arg_size() - 1),
                                                      builder.getInt64(offset + dimension * size));
        LoadInst *field = builder.CreateLoad(builder.getIntNTy(8 * size), address);
        field->setMetadata(LLVMContext::MD_range, range);
        return widen(builder, field);
    }

    static Value *widen(IRBuilder<> &builder, Value *value) {
        return builder.CreateZExt(value, builder.getInt64Ty());
    }

    // Answers a query in the narrowest type that can count a dimension's threads.
    Value *count(IRBuilder<> &builder, Query query) {
        return builder.CreateTrunc(answer(builder, query),
                                   builder.getIntNTy(target_.grid_bits(query.dimension)));
    }

    // The global ID, less the offset.
    Value *place_in_grid(IRBuilder<> &builder, unsigned d) {
        Value *first = builder.CreateNUWMul(count(builder, {Query::group_id, d}),
                                            count(builder, {Query::local_size, d}));
        return builder.CreateNUWAdd(first, count(builder, {Query::local_id, d}));
    }

    Value *linear_id(IRBuilder<> &builder) {
        Value *id = answer(builder, {Query::local_id, 2});
        for (const unsigned d : {1U, 0U}) {
            Value *row = builder.CreateNUWMul(id, answer(builder, {Query::local_size, d}));
            id = builder.CreateNUWAdd(row, answer(builder, {Query::local_id, d}));
        }
        return id;
    }

    Value *answer(IRBuilder<> &builder, Query query) {
        using Grid = pinion_gpu_grid;
        const unsigned d = query.dimension;
        switch (query.what) {
        case Query::local_id: return widen(builder, target_.local_id(builder, d));
        case Query::group_id: return widen(builder, target_.group_id(builder, d));
        case Query::global_offset: return grid_field(builder, offsetof(Grid, global_offset), 8, d);
        case Query::global_size: return grid_field(builder, offsetof(Grid, global_size), 8, d);
        case Query::num_groups: return grid_field(builder, offsetof(Grid, group_count), 4, d);
        case Query::work_dim: return grid_field(builder, offsetof(Grid, dimensions), 4, 0);
        case Query::local_size:
            if (const uint64_t required = signature_.required_local_size.at(d))
                return builder.getInt64(required);
            return grid_field(builder, offsetof(Grid, local_size), 4, d,
                              MDBuilder(builder.getContext())
                                  .createRange(APInt(32, 1), APInt(32, max_group_size + 1)));
        case Query::sub_group_size: return builder.getInt64(target_.sub_group_size());
        case Query::sub_group_id:
            return builder.CreateUDiv(linear_id(builder), answer(builder, {Query::sub_group_size}));
        case Query::sub_group_lane:
        case Query::vector_lane: return widen(builder, target_.lane(builder));
        case Query::item_index:
        case Query::local_linear_id: return linear_id(builder);
        case Query::global_id: break;
        }
        Value *place = widen(builder, place_in_grid(builder, d));
        return builder.CreateAdd(place, answer(builder, {Query::global_offset, d}));
    }

    // A global ID that a kernel keeps in an int is worked out in 32 bits. LLVM would cut down the
    // wide one instead, and then miss the instructions that scale and add a narrow index.
    void answer_narrowly(Instruction &call, unsigned d) {
        using namespace PatternMatch;
        IRBuilder<> builder(&call);
        Value *place = builder.CreateTrunc(place_in_grid(builder, d), builder.getInt32Ty());
        Value *offset =
            builder.CreateTrunc(answer(builder, {Query::global_offset, d}), builder.getInt32Ty());
        call.replaceUsesWithIf(
            widen(builder, builder.CreateAdd(place, offset)), [&](const Use &use) {
                User *user = use.getUser();
                return (isa<TruncInst>(user) && user->getType()->getScalarSizeInBits() <= 32) ||
                       match(user, m_Shl(m_Value(), m_SpecificInt(32))) ||
                       match(user, m_And(m_Value(), m_SpecificInt(UINT32_MAX)));
            });
    }

    void answer_queries() {
        for (Instruction &call : make_early_inc_range(instructions(*entry_))) {
            IRBuilder<> builder(&call);
            if (const std::optional<Query> query = Query::of(call)) {
                properties_.ignores_groups &= !query->shows_groups();
                properties_.dimensions = std::max(properties_.dimensions, query->dimension + 1);
                if (query->what == Query::global_id)
                    answer_narrowly(call, query->dimension);
                replace(call, answer(builder, *query));
            } else if (is_barrier(call)) {
                properties_.ignores_groups = false;
                target_.barrier(builder);
                call.eraseFromParent();
            } else if (is_lane_operation(call)) {
                properties_.ignores_groups = false;
                if (Value *result = target_.lane_operation(builder, cast<CallInst>(call)))
                    call.replaceAllUsesWith(result);
                call.eraseFromParent();
            }
        }
    }

    // If the kernel ignores groups, the plugin may round its grid up to whole work-groups. The
    // extra threads return here.
    void enter(BasicBlock *body) {
        Value *is_inside = prologue_.getTrue();
        for (unsigned d = 0; d < properties_.dimensions && properties_.ignores_groups; ++d) {
            Value *size = count(prologue_, {Query::global_size, d});
            is_inside = prologue_.CreateAnd(
                is_inside, prologue_.CreateICmpULT(place_in_grid(prologue_, d), size));
        }
        BasicBlock *outside = BasicBlock::Create(module_.getContext(), "outside", entry_);
        prologue_.CreateCondBr(is_inside, body, outside);
        IRBuilder<>(outside).CreateRetVoid();
    }

    Module &module_;
    Function &kernel_;
    const Signature &signature_;
    GpuTarget &target_;
    Function *entry_ = nullptr;
    IRBuilder<> prologue_;
    EntryProperties properties_;
    bool has_local_block_ = false;
};

} // namespace

EntryProperties make_entry(Module &module, const Signature &signature, GpuTarget &target) {
    return EntryMaker(*module.getFunction(signature.name), signature, target).make();
}

} // namespace pinion::compiler::gpu
