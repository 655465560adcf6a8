#include "compiler/host/simd/cost_model.h"

#include "compiler/calls.h"
#include "compiler/host/simd/vector_builder.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

namespace pinion::compiler::simd {

using namespace llvm;

namespace {

// A work-item that spins on a lock would wait for ever, if the holder were an idle lane beside it.
bool may_wait_for_another(const ItemCode &code) {
    for (const BasicBlock *block : code.blocks())
        for (const Instruction &at : *block)
            if (code.depth_of(block) != 0 && may_poll(at))
                return true;
    return false;
}

// One work-item's lines stay together.
bool prints(const BasicBlock *block) {
    return any_of(*block, [](const Instruction &at) { return callee_of(at) == "dprintf"; });
}

// In instructions, roughly, for one work-item.
double cost_in_lanes(const Instruction &at, const Shapes &shapes, const Processor &processor) {
    const double lane = 1.0 / shapes.version().width;
    const double registers = std::max(1.0 / processor.width, lane);
    if (shapes.of(&at).is_exact())
        return lane;
    if (const Value *address = getLoadStorePointerOperand(&at)) {
        const std::optional<int64_t> stride = shapes.of(address).stride;
        Type *type = getLoadStoreType(const_cast<Instruction *>(&at));
        const auto parts = static_cast<double>(scalars_in(type).size());
        const auto size = static_cast<int64_t>(at.getDataLayout().getTypeAllocSize(type));
        if (stride && -size <= *stride && *stride <= size)
            return parts == 1 ? registers : parts / 2;
        return (stride ? 1 : 2) + (isa<StoreInst>(at) ? 1 : 0) + parts / 2;
    }
    if (const auto *call = dyn_cast<CallInst>(&at)) {
        if (processor.library->isFunctionVectorizable(callee_of(at)))
            return 30 * registers;
        if (!isTriviallyVectorizable(call->getIntrinsicID()))
            return 36;
    }
    if (at.isAtomic())
        return 4;
    if (at.isTerminator())
        return 4 * registers;
    if (isa<ExtractElementInst, InsertElementInst, GetElementPtrInst>(at))
        return 0;
    return at.getType()->getScalarSizeInBits() > 32 ? 2 * registers : registers;
}

double cost_alone(const Instruction &at, const Processor &processor) {
    if (const auto *call = dyn_cast<CallInst>(&at))
        return processor.library->isFunctionVectorizable(callee_of(at)) ||
                       !isTriviallyVectorizable(call->getIntrinsicID())
                   ? 30
                   : 1;
    const auto *branch = dyn_cast<BranchInst>(&at);
    return isa<PHINode, ExtractElementInst, InsertElementInst, GetElementPtrInst>(at) ||
                   (branch && branch->isUnconditional())
               ? 0
               : 1;
}

// Lanes that leave a loop early are idle until the last one does.
bool is_in_uneven_loop(const BasicBlock *block, const Shapes &shapes) {
    const ItemCode &code = shapes.code();
    return any_of(code.blocks(), [&](const BasicBlock *other) {
        return code.depth_of(other) >= code.depth_of(block) && code.depth_of(block) != 0 &&
               shapes.schedule().splits_at(code.position_of(other)) &&
               any_of(successors(other), [&](const BasicBlock *next) {
                   return code.depth_of(next) < code.depth_of(other);
               });
    });
}

// Then a second register of lanes fills the time. A loop carries values from trip to trip, and a
// long formula does not fit the processor's window, but needs the 32 registers of AVX-512.
bool mostly_waits(const ItemCode &code, const Processor &processor) {
    constexpr size_t long_formula = 48;
    size_t operations = 0;
    for (const BasicBlock *block : code.blocks())
        operations += count_if(*block, [](const Instruction &at) {
            return at.getType()->isFloatingPointTy() && isa<BinaryOperator, IntrinsicInst>(at);
        });
    return code.has_loops() || (processor.has_mask_registers && operations >= long_formula);
}

bool gains(const Shapes &shapes, const Processor &processor) {
    constexpr double usual_trips = 8;
    double alone = 2; // the loop over work-items
    double in_lanes = 0;
    for (const BasicBlock *block : shapes.code().blocks()) {
        const double trips = std::pow(usual_trips, shapes.code().depth_of(block));
        const double waste = is_in_uneven_loop(block, shapes) ? 1.3 : 1;
        for (const Instruction &at : *block) {
            alone += trips * cost_alone(at, processor);
            in_lanes += trips * waste * cost_in_lanes(at, shapes, processor);
        }
    }
    return in_lanes < alone;
}

} // namespace

Choice choose_forms(const ItemCode &code, const Processor &processor, uint64_t longest_row) {
    Choice choice;
    if (processor.width == 1 || may_wait_for_another(code) || any_of(code.blocks(), prints) ||
        (longest_row != 0 && longest_row < 4))
        return choice;
    unsigned width = mostly_waits(code, processor) ? 2 * processor.width : processor.width;
    while (longest_row != 0 && width > longest_row)
        width /= 2;
    choice.main.emplace(code, Version{.width = width, .bets = Bets::all});
    if (!gains(*choice.main, processor)) {
        choice.main.reset();
        return choice;
    }
    const bool leaves_little = (longest_row != 0 && longest_row % width == 0) || width <= 8;
    if (leaves_little && !choice.main->gives_up_often())
        return choice;
    choice.rest.emplace(code, Version{.width = std::min(width, processor.width),
                                      .is_partial = true,
                                      .bets = Bets::on_sign_extensions});
    if (!gains(*choice.rest, processor))
        choice.rest.reset();
    return choice;
}

} // namespace pinion::compiler::simd
