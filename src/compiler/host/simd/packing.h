// Packed values: the vectors of all lanes end to end, so that four float4s are one vector of 16.
// Those need no transposing to and from memory, and fill a register with fewer work-items.
#pragma once

#include <llvm/IR/Instructions.h>

namespace pinion::compiler::simd {

/// Whether it is an instruction that makes each element of a vector from single elements.
bool is_elementwise(const llvm::Value &value);
/// Whether widening packs an instruction's result, or the value that it stores.
bool is_packed(const llvm::Value &value);

} // namespace pinion::compiler::simd
