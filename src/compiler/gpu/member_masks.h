// The lanes of a warp drift apart where they branch, and meet only at an instruction that names
// them.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Target/TargetMachine.h>

namespace pinion::compiler::gpu {

/// Works out the mask of each shuffle and ballot of NVIDIA's whose mask is 0, for "the lanes that
/// get here". Lanes part with a ballot at a divergent branch, and are together again where its
/// paths join. `activemask` would not do: it gives the lanes that happen to be running at once.
void compute_member_masks(llvm::Function &entry, llvm::TargetMachine &machine);

} // namespace pinion::compiler::gpu
