// Assignments to some elements of a vector in memory.
#pragma once

#include <llvm/IR/Function.h>

namespace pinion::compiler {

/// Clang writes `v[i].x = a` as a load and a store of all of `v[i]`, which would undo what other
/// work-items store in its other elements meanwhile. This leaves stores of the changed ones alone.
/// The function must still have its address spaces.
void narrow_partial_stores(llvm::Function &function);

} // namespace pinion::compiler
