// Loops in which a work-item may wait for another.
#pragma once

#include "compiler/host/simd/item_code.h"

#include <llvm/IR/IRBuilder.h>

namespace pinion::compiler::simd {

/// Whether the loop uses the result of an atomic or a volatile load, and no counter alone ends it.
bool may_wait(const llvm::Loop &loop);
/// Whether the function has such a loop, or a cycle of gotos that may be one.
bool may_wait_for_another(llvm::Function &function);

/// Such code cannot run in lanes. A work-item that spins on a lock would wait for ever, if the
/// holder were an inactive lane of the same vector.
bool may_wait_for_another(const ItemCode &code);

/// What a work-item may spend before it is first suspended. A trip of a grid-stride loop costs the
/// bytes that it steps over, so one that stays within the caches runs through. Most waits only
/// retry a compare-and-swap, and end within their first turn too.
inline constexpr uint64_t first_turn = 8 << 20, cost_of_a_spin = first_turn / 32;

/// Calls `yield_function`.
void add_yield(llvm::IRBuilder<> &builder, llvm::Value *cost);

} // namespace pinion::compiler::simd
