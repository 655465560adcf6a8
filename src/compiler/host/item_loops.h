// The loops that take a region through a group's work-items.
#pragma once

#include "compiler/host/group_function.h"
#include "compiler/host/rows.h"

namespace pinion::compiler::host {

/// A row runs along dimension 0, in loops over the other two. If the code uses sub-group functions,
/// the whole group is one row instead, because a sub-group may span several.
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
    llvm::SmallVector<llvm::PHINode *, 2> outer_; // dimension 1, then 2
    std::array<llvm::Value *, 3> ids_{};
    llvm::Value *linear_id_ = nullptr;
};

} // namespace pinion::compiler::host
