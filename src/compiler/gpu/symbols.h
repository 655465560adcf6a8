// Symbols for the kernels and variables whose own names a vendor's tools would refuse or misread.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/JSON.h>

namespace pinion::compiler::gpu {

/// Renames those definitions. Gives the new symbol of each that the host can look up, by its name.
llvm::json::Object rename_unsafe_symbols(llvm::Module &module);

} // namespace pinion::compiler::gpu
