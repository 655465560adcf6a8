// Private variables that could not become registers.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace pinion::compiler::host {

/// Replaces a variable by one of `count` copies in a block of memory; `slot` emits which. Where its
/// uses allow, the copies are interleaved element by element, so that work-items which use the same
/// index use adjacent addresses.
void place_copies(llvm::AllocaInst &variable, uint64_t size, llvm::Value *memory,
                  llvm::Value *count, llvm::function_ref<llvm::Value *(llvm::IRBuilder<> &)> slot);

} // namespace pinion::compiler::host
