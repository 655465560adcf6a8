// The atomic functions of OpenCL C 1.2 and 2.0.
#pragma once

#include "compiler/calls.h"

#include <llvm/IR/Module.h>

namespace pinion::compiler {

/// Defines each atomic function that the module declares. There are thousands of overloads, and for
/// SPIR Clang would make each a call of a library, so they are made from their names as needed.
///
/// It also defines the fence that builtins/work_item.h declares. Without `has_scopes` all have the
/// scope of the system, except that a work-group's fence is that of a single thread.
void define_atomics(llvm::Module &module, bool has_scopes);

} // namespace pinion::compiler
