#include "compiler/host/reducible.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace pinion::compiler::host {

using namespace llvm;

namespace {

using Blocks = df_iterator_default_set<BasicBlock *>;

// The row's blocks in post-order, without its end.
SmallVector<BasicBlock *> blocks_of(const Row &row) {
    SmallPtrSet<BasicBlock *, 32> seen{row.end};
    SmallVector<BasicBlock *> blocks;
    copy(post_order_ext(row.start, seen), std::back_inserter(blocks));
    return blocks;
}

// An endless loop gets an exit that is never taken.
void add_missing_exits(const Row &row) {
    Blocks reach_end;
    reach_end.insert(row.index->getParent());
    const auto mark_paths_to = [&](BasicBlock *block) {
        for_each(inverse_depth_first_ext(block, reach_end), [](BasicBlock *) {});
    };
    mark_paths_to(row.end);
    for (BasicBlock *block : blocks_of(row)) {
        if (reach_end.contains(block))
            continue;
        BasicBlock *onward = block->splitBasicBlock(block->getTerminator());
        ReplaceInstWithInst(
            block->getTerminator(),
            BranchInst::Create(onward, row.end, ConstantInt::getTrue(block->getContext())));
        mark_paths_to(block);
    }
}

// The outermost cycle that lies within the row and has several entries, or null.
const Cycle *find_irreducible(const CycleInfo &cycles, const Row &row) {
    const BasicBlock *head = row.index->getParent();
    for (const Cycle *cycle : depth_first(cycles.getCycle(head)))
        if (!cycle->isReducible() && !cycle->contains(head))
            return cycle;
    return nullptr;
}

// All ways in go through a new header, which passes control on to the entry that was meant. The
// entry that comes first in the source is the top of the loop, and its back edges go there too.
// Edges to the other entries stay forward edges, so that lanes reconverge within a trip.
void add_header(const Cycle &cycle) {
    SetVector<BasicBlock *> entries;
    for (BasicBlock &block : *cycle.getHeader()->getParent())
        if (cycle.isEntry(&block))
            entries.insert(&block);
    SetVector<BasicBlock *> ways_in;
    const auto gather_edges = [&](BasicBlock *entry, bool from_inside) {
        const SmallVector<BasicBlock *> sources(
            make_filter_range(predecessors(entry), [&](BasicBlock *source) {
                return cycle.contains(source) == from_inside;
            }));
        ways_in.insert(SplitBlockPredecessors(entry, sources, ".way_in"));
    };
    for (BasicBlock *entry : entries)
        gather_edges(entry, false);
    gather_edges(entries.front(), true);
    SmallVector<BasicBlock *> guards;
    CreateControlFlowHub(nullptr, guards, ways_in, entries, "header");
}

} // namespace

void make_reducible(Function &function, ArrayRef<Row> rows) {
    for_each(rows, add_missing_exits);
    CycleInfo cycles;
    cycles.compute(function);
    for (const Row &row : rows) {
        while (const Cycle *cycle = find_irreducible(cycles, row)) {
            add_header(*cycle);
            cycles.clear();
            cycles.compute(function);
        }
    }
}

} // namespace pinion::compiler::host
