#include "compiler/host/simd/yields.h"

#include "compiler/calls.h"
#include "compiler/host/simd/grid_stride.h"

namespace pinion::compiler::simd {

using namespace llvm;

namespace {

// Most waits only retry a compare-and-swap, and so end within their first turn.
constexpr uint64_t cost_of_a_spin = first_turn / 32;

void add_yield(IRBuilder<> &builder, Value *cost) {
    Module &module = *builder.GetInsertBlock()->getModule();
    builder.CreateCall(
        module.getOrInsertFunction(yield_function, builder.getVoidTy(), cost->getType()), cost);
}

} // namespace

void yield_in_wait(IRBuilder<> &builder) {
    add_yield(builder, builder.getInt64(cost_of_a_spin));
}

void yield_in_grid_stride(VectorBuilder &builder, const Loop &loop) {
    if (Value *bytes = bytes_in_a_trip(builder, loop))
        add_yield(builder, bytes);
}

} // namespace pinion::compiler::simd
