#include "compiler/host/regions.h"

#include "compiler/host/live_values.h"
#include "compiler/lowering.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace pinion::compiler::host {
namespace {

using namespace llvm;

// Gives each barrier an empty block in place of its call, numbered in the order of the code.
Barriers isolate_barriers(Function &function) {
    SmallVector<Instruction *> calls;
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function))
        for (Instruction &instruction : *block)
            if (is_barrier(instruction))
                calls.push_back(&instruction);
    Barriers barriers;
    for (Instruction *call : calls) {
        BasicBlock *barrier = call->getParent()->splitBasicBlock(call, "barrier");
        barrier->splitBasicBlock(call->getNextNode());
        call->eraseFromParent();
        barriers.insert(barrier);
    }
    return barriers;
}

// Loops over the local IDs, dimension 0 innermost. A group is never empty, so they test at the end.
class ItemLoops {
public:
    /// Leaves the builder where a work-item starts.
    ItemLoops(const GroupFunction &group, IRBuilder<> &builder) : group_(group) {
        for (const unsigned d : {2U, 1U, 0U}) {
            BasicBlock *before = builder.GetInsertBlock();
            builder.SetInsertPoint(builder.CreateBr(add_block("item"))->getSuccessor(0));
            ids_[d] = builder.CreatePHI(builder.getInt64Ty(), 2, "local_id");
            ids_[d]->addIncoming(builder.getInt64(0), before);
        }
    }

    BasicBlock *add_block(const char *name) const {
        return BasicBlock::Create(group_.function().getContext(), name, &group_.function());
    }

    /// Takes the builder from where a work-item ends to after the loops.
    void close(IRBuilder<> &builder) {
        BasicBlock *item_end = builder.GetInsertBlock();
        for (const unsigned d : {0U, 1U, 2U}) {
            Value *next = builder.CreateAdd(ids_[d], builder.getInt64(1), "", true, true);
            ids_[d]->addIncoming(next, builder.GetInsertBlock());
            BasicBlock *after = add_block("items_done");
            builder.CreateCondBr(builder.CreateICmpULT(next, group_.local_size(d)),
                                 ids_[d]->getParent(), after);
            builder.SetInsertPoint(after);
        }
        finish_body(*item_end);
    }

private:
    // Answers the local IDs, and tells the vectoriser that work-items do not depend on each other.
    void finish_body(BasicBlock &item_end) {
        LLVMContext &context = item_end.getContext();
        MDNode *accesses = MDNode::getDistinct(context, {});
        df_iterator_default_set<BasicBlock *> seen;
        seen.insert(item_end.getTerminator()->getSuccessor(1));
        for (BasicBlock *block : depth_first_ext(ids_[0]->getParent(), seen)) {
            for (Instruction &instruction : make_early_inc_range(*block)) {
                if (const std::optional<Query> query = Query::of(instruction))
                    replace(instruction, ids_[query->dimension]);
                else if (instruction.mayReadOrWriteMemory() && !group_.shares_stack())
                    instruction.setMetadata(LLVMContext::MD_access_group, accesses);
            }
        }

        const auto hint = [&](StringRef name, Metadata *value) {
            return MDNode::get(context, {MDString::get(context, name), value});
        };
        // Rows of 8 or 16 work-items are common, and would never fill an interleaved loop.
        Metadata *one = ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), 1));
        MDNode *loop = MDNode::getDistinct(
            context, {nullptr, hint("llvm.loop.parallel_accesses", accesses),
                      hint("llvm.loop.interleave.count", one),
                      MDNode::get(context, MDString::get(context, "llvm.loop.unroll.disable"))});
        loop->replaceOperandWith(0, loop);
        item_end.getTerminator()->setMetadata(LLVMContext::MD_loop, loop);
    }

    const GroupFunction &group_;
    std::array<PHINode *, 3> ids_{};
};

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
        next_region_ = builder_.CreateAlloca(builder_.getInt32Ty());
        if (!in_lockstep)
            awaited_regions_ = group.add_private_array(builder_.getInt32Ty(), Align(4));
    }

    void build() {
        for (size_t region = 0; region <= end(); ++region)
            entries_.push_back(BasicBlock::Create(function_.getContext(), "region", &function_));
        for (size_t region = 0; region < end(); ++region)
            build_region(region);
        ReturnInst::Create(function_.getContext(), entries_.back());
        group_.prologue().getTerminator()->setSuccessor(0, entries_.front());
        EliminateUnreachableBlocks(function_);
    }

