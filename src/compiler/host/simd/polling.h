// Loops in which a work-item may wait for another.
#pragma once

#include "compiler/host/simd/item_code.h"

namespace pinion::compiler::simd {

/// Whether the loop uses the result of an atomic or a volatile load, and no counter alone ends it.
bool may_wait(const llvm::Loop &loop);
/// Whether the function has such a loop, or a cycle of gotos that may be one.
bool may_wait_for_another(llvm::Function &function);

/// Such code cannot run in lanes. A work-item that spins on a lock would wait for ever, if the
/// holder were an inactive lane of the same vector.
bool may_wait_for_another(const ItemCode &code);

} // namespace pinion::compiler::simd
