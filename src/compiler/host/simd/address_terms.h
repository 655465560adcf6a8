// The offset that a GEP adds to its pointer, as a sum.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Instructions.h>

namespace pinion::compiler::simd {

/// The terms of a GEP's offset, in bytes and modulo 2^64.
struct AddressTerms {
    llvm::MapVector<llvm::Value *, llvm::APInt> scales; // of each index that is not a constant
    llvm::APInt constant{64, 0};
};

inline std::optional<AddressTerms> terms_of(const llvm::GetElementPtrInst &address) {
    AddressTerms terms;
    if (!address.collectOffset(address.getDataLayout(), 64, terms.scales, terms.constant))
        return std::nullopt;
    return terms;
}

} // namespace pinion::compiler::simd
