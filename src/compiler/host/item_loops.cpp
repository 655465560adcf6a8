#include "compiler/host/item_loops.h"

#include "compiler/calls.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/CFG.h>

namespace pinion::compiler::host {

using namespace llvm;

ItemLoops::ItemLoops(const GroupFunction &group, IRBuilder<> &builder, bool has_sub_groups)
    : group_(group),
      order_{group.traversal().row_dimension, 1 - group.traversal().row_dimension, 2} {
    const auto enter = [&](const char *name) {
        builder.SetInsertPoint(builder.CreateBr(add_block(name))->getSuccessor(0));
    };
    enter("loops");
    row_.before_loops = builder.GetInsertBlock();
    Type *size = builder.getInt64Ty();
    Value *row_start = builder.getInt64(0);
    for (unsigned d = 2; d != 0 && !has_sub_groups; --d) {
        BasicBlock *before = builder.GetInsertBlock();
        enter("rows");
        PHINode *id = builder.CreatePHI(size, 2, "local_id");
        id->addIncoming(builder.getInt64(0), before);
        outer_.insert(outer_.begin(), id);
        ids_[order_[d]] = id;
        row_start = builder.CreateNUWMul(builder.CreateNUWAdd(row_start, id),
                                         group.local_size(order_[d - 1]));
    }
    row_.sub_group_size = has_sub_groups ? group.sub_group_size() : 0;
    row_.position = IRBuilder<>(&group.prologue().front()).CreateAlloca(size);
    builder.CreateStore(builder.getInt64(0), row_.position);
    enter("head");
    row_.dispatch = builder.GetInsertBlock();
    row_.index = builder.CreateLoad(size, row_.position);
    row_.has_more = cast<ICmpInst>(builder.CreateICmpULT(
        row_.index, has_sub_groups ? group.item_count() : group.local_size(order_[0])));
    builder.CreateCondBr(row_.has_more, row_.start = add_block("item"), add_block("row_done"));

    builder.SetInsertPoint(row_.start);
    ids_[order_[0]] = row_.index;
    item_index_ = linear_id_ = builder.CreateNUWAdd(row_start, row_.index);
    if (has_sub_groups) {
        derive_ids(builder);
    } else if (order_[0] != 0) {
        linear_id_ = ids_[2];
        for (const unsigned d : {1U, 0U})
            linear_id_ = builder.CreateNUWAdd(builder.CreateNUWMul(linear_id_, group.local_size(d)),
                                              ids_[d]);
    }
}

BasicBlock *ItemLoops::add_block(const char *name) const {
    return BasicBlock::Create(group_.function().getContext(), name, &group_.function());
}

void ItemLoops::derive_ids(IRBuilder<> &builder) {
    Value *rest = builder.CreateTrunc(row_.index, builder.getInt32Ty());
    for (unsigned d = 0; d < 3; ++d) {
        Value *size = builder.CreateTrunc(group_.local_size(d), builder.getInt32Ty());
        ids_[d] = builder.CreateZExt(d == 2 ? rest : builder.CreateURem(rest, size),
                                     builder.getInt64Ty());
        rest = builder.CreateUDiv(rest, size);
    }
}

// A group is never empty, so the outer loops test at the end.
Row ItemLoops::close(IRBuilder<> &builder) {
    BasicBlock *head = row_.index->getParent();
    BasicBlock *next = add_block("next_item");
    row_.end = builder.CreateBr(next)->getParent();
    builder.SetInsertPoint(next);
    builder.CreateStore(builder.CreateNUWAdd(row_.index, builder.getInt64(1)), row_.position);
    builder.CreateBr(head);
    answer_queries(*next);

    builder.SetInsertPoint(head->getTerminator()->getSuccessor(1));
    for (const auto [i, id] : enumerate(outer_)) {
        Value *following = builder.CreateAdd(id, builder.getInt64(1), "", true, true);
        id->addIncoming(following, builder.GetInsertBlock());
        BasicBlock *after = add_block("rows_done");
        builder.CreateCondBr(builder.CreateICmpULT(following, group_.local_size(order_[i + 1])),
                             id->getParent(), after);
        builder.SetInsertPoint(after);
    }
    row_.after_loops = builder.CreateBr(add_block("after_loops"))->getSuccessor(0);
    builder.SetInsertPoint(row_.after_loops);
    return row_;
}

// Leaves only the queries about lanes, which widening replaces.
void ItemLoops::answer_queries(BasicBlock &next) {
    df_iterator_default_set<BasicBlock *> seen;
    seen.insert(&next);
    for (BasicBlock *block : depth_first_ext(row_.start, seen)) {
        for (Instruction &at : make_early_inc_range(*block)) {
            const std::optional<Query> query = Query::of(at);
            if (!query)
                continue;
            IRBuilder<> builder(&at);
            const unsigned size = group_.sub_group_size();
            if (query->what == Query::local_id)
                replace(at, ids_[query->dimension]);
            else if (query->what == Query::local_linear_id)
                replace(at, linear_id_);
            else if (query->what == Query::item_index)
                replace(at, item_index_);
            else if (query->what == Query::sub_group_lane)
                replace(at, row_.sub_group_size != 0 ? Query{Query::vector_lane}.ask(builder)
                                                     : builder.CreateAnd(linear_id_, size - 1));
            else if (query->what == Query::sub_group_id && row_.sub_group_size == 0)
                replace(at, builder.CreateLShr(linear_id_, Log2_32(size)));
        }
    }
}

} // namespace pinion::compiler::host
