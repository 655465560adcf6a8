// The order in which blocks run after a divergent branch.
#pragma once

#include "compiler/host/simd/item_code.h"

#include <llvm/ADT/BitVector.h>

namespace pinion::compiler::simd {

/// Lanes wait at the block that they come to, and the earliest block with any lanes runs next. So
/// they reconverge as soon as they can, and no block runs without a lane. This class knows where
/// lanes may be waiting; where none can be, a branch stays as it is and needs no mask.
///
/// A block is identified by its position in ItemCode::blocks().
class Schedule {
public:
    /// Where control goes. Unless lanes are sure to be there, the block's mask is tested first.
    struct Step {
        unsigned block;
        bool is_sure;
    };

    explicit Schedule(const ItemCode &code);

    /// Records that a block's branch may send its lanes different ways.
    void mark_divergent(unsigned block);
    bool diverges_at(unsigned block) const { return divergent_[block]; }

    /// Where other lanes may be while a block runs.
    const llvm::BitVector &waiting(unsigned block) const { return waiting_[block]; }
    bool has_all_lanes(unsigned block) const { return waiting_[block].none(); }
    /// Whether lanes may come to a block at different moments, and then run it together.
    bool reconverges_at(unsigned block) const;

    Step after_edge(unsigned from, unsigned to) const;
    Step after_divergence(unsigned block) const;
    /// For a block that turns out to have no lanes.
    Step after_skip(unsigned block) const { return first_of(waiting_[block]); }

private:
    static Step first_of(const llvm::BitVector &blocks);
    llvm::BitVector waiting_after_divergence(unsigned block) const;
    bool propagate(llvm::BitVector blocks);

    const ItemCode &code_;
    llvm::BitVector divergent_;
    std::vector<llvm::BitVector> waiting_;
};

} // namespace pinion::compiler::simd
