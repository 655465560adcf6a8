// The loops that take a region through a group's work-items.
#pragma once

#include "compiler/host/group_function.h"
#include "compiler/host/rows.h"

namespace pinion::compiler::host {

/// A row runs along the group's row dimension, in loops over the other two. If the code uses
/// sub-group functions, the whole group is one row instead, because a sub-group may span several.
class ItemLoops {
public:
    /// Leaves the builder where a work-item starts.
    ItemLoops(const GroupFunction &group, llvm::IRBuilder<> &builder, bool has_sub_groups);

    llvm::BasicBlock *add_block(const char *name) const;

    /// Takes the builder from where a work-item ends to after the loops, and replaces the queries
    /// of IDs.
    Row close(llvm::IRBuilder<> &builder);

private:
    void derive_ids(llvm::IRBuilder<> &builder);
    void answer_queries(llvm::BasicBlock &next);

    const GroupFunction &group_;
    Row row_{};
    std::array<unsigned, 3> order_;               // of the dimensions, from the row's outwards
    llvm::SmallVector<llvm::PHINode *, 2> outer_; // the inner one first
    std::array<llvm::Value *, 3> ids_{};
    llvm::Value *item_index_ = nullptr;
    llvm::Value *linear_id_ = nullptr;
};

} // namespace pinion::compiler::host
