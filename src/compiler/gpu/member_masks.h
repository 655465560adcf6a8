// Member masks for NVIDIA. A warp's lanes diverge where they branch, and reconverge only at an
// instruction whose mask names them.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Target/TargetMachine.h>

namespace pinion::compiler::gpu {

/// Works out the mask of each shuffle and ballot of NVIDIA's whose mask is 0, for "the lanes that
/// get here". A ballot at each divergent branch gives the mask of either side, and the earlier mask
/// holds again where the paths join. `activemask` would not do: it gives the lanes that happen to
/// be running at once.
void compute_member_masks(llvm::Function &entry, llvm::TargetMachine &machine);

} // namespace pinion::compiler::gpu
