// Ways round the faults that LLVM 19's NVPTX back end has with vectors. ptxas accepts its wrong
// code.
#pragma once

#include <llvm/IR/Module.h>

namespace pinion::compiler::gpu {

/// Must be the last change to the module, since an optimiser would undo it.
void avoid_vector_faults(llvm::Module &module);

} // namespace pinion::compiler::gpu
