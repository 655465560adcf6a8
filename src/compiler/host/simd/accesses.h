// Widening of loads, stores and atomics. An inactive lane's address is never touched.
#pragma once

#include "compiler/host/simd/vector_builder.h"

namespace pinion::compiler::simd {

Parts widen_load(VectorBuilder &builder, llvm::LoadInst &load);
void widen_store(VectorBuilder &builder, llvm::StoreInst &store);
Parts widen_atomic(VectorBuilder &builder, llvm::AtomicRMWInst &atomic);

} // namespace pinion::compiler::simd
