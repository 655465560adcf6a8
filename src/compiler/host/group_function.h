// The function that runs one work-group of a kernel, with pinion_kernel_function's signature.
#pragma once

#include "compiler/host/traversal.h"
#include "compiler/signature.h"

#include <llvm/IR/IRBuilder.h>

namespace pinion::compiler::host {

/// Tells the optimiser that a local ID is small, which spares the tests that its int does not wrap.
void bound_local_ids(llvm::Function &kernel);

/// The function's first block, the prologue, runs once for the group and reads the arguments. The
/// rest is the body, which is still written for one work-item: it asks for its local ID and calls
/// the barrier.
class GroupFunction {
public:
    /// Takes the kernel's body, and erases it. At most `max_lanes` work-items will run at once.
    GroupFunction(llvm::Function &kernel, const Signature &signature, Traversal traversal,
                  unsigned sub_group_size, unsigned max_lanes);

    const Signature &signature() const { return *signature_; }
    llvm::Function &function() const { return *function_; }
    llvm::BasicBlock &prologue() const { return function_->getEntryBlock(); }
    llvm::Value *local_size(unsigned dimension) const { return local_size_[dimension]; }

    /// Reserves an element of `type` for each work-item, and gives the array.
    llvm::Value *add_private_array(llvm::Type *type, llvm::Align alignment);
    /// Emits the work-item's index in such arrays.
    llvm::Value *item_index(llvm::IRBuilder<> &builder) const;

    llvm::Value *item_count() const;

    const Traversal &traversal() const { return traversal_; }
    unsigned sub_group_size() const { return sub_group_size_; }
    bool ignores_groups() const { return ignores_groups_; }
    /// Whether a work-item may spin until another writes.
    bool may_wait() const { return may_wait_; }
    /// Whether no two work-items share the place of a private variable, so that any may be
    /// suspended.
    bool has_own_variables() const { return has_own_variables_; }
    uint64_t local_memory_size() const { return local_memory_size_; }
    uint64_t private_memory_size() const { return private_memory_size_; }

private:
    llvm::IRBuilder<> in_prologue() const { return llvm::IRBuilder<>(prologue().getTerminator()); }
    llvm::Value *load_field(llvm::Type *type, size_t offset) const;
    llvm::Value *load_size(size_t array_offset, unsigned dimension) const;
    llvm::Value *reserve(size_t field, uint64_t &used, llvm::Value *count, llvm::Type *type,
                         llvm::Align alignment);

    void read_local_size();
    llvm::Value *read_argument(llvm::Argument &argument, const Parameter &parameter);
    void answer_queries();
    void place_local_variables();
    void place_private_variables(bool may_suspend, unsigned max_lanes);

    const Signature *signature_;
    llvm::Function *function_;
    llvm::BasicBlock *body_;
    std::array<llvm::Value *, 3> local_size_{};
    Traversal traversal_;
    unsigned sub_group_size_;
    bool may_wait_;
    bool has_own_variables_ = true;
    bool ignores_groups_ = true;
    uint64_t local_memory_size_ = 0;
    uint64_t private_memory_size_ = 0;
};

} // namespace pinion::compiler::host
