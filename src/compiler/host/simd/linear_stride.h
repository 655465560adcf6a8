// The strides that follow from arithmetic alone.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Instruction.h>

namespace pinion::compiler::simd {

/// The stride of a sum, a multiple or an address, modulo 2^64, given that of each operand. Nothing
/// for any other instruction.
std::optional<int64_t> linear_stride(const llvm::Instruction &at,
                                     llvm::function_ref<int64_t(const llvm::Value *)> stride_of);

} // namespace pinion::compiler::simd
