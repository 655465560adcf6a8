// A builder of code that runs several work-items at once.
#pragma once

#include "compiler/host/simd/stride_analysis.h"

#include <llvm/IR/IRBuilder.h>

namespace pinion::compiler::simd {

/// A value in all lanes: one vector for each scalar in its type. So a float4 is four vectors.
using Parts = llvm::SmallVector<llvm::Value *, 4>;

/// What stands for one value of the work-item's code. An exact shape needs only `first`.
struct Widened {
    llvm::Value *first = nullptr; // the first lane's, if the shape has a stride
    llvm::Value *holds = nullptr; // whether the stride is right, if it is a guess
    Parts parts;
};

/// The types of the scalars in a type, in order.
llvm::SmallVector<llvm::Type *, 4> scalars_in(llvm::Type *type);

class Lanes : public llvm::IRBuilder<> {
public:
    Lanes(const Shapes &shapes, llvm::BasicBlock &start, bool has_mask_registers);

    const Shapes &shapes() const { return shapes_; }
    unsigned width() const { return shapes_.version().width; }
    bool has_mask_registers() const { return mask_type_->isIntOrIntVectorTy(1); }
    llvm::VectorType *wide(llvm::Type *scalar) const;
    llvm::BasicBlock *add_block(const char *name);
    llvm::AllocaInst *add_variable(llvm::Type *type);

    // What stands for the original's values.
    void define(const llvm::Value *original, Widened value) {
        values_[original] = std::move(value);
    }
    llvm::Value *first(llvm::Value *original);
    llvm::Value *holds(llvm::Value *original);
    Parts parts(llvm::Value *original);
    llvm::Value *vector(llvm::Value *original) { return parts(original).front(); }
    /// Its value in one lane, in its own type.
    llvm::Value *in_lane(llvm::Value *original, llvm::Value *lane);
    /// A copy of an instruction that takes other operands.
    llvm::Instruction *copy(llvm::Instruction &original,
                            llvm::function_ref<llvm::Value *(llvm::Value *)> operand);

    Parts split(llvm::Value *value);
    Parts splat(llvm::Value *value);
    /// 0, step, 2 * step and so on.
    llvm::Constant *steps(llvm::Type *scalar, int64_t step);

    // A mask is kept as the processor keeps it. Null stands for all lanes.
    llvm::Type *mask_type() const { return mask_type_; }
    llvm::Value *mask() const { return mask_; }
    void set_mask(llvm::Value *mask) { mask_ = mask; }
    llvm::Value *to_mask(llvm::Value *flags);
    /// One i1 for each lane.
    llvm::Value *flags_of(llvm::Value *mask);
    /// An integer with a bit for each lane.
    llvm::Value *bits_of(llvm::Value *mask);
    llvm::Value *is_full();
    /// `active` in the lanes at work, and the scalar `idle` in the rest.
    llvm::Value *blend(llvm::Value *active, llvm::Value *idle);

    /// Branches on a condition that is likely to hold, and joins what the two sides give.
    Parts either(llvm::Value *condition, llvm::function_ref<Parts()> usual,
                 llvm::function_ref<Parts()> otherwise);
    /// Runs an instruction for one active lane after another.
    Parts one_by_one(llvm::Instruction &original);
    /// Gathers values of one type, one from each lane.
    Parts from_lanes(llvm::ArrayRef<llvm::Value *> values);

private:
    const Shapes &shapes_;
    llvm::Type *mask_type_;
    llvm::Value *mask_ = nullptr;
    llvm::DenseMap<const llvm::Value *, Widened> values_;
};

} // namespace pinion::compiler::simd
