#include "compiler/host/simd/contiguity.h"

#include "compiler/host/simd/address_terms.h"

#include <llvm/IR/IntrinsicInst.h>

namespace pinion::compiler::simd {

using namespace llvm;

namespace {

int64_t size_of(Instruction &access) {
    return static_cast<int64_t>(
        access.getDataLayout().getTypeAllocSize(getLoadStoreType(&access)).getFixedValue());
}

// The one index that differs between lanes, if it counts elements of that size. It is given as it
// is before any extension.
Value *varying_index(Value *address, int64_t size, const StrideAnalysis &strides) {
    auto *sum = dyn_cast<GetElementPtrInst>(address);
    std::optional<AddressTerms> terms = sum ? terms_of(*sum) : std::nullopt;
    if (!terms)
        return nullptr;
    auto &scales = terms->scales;
    scales.remove_if([&](const auto &term) { return strides.of(term.first).is_uniform(); });
    if (scales.empty())
        return varying_index(sum->getPointerOperand(), size, strides);
    const auto &[index, scale] = scales.front();
    if (scales.size() != 1 || scale != size || !index->getType()->isIntegerTy(64) ||
        !strides.of(sum->getPointerOperand()).is_uniform())
        return nullptr;
    auto *extension = dyn_cast<CastInst>(index);
    return extension && isa<SExtInst, ZExtInst>(extension) && extension->getSrcTy()->isIntegerTy(32)
               ? extension->getOperand(0)
               : index;
}

// The arithmetic by which an index follows from the work-item's ID.
class Formula {
public:
    Formula(Value *index, const StrideAnalysis &strides)
        : strides_(strides), is_short_(index && read(index)) {}

    /// False too if a part comes from memory, since that is seldom regular.
    bool is_short() const { return is_short_; }
    /// The uniform numbers that the ID is multiplied by.
    ArrayRef<Value *> factors() const { return factors_; }

private:
    bool read(Value *value) {
        if (strides_.of(value).stride)
            return true;
        if (budget_ == 0 || !isa<BinaryOperator, CastInst, FreezeInst, MinMaxIntrinsic>(value))
            return false;
        --budget_;
        auto *operation = cast<Instruction>(value);
        if (operation->getOpcode() == Instruction::Mul)
            for (const unsigned side : {0U, 1U})
                if (strides_.of(operation->getOperand(side)).is_uniform() &&
                    strides_.of(operation->getOperand(1 - side)).stride == 1)
                    factors_.push_back(operation->getOperand(side));
        return all_of(operation->operands(), [&](Value *operand) { return read(operand); });
    }

    const StrideAnalysis &strides_;
    unsigned budget_ = 12;
    SmallVector<Value *, 2> factors_;
    bool is_short_;
};

// Gives whether the lanes' indices are consecutive, and the first of them.
Parts compare_indices(VectorBuilder &builder, Value *index) {
    Value *indices = builder.CreateFreeze(builder.vector(index));
    Value *first = builder.CreateExtractElement(indices, uint64_t{0});
    Value *holds = builder.CreateAndReduce(builder.CreateICmpEQ(
        indices, builder.CreateAdd(builder.splat(first)[0], builder.steps(index->getType(), 1))));
    // An index of 32 bits must not wrap, whichever way it is extended.
    if (index->getType()->isIntegerTy(32))
        holds = builder.CreateAnd(
            holds, builder.CreateICmpULT(first, builder.getInt32(INT32_MAX - builder.width())));
    return {holds, first};
}

} // namespace

bool may_be_contiguous(Instruction &access, const StrideAnalysis &strides) {
    Value *address = getLoadStorePointerOperand(&access);
    if (!address)
        return false;
    if (const std::optional<int64_t> stride = strides.of(address).stride)
        return stride == size_of(access);
    return Formula(varying_index(address, size_of(access), strides), strides).is_short();
}

Contiguity test_contiguity(VectorBuilder &builder, Instruction &access) {
    Value *address = getLoadStorePointerOperand(&access);
    Value *index = varying_index(address, size_of(access), builder.strides());
    // A factor other than 1 spares the test of the vector, as in a walk along each work-item's row.
    const Formula formula(index, builder.strides());
    Value *is_possible = builder.getTrue();
    for (Value *factor : formula.factors())
        is_possible =
            builder.CreateAnd(builder.CreateICmpEQ(builder.CreateFreeze(builder.first(factor)),
                                                   ConstantInt::get(factor->getType(), 1)),
                              is_possible);
    const Parts test = builder.branch_on(
        is_possible, [&] { return compare_indices(builder, index); },
        [&] { return Parts{builder.getFalse(), PoisonValue::get(index->getType())}; });

    const std::function<Value *(Value *)> in_first_lane = [&](Value *value) -> Value * {
        if (value == index || builder.strides().of(value).is_uniform())
            return value == index ? test[1] : builder.first(value);
        Instruction *copy = builder.copy(*cast<Instruction>(value), in_first_lane);
        copy->dropPoisonGeneratingAnnotations();
        return copy;
    };
    return {test[0], in_first_lane(address)};
}

} // namespace pinion::compiler::simd
