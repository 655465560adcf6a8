#include "compiler/host/simd/vector_builder.h"

#include "compiler/host/simd/transpose.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>

#include <bit>

namespace pinion::compiler::simd {

using namespace llvm;

namespace {

SmallVector<Type *, 4> members_of(Type *type) {
    if (const auto *vector = dyn_cast<FixedVectorType>(type))
        return SmallVector<Type *, 4>(vector->getNumElements(), vector->getElementType());
    if (type->isArrayTy())
        return SmallVector<Type *, 4>(type->getArrayNumElements(), type->getArrayElementType());
    return SmallVector<Type *, 4>(type->subtypes());
}

bool is_scalar(const Type *type) {
    return !type->isVectorTy() && !type->isAggregateType();
}

// Builds a value of `type`, and takes the scalars that it uses off the front of `scalars`.
Value *assemble(IRBuilder<> &builder, Type *type, ArrayRef<Value *> &scalars) {
    if (is_scalar(type))
        return std::exchange(scalars, scalars.drop_front()).front();
    Value *whole = PoisonValue::get(type);
    for (const auto [i, member] : enumerate(members_of(type))) {
        Value *value = assemble(builder, member, scalars);
        whole = type->isVectorTy() ? builder.CreateInsertElement(whole, value, i)
                                   : builder.CreateInsertValue(whole, value, i);
    }
    return whole;
}

} // namespace

unsigned element_count(const Type *type) {
    return type->isVectorTy() ? cast<FixedVectorType>(type)->getNumElements() : 1;
}

SmallVector<Type *, 4> scalars_in(Type *type) {
    if (is_scalar(type))
        return SmallVector<Type *, 4>(type->isVoidTy() ? 0 : 1, type);
    SmallVector<Type *, 4> scalars;
    for (Type *member : members_of(type))
        append_range(scalars, scalars_in(member));
    return scalars;
}

VectorBuilder::VectorBuilder(const StrideAnalysis &strides, BasicBlock &start,
                             bool has_mask_registers)
    : IRBuilder<>(&start), strides_(strides),
      mask_type_(wide(has_mask_registers ? getInt1Ty() : getInt32Ty())) {}

VectorType *VectorBuilder::wide(Type *type) const {
    return FixedVectorType::get(type->getScalarType(), element_count(type) * width());
}

BasicBlock *VectorBuilder::add_block(const char *name) {
    return BasicBlock::Create(getContext(), name, GetInsertBlock()->getParent());
}

AllocaInst *VectorBuilder::add_variable(Type *type) {
    return IRBuilder<>(&GetInsertBlock()->getParent()->front().front()).CreateAlloca(type);
}

// AVX-512 does better without, since it can shuffle two whole registers at once.
bool VectorBuilder::prefers_quads(Type *type) const {
    return fits_quads(*this, type) && !has_mask_registers();
}

Value *VectorBuilder::first(Value *original) {
    const auto found = values_.find(original);
    return found == values_.end() ? original : found->second.first;
}

Value *VectorBuilder::holds(Value *original) {
    return strides_.of(original).is_speculative ? values_.at(original).holds : getTrue();
}

// A value with an exact stride becomes a vector only where it is used, so that it takes no vector
// register until then.
Parts VectorBuilder::parts(Value *original) {
    const Variation variation = strides_.of(original);
    if (!variation.is_exact()) {
        const Parts &own = values_.at(original).parts;
        const unsigned count = element_count(original->getType());
        if (own.size() != 1)
            return own;
        return prefers_quads(original->getType())
                   ? parts_of_quads(*this, unpack(*this, own.front()))
                   : deinterleave(*this, own.front(), count, count);
    }
    Value *start = first(original);
    if (variation.is_uniform())
        return splat(start);
    if (start->getType()->isPointerTy())
        return {CreatePtrAdd(start, steps(getInt64Ty(), *variation.stride))};
    return {
        CreateAdd(CreateVectorSplat(width(), start), steps(start->getType(), *variation.stride))};
}

Value *VectorBuilder::packed(Value *original, unsigned count) {
    if (!original->getType()->isVectorTy())
        return spread(vector(original), count);
    if (strides_.of(original).is_uniform())
        return repeat(first(original));
    const Parts &own = values_.at(original).parts;
    return own.size() != 1 && prefers_quads(original->getType())
               ? concatenateVectors(*this, quads_of_parts(*this, own))
               : interleave(*this, own);
}

Value *VectorBuilder::in_lane(Value *original, Value *lane) {
    const Variation variation = strides_.of(original);
    if (variation.is_uniform())
        return first(original);
    if (variation.is_exact()) {
        Value *start = first(original);
        Value *offset = CreateMul(CreateZExt(lane, getInt64Ty()), getInt64(*variation.stride));
        return start->getType()->isPointerTy()
                   ? CreatePtrAdd(start, offset)
                   : CreateAdd(start, CreateSExtOrTrunc(offset, start->getType()));
    }
    Parts scalars = parts(original);
    for (Value *&part : scalars)
        part = CreateExtractElement(part, lane);
    ArrayRef<Value *> rest = scalars;
    return assemble(*this, original->getType(), rest);
}

Instruction *VectorBuilder::copy(Instruction &original, function_ref<Value *(Value *)> operand) {
    Instruction *clone = original.clone();
    for (Use &use : clone->operands())
        use.set(operand(use.get()));
    return Insert(clone);
}

Parts VectorBuilder::split(Value *value) {
    Type *type = value->getType();
    if (is_scalar(type))
        return Parts(type->isVoidTy() ? 0 : 1, value);
    Parts scalars;
    for (const unsigned i : seq<unsigned>(members_of(type).size()))
        append_range(scalars, split(type->isVectorTy() ? CreateExtractElement(value, i)
                                                       : CreateExtractValue(value, i)));
    return scalars;
}

Parts VectorBuilder::splat(Value *value) {
    Parts all = split(value);
    for (Value *&part : all)
        part = CreateVectorSplat(width(), part);
    return all;
}

Value *VectorBuilder::repeat(Value *value) {
    const unsigned count = element_count(value->getType());
    if (Value *scalar = getSplatValue(value))
        return CreateVectorSplat(count * width(), scalar);
    SmallVector<int, 64> order;
    for (const unsigned i : seq(count * width()))
        order.push_back(static_cast<int>(i % count));
    return CreateShuffleVector(value, order);
}

Value *VectorBuilder::spread(Value *scalars, unsigned count) {
    return count == 1 ? scalars
                      : CreateShuffleVector(scalars, createReplicatedMask(count, width()));
}

Constant *VectorBuilder::steps(Type *scalar, int64_t step) {
    SmallVector<Constant *, 16> values;
    for (const uint64_t lane : seq(width()))
        values.push_back(ConstantInt::get(scalar, lane * step, true));
    return ConstantVector::get(values);
}

// The mask is frozen because inactive lanes may hold poison. That also keeps LLVM from packing the
// mask between blocks.
Value *VectorBuilder::to_mask(Value *flags) {
    return CreateFreeze(CreateSExt(flags, mask_type_));
}

Value *VectorBuilder::flags_of(Value *mask) {
    if (!mask)
        return Constant::getAllOnesValue(wide(getInt1Ty()));
    return mask_type_->isIntOrIntVectorTy(1) ? mask : CreateIsNeg(mask);
}

Value *VectorBuilder::bits_of(Value *mask) {
    return mask ? CreateBitCast(flags_of(mask), getIntNTy(width()))
                : Constant::getAllOnesValue(getIntNTy(width()));
}

Value *VectorBuilder::is_full() {
    return CreateICmpEQ(bits_of(mask_), bits_of(nullptr));
}

Value *VectorBuilder::blend(Value *active, Value *inactive) {
    return mask_ ? CreateSelect(flags_of(mask_), active, CreateVectorSplat(width(), inactive))
                 : active;
}

Parts VectorBuilder::branch_on_likely(Value *condition, function_ref<Parts()> usual,
                                      function_ref<Parts()> otherwise) {
    return branch_on(condition, usual, otherwise,
                     MDBuilder(getContext()).createBranchWeights(30, 1));
}

Parts VectorBuilder::branch_on(Value *condition, function_ref<Parts()> usual,
                               function_ref<Parts()> otherwise, MDNode *weights) {
    if (const auto *known = dyn_cast<ConstantInt>(condition))
        return known->isOne() ? usual() : otherwise();
    std::array<BasicBlock *, 2> ends{add_block("usual"), add_block("otherwise")};
    BasicBlock *join = add_block("join");
    CreateCondBr(condition, ends[0], ends[1], weights);
    std::array<Parts, 2> results;
    for (const size_t side : {0, 1}) {
        SetInsertPoint(ends[side]);
        results[side] = side == 0 ? usual() : otherwise();
        ends[side] = CreateBr(join)->getParent();
    }
    SetInsertPoint(join);
    for (auto [result, other] : zip(results[0], results[1])) {
        PHINode *phi = CreatePHI(result->getType(), 2);
        phi->addIncoming(std::exchange(result, phi), ends[0]);
        phi->addIncoming(other, ends[1]);
    }
    return results[0];
}

Parts VectorBuilder::scalarize(Instruction &original) {
    // Results gather on the stack, where an integer of an odd width is rounded up, since a vector
    // of those is packed more tightly than an array.
    const SmallVector<Type *, 4> types = scalars_in(original.getType());
    const auto stored = [&](Type *type) {
        return type->isIntegerTy()
                   ? getIntNTy(std::max(8U, std::bit_ceil(type->getIntegerBitWidth())))
                   : type;
    };
    SmallVector<AllocaInst *, 4> results;
    for (Type *type : types)
        results.push_back(add_variable(wide(stored(type))));

    Value *all = CreateZExt(bits_of(mask_), getInt64Ty());
    BasicBlock *before = GetInsertBlock();
    BasicBlock *loop = add_block("each_lane");
    CreateBr(loop);
    SetInsertPoint(loop);
    PHINode *left = CreatePHI(getInt64Ty(), 2);
    Value *lane = CreateBinaryIntrinsic(Intrinsic::cttz, left, getTrue());
    Value *value = copy(original, [&](Value *operand) { return in_lane(operand, lane); });
    for (const auto [scalar, result] : zip(split(value), results)) {
        Type *type = stored(scalar->getType());
        CreateStore(CreateZExtOrBitCast(scalar, type), CreateGEP(type, result, lane));
    }
    Value *rest = CreateAnd(left, CreateSub(left, getInt64(1)));
    left->addIncoming(all, before);
    left->addIncoming(rest, loop);
    SetInsertPoint(
        CreateCondBr(CreateIsNull(rest), add_block("lanes_done"), loop)->getSuccessor(0));

    Parts parts;
    for (const auto [type, result] : zip(types, results))
        parts.push_back(
            CreateTruncOrBitCast(CreateLoad(result->getAllocatedType(), result), wide(type)));
    return parts;
}

Parts VectorBuilder::from_lanes(ArrayRef<Value *> values) {
    Parts parts;
    for (Type *type : scalars_in(values.front()->getType()))
        parts.push_back(PoisonValue::get(wide(type)));
    for (const auto [lane, value] : enumerate(values))
        for (auto [part, scalar] : zip(parts, split(value)))
            part = CreateInsertElement(part, scalar, lane);
    return parts;
}

} // namespace pinion::compiler::simd
