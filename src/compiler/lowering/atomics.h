// The atomic functions of OpenCL C 1.2 and 2.0.
#pragma once

#include <llvm/IR/Module.h>

namespace pinion::compiler {

/// LLVM's synchronisation scopes beside its default, the system. These are the names that AMD's
/// back end uses.
inline constexpr llvm::StringLiteral group_scope = "workgroup", device_scope = "agent";

/// Defines each atomic function that the module declares. There are thousands of overloads, and for
/// SPIR Clang would make each a call of a library, so they are made from their names as needed.
///
/// It also defines the fence that builtins/work_item.h declares. Without `has_scopes` all have the
/// scope of the system, except that a work-group's fence is that of a single thread.
void define_atomics(llvm::Module &module, bool has_scopes);

} // namespace pinion::compiler
