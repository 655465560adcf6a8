// What both vendors' targets do to atomics.
#pragma once

#include <llvm/IR/Instructions.h>

namespace pinion::compiler::gpu {

/// The address space that a flat pointer of an entry point is known to point into, or else 0.
unsigned space_behind(const llvm::Value &pointer);

/// Gives atomics in local memory the scope of the work-group, since nothing else can see them.
void narrow_local_scopes(llvm::Function &entry);

/// Replaces an atomic change by a loop round a compare-and-swap of the same order and scope.
void expand_to_swaps(llvm::AtomicRMWInst &change);

/// A function's atomics and fences, as a list for a caller that replaces them.
llvm::SmallVector<llvm::Instruction *> atomics_of(llvm::Function &function);

} // namespace pinion::compiler::gpu
