#include "compiler/host/simd/prefetch.h"

#include "compiler/host/simd/grid_stride.h"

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

void prefetch_later_trip(VectorBuilder &builder, Instruction &load, Value *start) {
    const auto loops = builder.strides().code().loops_around(load.getParent());
    Value *step = loops.empty()
                      ? nullptr
                      : step_in(builder, *loops.front(), getLoadStorePointerOperand(&load));
    if (!step || isa<Constant>(step))
        return;
    Value *later =
        builder.CreatePtrAdd(start, builder.CreateMul(step, builder.getInt64(trips_ahead)));
    const auto size = static_cast<int64_t>(load.getDataLayout().getTypeAllocSize(load.getType()));
    for (int64_t offset = 0; offset < size * builder.width(); offset += cache_line)
        prefetch(builder, later, offset);
}

} // namespace pinion::compiler::simd
