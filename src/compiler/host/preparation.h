// The optimisation of each kernel while it is still written for one work-item.
#pragma once

#include "compiler/host/simd/widening.h"
#include "compiler/host/traversal.h"
#include "compiler/signature.h"

#include <llvm/Target/TargetMachine.h>

namespace pinion::compiler::host {

/// Leaves the kernels in the form that widens best, and gives their traversals, in the same order.
/// With `keeps_order` the work-items of a group run in the order of their linear IDs.
std::vector<Traversal> prepare_kernels(llvm::Module &module, llvm::TargetMachine &machine,
                                       const std::vector<Signature> &signatures,
                                       const simd::Processor &processor, bool keeps_order);

} // namespace pinion::compiler::host
