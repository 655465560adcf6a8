// An IR builder for code that runs one work-item in each lane of a vector.
#pragma once

#include "compiler/host/simd/stride_analysis.h"

#include <llvm/IR/IRBuilder.h>

namespace pinion::compiler::simd {

/// A value in all lanes: one vector for each scalar in its type. So a float4 is four vectors.
using Parts = llvm::SmallVector<llvm::Value *, 4>;

/// The vector code's counterpart of one scalar value. With an exact stride it needs only `first`.
struct Widened {
    llvm::Value *first = nullptr; // the first lane's value, if there is a stride
    llvm::Value *holds = nullptr; // an i1 that says whether a speculative stride holds
    Parts parts;                  // only one if the scalar code's value is packed
};

/// 1 for a scalar.
unsigned element_count(const llvm::Type *type);
/// The types of the scalars in a type, in order.
llvm::SmallVector<llvm::Type *, 4> scalars_in(llvm::Type *type);

class VectorBuilder : public llvm::IRBuilder<> {
public:
    VectorBuilder(const StrideAnalysis &strides, llvm::BasicBlock &start, bool has_mask_registers);

    const StrideAnalysis &strides() const { return strides_; }
    unsigned width() const { return strides_.version().width; }
    bool has_mask_registers() const { return mask_type_->isIntOrIntVectorTy(1); }
    /// The type of a scalar in all lanes, or of a packed vector.
    llvm::VectorType *wide(llvm::Type *type) const;
    llvm::BasicBlock *add_block(const char *name);
    llvm::AllocaInst *add_variable(llvm::Type *type);

    // These map each value of the scalar code to its Widened.
    void define(const llvm::Value *original, Widened value) {
        values_[original] = std::move(value);
    }
    llvm::Value *first(llvm::Value *original);
    llvm::Value *holds(llvm::Value *original);
    Parts parts(llvm::Value *original);
    /// The lanes' vectors end to end. A scalar is repeated `count` times in each lane.
    llvm::Value *packed(llvm::Value *original, unsigned count = 1);
    llvm::Value *vector(llvm::Value *original) { return parts(original).front(); }
    /// Emits the value that one lane has, in the original's type.
    llvm::Value *in_lane(llvm::Value *original, llvm::Value *lane);
    /// A copy of an instruction that takes other operands.
    llvm::Instruction *copy(llvm::Instruction &original,
                            llvm::function_ref<llvm::Value *(llvm::Value *)> operand);

    Parts split(llvm::Value *value);
    Parts splat(llvm::Value *value);
    /// The packed form of a vector that all lanes have.
    llvm::Value *repeat(llvm::Value *value);
    /// Has each lane's scalar `count` times in a row.
    llvm::Value *spread(llvm::Value *scalars, unsigned count);
    /// 0, step, 2 * step and so on.
    llvm::Constant *steps(llvm::Type *scalar, int64_t step);

    // A mask has the type that suits the processor: i1 lanes with AVX-512, and else i32 lanes. Null
    // stands for all lanes.
    llvm::Type *mask_type() const { return mask_type_; }
    llvm::Value *mask() const { return mask_; }
    void set_mask(llvm::Value *mask) { mask_ = mask; }
    llvm::Value *to_mask(llvm::Value *flags);
    /// One i1 for each lane.
    llvm::Value *flags_of(llvm::Value *mask);
    /// An integer with a bit for each lane.
    llvm::Value *bits_of(llvm::Value *mask);
    llvm::Value *is_full();
    /// Gives `active` in the active lanes, and the scalar `inactive` in the others.
    llvm::Value *blend(llvm::Value *active, llvm::Value *inactive);

    /// Branches on a condition, and joins what the two sides give.
    Parts branch_on(llvm::Value *condition, llvm::function_ref<Parts()> usual,
                    llvm::function_ref<Parts()> otherwise, llvm::MDNode *weights = nullptr);
    /// The same, for a condition that is likely to hold.
    Parts branch_on_likely(llvm::Value *condition, llvm::function_ref<Parts()> usual,
                           llvm::function_ref<Parts()> otherwise);
    /// Runs an instruction for one active lane after another.
    Parts scalarize(llvm::Instruction &original);
    /// Gathers values of one type, one from each lane.
    Parts from_lanes(llvm::ArrayRef<llvm::Value *> values);

private:
    bool prefers_quads(llvm::Type *type) const;

    const StrideAnalysis &strides_;
    llvm::Type *mask_type_;
    llvm::Value *mask_ = nullptr;
    llvm::DenseMap<const llvm::Value *, Widened> values_;
};

} // namespace pinion::compiler::simd
