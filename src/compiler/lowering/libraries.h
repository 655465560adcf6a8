// Linking in the built-in functions that a module calls.
#pragma once

#include "compiler/resources.h"

#include <llvm/IR/Module.h>

namespace pinion::compiler {

/// Takes each function from `own_library`, which is bitcode, or failing that from libclc.
void link_builtins(llvm::Module &module, llvm::ArrayRef<uint8_t> own_library);

/// Takes what the module lacks from a file of bitcode. `need` says, on failure, what it is for.
void link_library(llvm::Module &module, Resource library, const char *need);

} // namespace pinion::compiler
