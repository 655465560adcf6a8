// Compiling a large module on every core.
#pragma once

#include <llvm/IR/Module.h>

#include <functional>

namespace pinion::compiler::host {

/// Gives the object files that `compile` makes of the module, to be linked together. A large module
/// is cut between its functions, in a way that does not depend on the machine. `compile` is then
/// called from several threads, each time with a module in a context of its own.
std::vector<std::string>
compile_in_partitions(llvm::Module &module,
                      const std::function<std::string(llvm::Module &)> &compile);

} // namespace pinion::compiler::host
