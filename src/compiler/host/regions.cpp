#include "compiler/host/regions.h"

#include "compiler/calls.h"
#include "compiler/host/item_loops.h"
#include "compiler/host/live_values.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <map>
#include <set>

namespace pinion::compiler::host {
namespace {

using namespace llvm;

// Optimisers move arithmetic down past a barrier, as if its operands cost nothing to keep. Here an
// operation that uses up two values from before the barrier goes back, so that only one crosses.
void hoist_arithmetic_over(Instruction &barrier) {
    const auto is_used_up = [&](const Value *operand) {
        const auto *source = dyn_cast<Instruction>(operand);
        return source && source->hasOneUse() &&
               (source->getParent() != barrier.getParent() || source->comesBefore(&barrier));
    };
    for (Instruction &at :
         make_early_inc_range(make_range(barrier.getIterator(), barrier.getParent()->end())))
        if (isa<BinaryOperator>(at) && !at.isIntDivRem() && all_of(at.operands(), is_used_up)) {
            at.moveBefore(&barrier);
            at.dropLocation(); // or a breakpoint on its line would stop before the barrier
        }
}

// Gives each barrier an empty block in place of its call, numbered in the order of the code.
Barriers isolate_barriers(Function &function) {
    SmallVector<Instruction *> calls;
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function))
        for (Instruction &instruction : *block)
            if (is_barrier(instruction))
                calls.push_back(&instruction);
    for (Instruction *call : reverse(calls))
        hoist_arithmetic_over(*call);
    Barriers barriers;
    for (Instruction *call : calls) {
        BasicBlock *barrier = call->getParent()->splitBasicBlock(call, "barrier");
        barrier->splitBasicBlock(call->getNextNode());
        call->eraseFromParent();
        barriers.insert(barrier);
    }
    return barriers;
}

// Region 0 begins the kernel, and region i + 1 follows barrier i. The next number is the end.
class RegionBuilder {
public:
    explicit RegionBuilder(GroupFunction &group)
        : group_(group), function_(group.function()), builder_(group.prologue().getTerminator()),
          barriers_(isolate_barriers(function_)) {
        bool in_lockstep = true;
        if (!barriers_.empty()) {
            const Uniformity uniformity = analyze_uniformity(function_, barriers_);
            live_ = demote_live_values(group, barriers_, uniformity);
            in_lockstep = uniformity.in_lockstep;
        }
        for (const auto [place, block] : enumerate(function_))
            places_[&block] = place;
        next_region_ = builder_.CreateAlloca(builder_.getInt32Ty());
        if (!in_lockstep)
            awaited_regions_ = group.add_private_array(builder_.getInt32Ty(), Align(4));
    }

    std::vector<Row> build() {
        for (size_t region = 0; region <= end(); ++region)
            entries_.push_back(BasicBlock::Create(function_.getContext(), "region", &function_));
        for (size_t region = 0; region < end(); ++region)
            build_region(region);
        ReturnInst::Create(function_.getContext(), entries_.back());
        group_.prologue().getTerminator()->setSuccessor(0, entries_.front());
        DominatorTree dominators(function_);
        std::erase_if(rows_,
                      [&](const Row &row) { return !dominators.isReachableFromEntry(row.end); });
        EliminateUnreachableBlocks(function_);
        PromoteMemToReg(
            to_vector(map_range(live_, [](const LiveValue &value) { return value.variable; })),
            dominators);
        return rows_;
    }

private:
    using Blocks = SetVector<BasicBlock *>;
    using Exits = std::map<size_t, BasicBlock *>; // by the region that each leads to

    size_t end() const { return barriers_.size() + 1; }
    ConstantInt *number(size_t region) { return builder_.getInt32(static_cast<uint32_t>(region)); }
    BasicBlock *barrier_before(size_t region) const {
        return region == 0 || region == end() ? nullptr : barriers_[region - 1];
    }

    Blocks blocks_of(size_t region) const {
        BasicBlock *before = region == 0 ? &group_.prologue() : barrier_before(region);
        df_iterator_default_set<BasicBlock *> seen;
        seen.insert(barriers_.begin(), barriers_.end());
        Blocks blocks;
        for (BasicBlock *block : depth_first_ext(before->getSingleSuccessor(), seen))
            blocks.insert(block);
        return blocks;
    }

    // The end is always among them. A later pass removes its exit if that is unused.
    std::set<size_t> regions_after(const Blocks &blocks) const {
        std::set<size_t> regions{end()};
        for (BasicBlock *block : blocks)
            for (BasicBlock *next : successors(block))
                if (barriers_.contains(next))
                    regions.insert(find(barriers_, next) - barriers_.begin() + 1);
        return regions;
    }

