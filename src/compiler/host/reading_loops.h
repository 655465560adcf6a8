// The loops that the preparing passes may unroll or repeat.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

namespace pinion::compiler::host {

/// Whether the loop is one block, with a preheader, and has no side effects.
inline bool is_one_reading_block(const llvm::Loop &loop) {
    return loop.getNumBlocks() == 1 && loop.getLoopPreheader() &&
           llvm::none_of(*loop.getHeader(),
                         [](const llvm::Instruction &at) { return at.mayHaveSideEffects(); });
}

} // namespace pinion::compiler::host
