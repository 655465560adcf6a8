#include "compiler/host/id_strides.h"

#include "compiler/calls.h"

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

    const auto stride = [&](unsigned i) { return static_cast<uint64_t>(*of(at.getOperand(i))); };
    const APInt *constant = nullptr;
    if (match(&at, m_AddLike(m_Value(), m_Value())))
        return stride(0) + stride(1);
    if (match(&at, m_Sub(m_Value(), m_Value())))
        return stride(0) - stride(1);
    if (match(&at, m_Mul(m_Value(), m_APInt(constant))))
        return stride(0) * constant->getLimitedValue();
    if (match(&at, m_Shl(m_Value(), m_APInt(constant))))
        return stride(0) << constant->getLimitedValue(63);
    if (match(&at, m_Exact(m_AShr(m_Value(), m_APInt(constant)))))
        return *of(at.getOperand(0)) >> constant->getLimitedValue(63);
    if (const auto *address = dyn_cast<GetElementPtrInst>(&at))
        return of_address(*address);
    // These pass an index on, apart from the work-items at an edge.
    if (isa<CastInst, FreezeInst, PHINode, MinMaxIntrinsic, ICmpInst>(at) ||
        is_contained<unsigned>({Instruction::And, Instruction::URem, Instruction::SRem},
                               at.getOpcode()))
        return of(*moving);
    if (isa<SelectInst>(at) && (stride(1) != 0 || stride(2) != 0))
        return stride(stride(1) != 0 ? 1 : 2);
    return std::nullopt;
}

std::optional<int64_t> IdStrides::of_address(const GetElementPtrInst &address) const {
    MapVector<Value *, APInt> scales;
    APInt fixed(64, 0);
    if (!address.collectOffset(address.getDataLayout(), 64, scales, fixed))
        return std::nullopt;
    auto stride = static_cast<uint64_t>(*of(address.getPointerOperand()));
    for (const auto &[index, scale] : scales)
        stride += *of(index) * scale.getZExtValue();
    return stride;
}

} // namespace pinion::compiler::host
