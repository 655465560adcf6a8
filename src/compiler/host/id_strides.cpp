#include "compiler/host/id_strides.h"

#include "compiler/calls.h"
#include "compiler/host/simd/linear_stride.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace pinion::compiler::host {

using namespace llvm;
using namespace PatternMatch;

IdStrides::IdStrides(const Function &kernel, unsigned dimension) : dimension_(dimension) {
    const ReversePostOrderTraversal<const Function *> blocks(&kernel);
    for ([[maybe_unused]] const int pass : {0, 1}) // the second sees what comes round a loop
        for (const BasicBlock *block : blocks)
            for (const Instruction &at : *block)
                strides_[&at] = derive(at);
}

std::optional<int64_t> IdStrides::of(const Value *value) const {
    const auto found = strides_.find(value);
    return found == strides_.end() ? 0 : found->second;
}

std::optional<int64_t> IdStrides::derive(const Instruction &at) const {
    if (const std::optional<Query> query = Query::of(at)) {
        if (query->what == Query::global_id || query->what == Query::local_id)
            return query->dimension == dimension_;
        if (query->what == Query::local_linear_id || query->what == Query::sub_group_lane)
            return dimension_ == 0 ? std::optional(1) : std::nullopt;
        return 0;
    }
    if (isa<AllocaInst>(at) || at.isAtomic() ||
        any_of(at.operands(), [&](const Value *operand) { return !of(operand); }))
        return std::nullopt;
    const auto *moving = find_if(at.operands(), [&](const Value *op) { return of(op) != 0; });
    if (moving == at.op_end())
        return 0;
    if (!at.getType()->isIntOrPtrTy() && !at.getType()->isIntOrIntVectorTy())
        return std::nullopt;

    const auto stride_of = [&](const Value *operand) { return *of(operand); };
    const auto stride = [&](unsigned i) { return stride_of(at.getOperand(i)); };
    if (const std::optional<int64_t> linear = simd::linear_stride(at, stride_of))
        return linear;
    if (const APInt *shift = nullptr; match(&at, m_Exact(m_AShr(m_Value(), m_APInt(shift)))))
        return stride(0) >> shift->getLimitedValue(63);
    // These pass an index on, apart from the work-items at an edge.
    if (isa<CastInst, FreezeInst, PHINode, MinMaxIntrinsic, ICmpInst>(at) ||
        is_contained<unsigned>({Instruction::And, Instruction::URem, Instruction::SRem},
                               at.getOpcode()))
        return of(*moving);
    if (isa<SelectInst>(at) && (stride(1) != 0 || stride(2) != 0))
        return stride(stride(1) != 0 ? 1 : 2);
    return std::nullopt;
}

} // namespace pinion::compiler::host
