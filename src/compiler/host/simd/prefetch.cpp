#include "compiler/host/simd/prefetch.h"

#include <llvm/Analysis/ValueTracking.h>

namespace pinion::compiler::simd {

using namespace llvm;

namespace {

constexpr int64_t trips_ahead = 4;
constexpr int64_t cache_line = 64;

// The loop counter that makes a value differ between lanes, or null.
PHINode *counter_behind(Value *value, const Shapes &shapes) {
    while (isa<GetElementPtrInst, CastInst, BinaryOperator>(value)) {
        const auto operands = cast<User>(value)->operands();
        const auto *varying =
            find_if(operands, [&](Value *at) { return !shapes.of(at).is_uniform(); });
        if (varying == operands.end())
            return nullptr;
        value = *varying;
    }
    return dyn_cast<PHINode>(value);
}

} // namespace

void prefetch_later_trip(Lanes &lanes, Value *address) {
    const Shapes &shapes = lanes.shapes();
    PHINode *counter = counter_behind(address, shapes);
    BinaryOperator *next = nullptr;
    Value *start = nullptr;
    Value *step = nullptr;
    if (!counter || shapes.of(counter).stride != 1 ||
        !matchSimpleRecurrence(counter, next, start, step) ||
        next->getOpcode() != Instruction::Add || isa<Constant>(step) ||
        !shapes.of(step).is_uniform())
        return;
    // One that is computed in the loop may not be known yet.
    if (const ItemCode &code = shapes.code();
        code.defines(step) && code.position_of(cast<Instruction>(step)->getParent()) >=
                                  code.position_of(counter->getParent()))
        return;
    const int64_t element = *shapes.of(address).stride;
    Value *later = lanes.CreatePtrAdd(
        lanes.first(address),
        lanes.CreateMul(lanes.CreateSExtOrTrunc(lanes.first(step), lanes.getInt64Ty()),
                        lanes.getInt64(trips_ahead * element)));
    for (int64_t offset = 0; offset < element * lanes.width(); offset += cache_line)
        lanes.CreateIntrinsic(Intrinsic::prefetch, {later->getType()},
                              {lanes.CreatePtrAdd(later, lanes.getInt64(offset)),
                               /*writes*/ lanes.getInt32(0), /*locality*/ lanes.getInt32(3),
                               /*is data*/ lanes.getInt32(1)});
}

} // namespace pinion::compiler::simd
