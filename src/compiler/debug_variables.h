// Keeping a kernel's variables where a debugger can find them, whichever work-item is running.
#pragma once

#include <llvm/IR/Function.h>

namespace pinion::compiler {

/// Before lowering: holds each variable that has debug information in memory.
void hold_debug_variables(llvm::Function &function);

/// On the host, once the function's first block is the prologue of a group. Each variable gets a
/// slot there, which points at the running work-item's copy, and the debugger looks through that.
void describe_debug_variables(llvm::Function &group);

} // namespace pinion::compiler