    void build_region(size_t region) {
        const Blocks blocks = blocks_of(region);
        builder_.SetInsertPoint(entries_[region]);
        builder_.SetCurrentDebugLocation({});
        builder_.CreateStore(number(end()), next_region_);
        const DenseMap<const LiveValue *, Value *> shared =
            load_uniform_values(barrier_before(region));
        ItemLoops loops(group_, builder_, any_of(blocks, [](const BasicBlock *block) {
                            return any_of(*block, is_lane_operation);
                        }));
        BasicBlock *item_end = loops.add_block("item_end");

        if (awaited_regions_ && region != 0) {
            BasicBlock *takes_part = loops.add_block("takes_part");
            builder_.CreateCondBr(builder_.CreateICmpEQ(load_awaited_region(), number(region)),
                                  takes_part, item_end);
            builder_.SetInsertPoint(takes_part);
        }
        restore_values(barrier_before(region), blocks, shared);
        BasicBlock *item_start = builder_.GetInsertBlock();

        Exits exits;
        for (const size_t next : regions_after(blocks)) {
            builder_.SetInsertPoint(exits[next] = loops.add_block("exit"));
            save_values(barrier_before(next), blocks);
            builder_.CreateStore(number(next),
                                 awaited_regions_ ? element(awaited_regions_, builder_.getInt32Ty())
                                                  : next_region_);
            builder_.CreateBr(item_end);
        }
        BranchInst::Create(copy_blocks(blocks, exits), item_start);

        // Out of lockstep the earliest region goes next, so that those ahead wait for the rest.
        builder_.SetInsertPoint(item_end);
        if (awaited_regions_)
            builder_.CreateAtomicRMW(AtomicRMWInst::UMin, next_region_, load_awaited_region(), {},
                                     AtomicOrdering::Monotonic, SyncScope::SingleThread);
        rows_.push_back(loops.close(builder_));
        SwitchInst *onward = builder_.CreateSwitch(load_next_region(), entries_.back());
        for (size_t next = 1; next < end(); ++next)
            if (awaited_regions_ || exits.contains(next))
                onward->addCase(number(next), entries_[next]);
    }

    // Gives the copy of the first block. The copies keep the order of the source.
    BasicBlock *copy_blocks(const Blocks &blocks, const Exits &exits) {
        ValueToValueMapTy copy_of;
        for (const auto &[next, exit] : exits)
            if (next != end())
                copy_of[barrier_before(next)] = exit;
        SmallVector<BasicBlock *> copies;
        SmallVector<BasicBlock *> originals(blocks.getArrayRef());
        sort(originals,
             [&](BasicBlock *a, BasicBlock *b) { return places_.at(a) < places_.at(b); });
        for (BasicBlock *block : originals) {
            BasicBlock *copy = copies.emplace_back(CloneBasicBlock(block, copy_of, "", &function_));
            copy_of[block] = copy;
            for (PHINode &phi : copy->phis())
                phi.removeIncomingValueIf(
                    [&](unsigned i) { return !blocks.contains(phi.getIncomingBlock(i)); }, false);
        }
        remapInstructionsInBlocks(copies, copy_of);
        for (BasicBlock *copy : copies)
            if (isa<ReturnInst, UnreachableInst>(copy->getTerminator()))
                ReplaceInstWithInst(copy->getTerminator(), BranchInst::Create(exits.at(end())));
        return cast<BasicBlock>(copy_of[blocks.front()]);
    }

    // They are loaded before the loops over work-items, which overwrite them.
    DenseMap<const LiveValue *, Value *> load_uniform_values(BasicBlock *barrier) {
        DenseMap<const LiveValue *, Value *> loaded;
        for (const LiveValue &value : live_)
            if (value.is_uniform && value.barriers.contains(barrier))
                loaded[&value] = builder_.CreateLoad(value.type(), value.home);
        return loaded;
    }

    // Every variable that the region touches is set as a work-item starts, if only to poison. So
    // none carries a value from one work-item to the next.
    void restore_values(BasicBlock *barrier, const Blocks &blocks,
                        const DenseMap<const LiveValue *, Value *> &uniform) {
        for (const LiveValue &value : live_) {
            if (value.barriers.contains(barrier))
                builder_.CreateStore(value.is_uniform
                                         ? uniform.at(&value)
                                         : builder_.CreateLoad(value.type(), home_of(value)),
                                     value.variable);
            else if (blocks.contains(value.definition))
                builder_.CreateStore(PoisonValue::get(value.type()), value.variable);
        }
    }

    void save_values(BasicBlock *barrier, const Blocks &blocks) {
        for (const LiveValue &value : live_)
            if (value.barriers.contains(barrier) && blocks.contains(value.definition))
                builder_.CreateStore(builder_.CreateLoad(value.type(), value.variable),
                                     home_of(value));
    }

    Value *home_of(const LiveValue &value) {
        return value.is_uniform ? value.home : element(value.home, value.type());
    }
    Value *element(Value *array, Type *type) {
        return builder_.CreateInBoundsGEP(type, array, group_.item_index(builder_));
    }
    Value *load_next_region() { return builder_.CreateLoad(builder_.getInt32Ty(), next_region_); }
    Value *load_awaited_region() {
        return builder_.CreateLoad(builder_.getInt32Ty(),
                                   element(awaited_regions_, builder_.getInt32Ty()));
    }

    GroupFunction &group_;
    Function &function_;
    IRBuilder<> builder_;
    Barriers barriers_;
    DenseMap<BasicBlock *, size_t> places_; // in the function, before any is copied
    std::vector<LiveValue> live_;
    SmallVector<BasicBlock *> entries_;
    std::vector<Row> rows_;
    Value *next_region_;
    Value *awaited_regions_ = nullptr; // each work-item's own next region; null in lockstep
};

} // namespace

std::vector<Row> loop_over_work_items(GroupFunction &group) {
    return RegionBuilder(group).build();
}

} // namespace pinion::compiler::host
