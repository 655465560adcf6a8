#include "compiler/host/simd/cost_model.h"

#include "compiler/calls.h"
#include "compiler/host/simd/packing.h"
#include "compiler/host/simd/registers.h"
#include "compiler/host/simd/vector_builder.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

namespace pinion::compiler::simd {

using namespace llvm;

namespace {

// Code that prints stays scalar, so that the lines of one work-item stay together.
bool prints(const BasicBlock *block) {
    return any_of(*block, [](const Instruction &at) { return callee_of(at) == "dprintf"; });
}

// The pixel accesses that fall back on a shared function, which is the only kind that lowering
// leaves a call to.
size_t count_shared_calls(const ItemCode &code) {
    size_t count = 0;
    for (const BasicBlock *block : code.blocks())
        count += count_if(*block, [](const Instruction &at) {
            const auto *call = dyn_cast<CallInst>(&at);
            return call && call->hasFnAttr(Attribute::NoInline);
        });
    return count;
}

// Both costs are rough counts of machine instructions for one work-item, read off the code that the
// widening emits. These are the ones that are not plain to see there.
constexpr double library_call = 30;  // the body of a function such as glibc's tanhf
constexpr double lane_by_lane = 6;   // to take a lane's operands out, and put its result back
constexpr double atomic_in_lane = 4; // the same for an atomic, which is unrolled
constexpr double masked_branch = 4;  // two masks, and a test of each
constexpr double idle_lanes = 1.3;   // the factor on a divergent loop, which is an estimate

double vector_cost(const Instruction &at, const StrideAnalysis &strides,
                   const Processor &processor) {
    const double lane = 1.0 / strides.version().width;
    const double registers = std::max(1.0 / processor.width, lane);
    if (strides.of(&at).is_exact())
        return lane;
    if (const Value *address = getLoadStorePointerOperand(&at)) {
        const std::optional<int64_t> stride = strides.of(address).stride;
        Type *type = getLoadStoreType(const_cast<Instruction *>(&at));
        const auto parts = static_cast<double>(scalars_in(type).size());
        const auto size = static_cast<int64_t>(at.getDataLayout().getTypeAllocSize(type));
        if (is_packed(at))
            return stride == size ? lane * registers_for(type, strides.version().width, processor)
                                  : (stride ? 1 : 2) + registers_for(type, 1, processor) / 2;
        if (stride && -size <= *stride && *stride <= size)
            return parts == 1 ? registers : parts / 2;
        return (stride ? 1 : 2) + (isa<StoreInst>(at) ? 1 : 0) + parts / 2;
    }
    if (const auto *call = dyn_cast<CallInst>(&at)) {
        if (processor.library->isFunctionVectorizable(callee_of(at)))
            return library_call * registers;
        if (!isTriviallyVectorizable(call->getIntrinsicID()))
            return library_call + lane_by_lane;
    }
    if (at.isAtomic())
        return atomic_in_lane;
    if (at.isTerminator())
        return masked_branch * registers;
    if (isa<ExtractElementInst, InsertElementInst, GetElementPtrInst>(at))
        return 0;
    if (is_packed(at))
        return isa<PHINode>(at)
                   ? 0
                   : lane * registers_for(at.getType(), strides.version().width, processor);
    return at.getType()->getScalarSizeInBits() > 32 ? 2 * registers : registers;
}

double scalar_cost(const Instruction &at, const Processor &processor) {
    if (const auto *call = dyn_cast<CallInst>(&at))
        return processor.library->isFunctionVectorizable(callee_of(at)) ||
                       !isTriviallyVectorizable(call->getIntrinsicID())
                   ? library_call
                   : 1;
    const auto *branch = dyn_cast<BranchInst>(&at);
    if (isa<PHINode, ExtractElementInst, InsertElementInst, GetElementPtrInst>(at) ||
        (branch && branch->isUnconditional()))
        return 0;
    return at.getType()->isVectorTy() ? registers_for(at.getType(), 1, processor) : 1;
}

// Lanes that leave a loop early are inactive until the last one does, which wastes some work.
bool is_in_divergent_loop(const BasicBlock *block, const StrideAnalysis &strides) {
    const ItemCode &code = strides.code();
    return any_of(code.blocks(), [&](const BasicBlock *other) {
        return code.depth_of(other) >= code.depth_of(block) && code.depth_of(block) != 0 &&
               strides.schedule().diverges_at(code.position_of(other)) &&
               any_of(successors(other), [&](const BasicBlock *next) {
                   return code.depth_of(next) < code.depth_of(other);
               });
    });
}

// Code that is bound by latency gets vectors of two registers, whose instructions can overlap. A
// loop is, since each trip waits for the last. So is a formula too long for the processor's
// out-of-order window.
bool is_latency_bound(const ItemCode &code) {
    constexpr size_t long_formula = 48;
    size_t operations = 0;
    for (const BasicBlock *block : code.blocks())
        operations += count_if(*block, [](const Instruction &at) {
            return at.getType()->isFloatingPointTy() && isa<BinaryOperator, IntrinsicInst>(at);
        });
    return code.has_loops() || operations >= long_formula;
}

// What only serves to report a fault. It would make any code look as if it gained from vectors.
DenseSet<const Value *> instructions_of_checks(const ItemCode &code) {
    const auto reports = [](const BasicBlock *block) { return any_of(*block, is_report); };
    DenseSet<const Value *> found;
    for (const BasicBlock *block : reverse(code.blocks())) {
        const bool is_rare = reports(block);
        for (const Instruction &at : reverse(*block))
            if (is_rare || (at.isTerminator() && any_of(successors(block), reports)) ||
                (!at.use_empty() &&
                 all_of(at.users(), [&](const User *user) { return found.contains(user); })))
                found.insert(&at);
    }
    return found;
}

bool is_profitable(const StrideAnalysis &strides, const Processor &processor) {
    double scalar = 2; // the loop over work-items
    double vectorized = 0;
    const DenseSet<const Value *> checks = instructions_of_checks(strides.code());
    for (const BasicBlock *block : strides.code().blocks()) {
        const double trips = usual_runs(strides.code().depth_of(block));
        const double waste = is_in_divergent_loop(block, strides) ? idle_lanes : 1;
        for (const Instruction &at : *block) {
            if (checks.contains(&at))
                continue;
            scalar += trips * scalar_cost(at, processor);
            vectorized += trips * waste * vector_cost(at, strides, processor);
        }
    }
    return vectorized < scalar;
}

} // namespace

double usual_runs(unsigned loop_depth) {
    constexpr double usual_trips = 8; // an estimate, which lets inner loops outweigh outer code
    return std::pow(usual_trips, loop_depth);
}

Plan plan_vectorization(const ItemCode &code, const Processor &processor, uint64_t longest_row) {
    // Each pixel access moves its lanes one by one, so vectors gain little there and take long to
    // compile. Code that has some gets one vector version, and code that has many gets none.
    constexpr size_t most_shared_calls = 12;
    const size_t shared_calls = count_shared_calls(code);
    Plan plan;
    if (processor.width == 1 || shared_calls > most_shared_calls || any_of(code.blocks(), prints) ||
        (longest_row != 0 && longest_row < shortest_row))
        return plan;
    unsigned widest =
        shared_calls == 0 && is_latency_bound(code) ? 2 * processor.width : processor.width;
    while (longest_row != 0 && widest > longest_row)
        widest /= 2;
    plan.main.emplace(code, Version{.width = widest, .bail_outs = BailOuts::all});
    const unsigned width = choose_width(*plan.main, processor);
    if (width == 1)
        return {};
    if (width != widest)
        plan.main.emplace(code, Version{.width = width, .bail_outs = BailOuts::all});
    if (!is_profitable(*plan.main, processor)) {
        plan.main.reset();
        return plan;
    }
    const bool leaves_little = (longest_row != 0 && longest_row % width == 0) || width <= 8;
    if (shared_calls != 0 || (leaves_little && !plan.main->bails_out_often()))
        return plan;
    plan.masked.emplace(code, Version{.width = std::min(width, processor.width),
                                      .is_masked = true,
                                      .bail_outs = BailOuts::on_sign_extensions});
    if (!is_profitable(*plan.masked, processor))
        plan.masked.reset();
    return plan;
}

} // namespace pinion::compiler::simd
