// OpenCL C's printf, in terms of C's.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace pinion::compiler {

/// Emits a call that takes a C format and its arguments, and gives an int that is negative on
/// failure. Each argument is an int, a long long, a double or a pointer.
using EmitPrintf =
    llvm::function_ref<llvm::Value *(llvm::IRBuilder<> &, llvm::ArrayRef<llvm::Value *>)>;

/// Checks each call against its format, and rewrites both. Vectors are printed lane by lane.
void lower_printf(llvm::Module &module, unsigned variable_space, EmitPrintf emit);

} // namespace pinion::compiler
