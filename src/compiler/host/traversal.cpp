#include "compiler/host/traversal.h"

#include "compiler/calls.h"
#include "compiler/host/id_strides.h"
#include "compiler/host/simd/cost_model.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

namespace pinion::compiler::host {

using namespace llvm;

namespace {

// Sub-groups are numbered along dimension 0, and printed lines should come in that order too.
bool shows_order(const Instruction &at) {
    return is_lane_operation(at) || callee_of(at).ends_with(printf_function);
}

bool shows_groups(const Instruction &at) {
    const std::optional<Query> query = Query::of(at);
    return query && query->shows_groups();
}

// A scattered store costs more than a scattered load, since its line must be written back too.
constexpr double store_weight = 1.5;

} // namespace

Traversal choose_traversal(Function &kernel, const Signature &signature) {
    const uint64_t required = signature.required_local_size[1];
    if (any_of(instructions(kernel), shows_order) ||
        (required != 0 && required < simd::shortest_row))
        return {};
    const DominatorTree dominators(kernel);
    const LoopInfo loops(dominators);
    const std::array strides{IdStrides(kernel, 0), IdStrides(kernel, 1)};
    // The accesses that are contiguous along this dimension, and scattered along the other.
    std::array<double, 2> favouring{};
    for (Instruction &at : instructions(kernel)) {
        const Value *address = getLoadStorePointerOperand(&at);
        if (!address)
            continue;
        const auto size =
            static_cast<int64_t>(at.getDataLayout().getTypeAllocSize(getLoadStoreType(&at)));
        const auto is_near = [&](unsigned dimension) {
            const std::optional<int64_t> stride = strides[dimension].of(address);
            return stride && -4 * size <= *stride && *stride <= 4 * size;
        };
        for (const unsigned d : {0U, 1U})
            if (is_near(d) && !is_near(1 - d))
                favouring[d] += simd::usual_runs(loops.getLoopDepth(at.getParent())) *
                                (isa<StoreInst>(at) ? store_weight : 1);
    }
    // A kernel that never asks for its ID in dimension 1 would seem to be uniform along it.
    const bool has_dimension_1 = any_of(instructions(kernel), [&](const Instruction &at) {
        return Query::of(at) && strides[1].of(&at) == 1;
    });
    if (!has_dimension_1)
        return {};
    // A client that chooses the groups may have made them short in dimension 1, so that takes more.
    const double margin = any_of(instructions(kernel), shows_groups) ? 2 : 1;
    const unsigned best = favouring[1] > margin * favouring[0] ? 1 : 0;
    return {best, favouring[1 - best] != 0 && 2 * favouring[1 - best] >= favouring[best]};
}

} // namespace pinion::compiler::host
