// Built-in functions that a library lacks, made from the overloads that it has.
#pragma once

#include <llvm/IR/Module.h>

namespace pinion::compiler {

bool is_missing_builtin(const llvm::Function &function);

/// Defines each missing built-in of `module` that `library` has only in another form, as a call of
/// that form. One for global pointers serves all pointers, one for scalars serves vectors element
/// by element, and one for floats serves halves. So a library must have each overload for which
/// that would be wrong.
void forward_to_overloads(llvm::Module &module, const llvm::Module &library);

} // namespace pinion::compiler
