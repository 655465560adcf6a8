// Addresses that have no known stride, and yet are often contiguous, as in `x[i * increment]` or
// `x[i ^ distance]`. To test for that costs a fraction of a gather.
#pragma once

#include "compiler/host/simd/vector_builder.h"

namespace pinion::compiler::simd {

/// Whether it is a load or a store that is contiguous, or is worth the test.
bool may_be_contiguous(llvm::Instruction &access, const StrideAnalysis &strides);

struct Contiguity {
    llvm::Value *holds; // an i1, for the inactive lanes too
    llvm::Value *start; // the first lane's address
};

/// Emits the test, for an access that has no stride and may be contiguous.
Contiguity test_contiguity(VectorBuilder &builder, llvm::Instruction &access);

} // namespace pinion::compiler::simd
