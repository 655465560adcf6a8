// Taking guards such as `if (id < n)` out of the loops over work-items.
#pragma once

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Function.h>

namespace pinion::compiler::host {

/// Such a guard holds for a leading run of a row's work-items. That run gets a loop of its own,
/// with no test and so no masks. What is left of the row is often empty, or does nothing.
///
/// The function's variables must have been promoted to registers.
void split_at_guards(llvm::Function &function, const llvm::TargetLibraryInfoImpl &library);

} // namespace pinion::compiler::host
