#include "compiler/host/simd/prefetch.h"

#include <llvm/Analysis/ValueTracking.h>

namespace pinion::compiler::simd {

using namespace llvm;

namespace {

constexpr int64_t trips_ahead = 4;
constexpr int64_t cache_line = 64;

constexpr const char *row_step = "pinion.row_step";

void prefetch(VectorBuilder &builder, Value *address, int64_t offset) {
    builder.CreateIntrinsic(Intrinsic::prefetch, {address->getType()},
                            {builder.CreatePtrAdd(address, builder.getInt64(offset)),
                             /*writes*/ builder.getInt32(0), /*locality*/ builder.getInt32(3),
                             /*is data*/ builder.getInt32(1)});
}

// The loop counter that makes a value differ between lanes, or null.
PHINode *counter_behind(Value *value, const StrideAnalysis &strides) {
    while (isa<GetElementPtrInst, CastInst, BinaryOperator>(value)) {
        const auto operands = cast<User>(value)->operands();
        const auto *varying =
            find_if(operands, [&](Value *at) { return !strides.of(at).is_uniform(); });
        if (varying == operands.end())
            return nullptr;
        value = *varying;
    }
    return dyn_cast<PHINode>(value);
}

} // namespace

void note_row_step(LoadInst &load, uint64_t bytes) {
    Constant *step = ConstantInt::get(Type::getInt64Ty(load.getContext()), bytes);
    load.setMetadata(row_step, MDNode::get(load.getContext(), ConstantAsMetadata::get(step)));
}

void prefetch_along_row(VectorBuilder &builder, const Instruction &load, Value *address) {
    if (const MDNode *step = load.getMetadata(row_step))
        prefetch(builder, address,
                 2 * mdconst::extract<ConstantInt>(step->getOperand(0))->getSExtValue());
}

void prefetch_later_trip(VectorBuilder &builder, Value *address) {
    const StrideAnalysis &strides = builder.strides();
    PHINode *counter = counter_behind(address, strides);
    BinaryOperator *next = nullptr;
    Value *start = nullptr;
    Value *step = nullptr;
    if (!counter || strides.of(counter).stride != 1 ||
        !matchSimpleRecurrence(counter, next, start, step) ||
        next->getOpcode() != Instruction::Add || isa<Constant>(step) ||
        !strides.of(step).is_uniform())
        return;
    // A step that is computed inside the loop may not have been widened yet.
    if (const ItemCode &code = strides.code();
        code.defines(step) && code.position_of(cast<Instruction>(step)->getParent()) >=
                                  code.position_of(counter->getParent()))
        return;
    const int64_t element = *strides.of(address).stride;
    Value *later = builder.CreatePtrAdd(
        builder.first(address),
        builder.CreateMul(builder.CreateSExtOrTrunc(builder.first(step), builder.getInt64Ty()),
                          builder.getInt64(trips_ahead * element)));
    for (int64_t offset = 0; offset < element * builder.width(); offset += cache_line)
        prefetch(builder, later, offset);
}

} // namespace pinion::compiler::simd
