// What one work-item runs between two barriers.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

namespace pinion::compiler::simd {

/// Reducible blocks with one entry and one exit, whose loops are in simplified and LCSSA form. No
/// value that they define is used outside, and all that they take from outside is the same for each
/// work-item, except the index.
class ItemCode {
public:
    ItemCode(llvm::BasicBlock &entry, llvm::BasicBlock &exit, llvm::Value &index,
             const llvm::LoopInfo &loops);

    /// The blocks, in an order where only the back edges of loops lead back, and a loop's blocks
    /// are adjacent.
    const std::vector<llvm::BasicBlock *> &blocks() const { return blocks_; }
    unsigned position_of(const llvm::BasicBlock *block) const { return positions_.at(block); }
    bool defines(const llvm::Value *value) const;
    /// The work-item's index in its row, which grows by one from each work-item to the next.
    llvm::Value &index() const { return index_; }

    /// The number of the work-item's own loops around a block.
    unsigned depth_of(const llvm::BasicBlock *block) const;
    /// Those loops, the innermost first.
    llvm::SmallVector<const llvm::Loop *> loops_around(const llvm::BasicBlock *block) const;
    /// All of its own loops, in the order of their headers.
    llvm::SmallVector<const llvm::Loop *> loops() const;
    bool has_loops() const { return !loops().empty(); }
    bool is_loop_header(const llvm::BasicBlock *block) const { return loops_.isLoopHeader(block); }

private:
    llvm::Value &index_;
    const llvm::LoopInfo &loops_;
    std::vector<llvm::BasicBlock *> blocks_;
    llvm::DenseMap<const llvm::BasicBlock *, unsigned> positions_;
};

} // namespace pinion::compiler::simd
