#include "compiler/host/simd/linear_stride.h"

#include "compiler/host/simd/address_terms.h"

#include <llvm/IR/PatternMatch.h>

namespace pinion::compiler::simd {

using namespace llvm;
using namespace PatternMatch;

namespace {

std::optional<int64_t> stride_of_address(const GetElementPtrInst &address,
                                         function_ref<int64_t(const Value *)> stride_of) {
    const std::optional<AddressTerms> terms = terms_of(address);
    if (!terms)
        return std::nullopt;
    auto stride = static_cast<uint64_t>(stride_of(address.getPointerOperand()));
    for (const auto &[index, scale] : terms->scales) {
        if (stride_of(index) != 0 && !index->getType()->isIntegerTy(64)) // it may wrap first
            return std::nullopt;
        stride += stride_of(index) * scale.getZExtValue();
    }
    return stride;
}

} // namespace

std::optional<int64_t> linear_stride(const Instruction &at,
                                     function_ref<int64_t(const Value *)> stride_of) {
    const auto stride = [&](unsigned i) {
        return static_cast<uint64_t>(stride_of(at.getOperand(i)));
    };
    const APInt *constant = nullptr;
    if (match(&at, m_AddLike(m_Value(), m_Value())))
        return stride(0) + stride(1);
    if (match(&at, m_Sub(m_Value(), m_Value())))
        return stride(0) - stride(1);
    if (match(&at, m_Xor(m_Value(), m_AllOnes())))
        return -stride(0);
    if (match(&at, m_Mul(m_Value(), m_APInt(constant))))
        return stride(0) * constant->getLimitedValue();
    if (match(&at, m_Shl(m_Value(), m_APInt(constant))) &&
        constant->ult(std::min(constant->getBitWidth(), 64U)))
        return stride(0) << constant->getZExtValue();
    if (const auto *address = dyn_cast<GetElementPtrInst>(&at))
        return stride_of_address(*address, stride_of);
    return std::nullopt;
}

} // namespace pinion::compiler::simd
