// The order in which a group's work-items run, chosen from how the kernel goes through memory.
#pragma once

#include "compiler/signature.h"

#include <llvm/IR/Function.h>

namespace pinion::compiler::host {

struct Traversal {
    /// The dimension, 0 or 1, along which neighbouring work-items share a vector.
    unsigned row_dimension = 0;
    /// Whether the kernel is also contiguous across the rows, as a transposition is.
    bool prefers_squares = false;
};

Traversal choose_traversal(llvm::Function &kernel, const Signature &signature);

} // namespace pinion::compiler::host
