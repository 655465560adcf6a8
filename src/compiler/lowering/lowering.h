// The steps between the front end and a target layer, the same for every target.
#pragma once

#include "compiler/target.h"

namespace pinion::compiler {

/// Leaves one function for each kernel, with flat pointers and everything inlined. An image or a
/// sampler is then a pointer to kernel.h's struct. The only calls left are to intrinsics, to those
/// of calls.h, and to __pinion_ functions of the target's library.
void lower(llvm::Module &module, const std::vector<Signature> &kernels, Target &target,
           const Options &options);

} // namespace pinion::compiler
