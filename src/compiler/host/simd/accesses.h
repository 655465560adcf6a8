// Loads, stores and atomics in all lanes. An idle lane's address is never touched.
#pragma once

#include "compiler/host/simd/vector_builder.h"

namespace pinion::compiler::simd {

Parts widen_load(Lanes &lanes, llvm::LoadInst &load);
void widen_store(Lanes &lanes, llvm::StoreInst &store);
Parts widen_atomic(Lanes &lanes, llvm::AtomicRMWInst &atomic);

} // namespace pinion::compiler::simd