private:
    using Blocks = SetVector<BasicBlock *>;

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

    void build_region(size_t region) {
        const Blocks blocks = blocks_of(region);
        builder_.SetInsertPoint(entries_[region]);
        builder_.SetCurrentDebugLocation({});
        builder_.CreateStore(number(end()), next_region_);
        ItemLoops loops(group_, builder_);
        BasicBlock *item_end = loops.add_block("item_end");

        if (awaited_regions_ && region != 0) {
            BasicBlock *takes_part = loops.add_block("takes_part");
            builder_.CreateCondBr(builder_.CreateICmpEQ(load_awaited_region(), number(region)),
                                  takes_part, item_end);
            builder_.SetInsertPoint(takes_part);
        }
        restore_values(barrier_before(region), blocks);
        BasicBlock *item_start = builder_.GetInsertBlock();

        // An exit for each barrier, and one for the end. Those that go unused are swept up later.
        SmallVector<BasicBlock *> exits;
        for (size_t next = 1; next <= end(); ++next) {
            builder_.SetInsertPoint(exits.emplace_back(loops.add_block("exit")));
            save_varying_values(barrier_before(next), blocks);
            builder_.CreateStore(number(next),
                                 awaited_regions_ ? element(awaited_regions_, builder_.getInt32Ty())
                                                  : next_region_);
            builder_.CreateBr(item_end);
        }
        BranchInst::Create(copy_blocks(blocks, exits), item_start);

        // Out of lockstep the earliest region goes next, so that those ahead wait for the rest.
        builder_.SetInsertPoint(item_end);
        if (awaited_regions_)
            builder_.CreateStore(builder_.CreateBinaryIntrinsic(Intrinsic::umin, load_next_region(),
                                                                load_awaited_region()),
                                 next_region_);
        loops.close(builder_);

        save_uniform_values(blocks);
        SwitchInst *onward = builder_.CreateSwitch(load_next_region(), entries_.back());
        for (size_t next = 1; next < end(); ++next)
            if (awaited_regions_ || !pred_empty(exits[next - 1]))
                onward->addCase(number(next), entries_[next]);
    }

    // Gives the copy of the first block.
    BasicBlock *copy_blocks(const Blocks &blocks, ArrayRef<BasicBlock *> exits) {
        ValueToValueMapTy copy_of;
        for (auto [barrier, exit] : zip(barriers_, exits))
            copy_of[barrier] = exit;
        SmallVector<BasicBlock *> copies;
        for (BasicBlock *block : blocks) {
            BasicBlock *copy = copies.emplace_back(CloneBasicBlock(block, copy_of, "", &function_));
            copy_of[block] = copy;
            for (PHINode &phi : copy->phis())
                phi.removeIncomingValueIf(
                    [&](unsigned i) { return !blocks.contains(phi.getIncomingBlock(i)); }, false);
        }
        remapInstructionsInBlocks(copies, copy_of);
        for (BasicBlock *copy : copies)
            if (isa<ReturnInst>(copy->getTerminator()))
                ReplaceInstWithInst(copy->getTerminator(), BranchInst::Create(exits.back()));
        return copies.front();
    }

    // Every variable that the region touches is set as a work-item starts, if only to poison. So
    // none carries a value from one work-item to the next, which would stop the vectoriser.
    void restore_values(BasicBlock *barrier, const Blocks &blocks) {
        for (const LiveValue &value : live_) {
            Type *type = value.variable->getAllocatedType();
            if (value.barriers.contains(barrier))
                builder_.CreateStore(builder_.CreateLoad(type, value.is_uniform
                                                                   ? value.home
                                                                   : element(value.home, type)),
                                     value.variable);
            else if (blocks.contains(value.definition))
                builder_.CreateStore(PoisonValue::get(type), value.variable);
        }
    }

    void save_varying_values(BasicBlock *barrier, const Blocks &blocks) {
        for (const LiveValue &value : live_)
            if (!value.is_uniform && value.barriers.contains(barrier) &&
                blocks.contains(value.definition))
                save(value, element(value.home, value.variable->getAllocatedType()));
    }

    // After the loops, so that every work-item has read the old value. The last one's copy serves.
    void save_uniform_values(const Blocks &blocks) {
        for (const LiveValue &value : live_)
            if (value.is_uniform && blocks.contains(value.definition))
                save(value, value.home);
    }

    void save(const LiveValue &value, Value *place) {
        builder_.CreateStore(
            builder_.CreateLoad(value.variable->getAllocatedType(), value.variable), place);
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
    std::vector<LiveValue> live_;
    SmallVector<BasicBlock *> entries_;
    Value *next_region_;
    Value *awaited_regions_ = nullptr; // each work-item's own next region; null in lockstep
};

} // namespace

void loop_over_work_items(GroupFunction &group) {
    RegionBuilder(group).build();
}

} // namespace pinion::compiler::host
