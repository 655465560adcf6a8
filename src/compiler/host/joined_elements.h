// The built-in functions of vectors work on one element after another. This undoes that.
#pragma once

#include <llvm/IR/Function.h>

namespace pinion::compiler::host {

/// Where a vector is put together from one formula for each element, computes it as a vector.
void join_elements(llvm::Function &kernel);

} // namespace pinion::compiler::host
