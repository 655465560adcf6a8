#include "compiler/host/suspension.h"

#include "compiler/calls.h"
#include "compiler/host/live_values.h"
#include "compiler/host/simd/yields.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace pinion::compiler::host {

using namespace llvm;

namespace {

// The variables that only this region uses, such as the lanes' masks.
SmallVector<AllocaInst *> own_variables(const Row &row) {
    const SmallVector<BasicBlock *> blocks = row.blocks_of_loops();
    const DenseSet<const BasicBlock *> region(blocks.begin(), blocks.end());
    SmallVector<AllocaInst *> variables;
    for (Instruction &at : row.start->getParent()->front())
        if (auto *variable = dyn_cast<AllocaInst>(&at);
            variable && variable != row.position && isAllocaPromotable(variable) &&
            all_of(at.users(), [&](const User *user) {
                return region.contains(cast<Instruction>(user)->getParent());
            }))
            variables.push_back(variable);
    return variables;
}

// Leaves each yield at the start of a block, with an empty block before it, which is the point
// where work-items are suspended and resumed.
Barriers isolate_yields(const Row &row) {
    Barriers points;
    for (BasicBlock *block : row.blocks_of_loops()) {
        const auto yield =
            find_if(*block, [](const Instruction &at) { return callee_of(at) == yield_function; });
        if (yield == block->end())
            continue;
        BasicBlock *point = block->splitBasicBlock(yield, "point");
        point->splitBasicBlock(yield);
        points.insert(point);
    }
    return points;
}

// Makes a variable of each value that is live at a point, unless all work-items can share it.
SmallVector<AllocaInst *> demote_state(const Row &row, const Barriers &points) {
    DominatorTree dominators(*row.start->getParent());
    PromoteMemToReg(own_variables(row), dominators);
    const LoopInfo loops(dominators);
    const Loop *all_items = loops.getLoopFor(row.before_loops->getSingleSuccessor());
    const auto live_values = [&] {
        SmallVector<Instruction *> live;
        for (BasicBlock *block : all_items->blocks())
            for (Instruction &at : *block)
                if (!barriers_crossed(at, points).empty())
                    live.push_back(&at);
        return live;
    };
    bool has_moved = false;
    for (Instruction *value : live_values())
        all_items->makeLoopInvariant(value, has_moved);
    SmallVector<AllocaInst *> state{row.position};
    for (Instruction *value : live_values())
        state.push_back(DemoteRegToStack(*value));
    return state;
}

// A suspended work-item's state is in a frame. Each round resumes the frames in order, and those
// that are suspended again are written from the first frame on:
//
//     point:     when the turn is over, save to frame `kept++`, and go on with the next work-item
//     dispatch:  if `next` is not 0, a resumed work-item has stopped, so go to the scheduler
//     scheduler: resume frame `next++`; after the last one, start a round of `kept` frames
class SchedulerBuilder {
public:
    SchedulerBuilder(GroupFunction &group, const Row &row, SmallVector<AllocaInst *> state)
        : row_(row), builder_(group.prologue().getTerminator()), state_(std::move(state)),
          time_left_(add_counter()), kept_(add_counter()), next_(add_counter()),
          count_(add_counter()) {
        for (const AllocaInst *variable : state_)
            frame_size_ += size_of(*variable);
        // The group's memory has room for a frame for each whole vector. A sub-group may be short.
        const auto bytes = [&](uint64_t size) {
            return ArrayType::get(builder_.getInt8Ty(), size);
        };
        first_frame_ = builder_.CreateAlloca(bytes(frame_size_));
        other_frames_ =
            group.add_private_array(bytes(divideCeil(frame_size_, row_.width)), Align(1));
    }

    void build(const Barriers &points) {
        BasicBlock *scheduler = add_block("scheduler");
        row_.after_loops->getSinglePredecessor()->getTerminator()->replaceSuccessorWith(
            row_.after_loops, scheduler);
        BasicBlock *fresh = row_.dispatch->splitBasicBlock(row_.dispatch->getFirstNonPHI());
        row_.dispatch->getTerminator()->eraseFromParent();
        builder_.SetInsertPoint(row_.dispatch);
        builder_.CreateStore(builder_.getInt64(simd::first_turn), time_left_);
        builder_.CreateCondBr(builder_.CreateIsNull(load(next_)), fresh, scheduler);

        SwitchInst *resumptions = build_scheduler(scheduler);
        for (BasicBlock *point : points)
            build_point(*point, *resumptions);
    }

private:
    static uint64_t size_of(const AllocaInst &variable) {
        return *variable.getAllocationSize(variable.getDataLayout());
    }
    BasicBlock *add_block(const char *name) {
        return BasicBlock::Create(builder_.getContext(), name, row_.start->getParent());
    }
    AllocaInst *add_counter() {
        AllocaInst *counter = builder_.CreateAlloca(builder_.getInt64Ty());
        builder_.CreateStore(builder_.getInt64(0), counter);
        return counter;
    }
    Value *load(Value *counter) { return builder_.CreateLoad(builder_.getInt64Ty(), counter); }
    Value *post_increment(Value *counter, uint64_t step = 1) {
        Value *before = load(counter);
        builder_.CreateStore(builder_.CreateAdd(before, builder_.getInt64(step)), counter);
        return before;
    }

    Value *frame_at(Value *index) {
        Value *offset = builder_.CreateMul(builder_.CreateSub(index, builder_.getInt64(1)),
                                           builder_.getInt64(frame_size_));
        return builder_.CreateSelect(builder_.CreateIsNull(index), first_frame_,
                                     builder_.CreatePtrAdd(other_frames_, offset));
    }

    // A frame starts with the number of its point.
    void copy_state(Value *frame, bool saves) {
        uint64_t offset = sizeof(uint32_t);
        for (AllocaInst *variable : state_) {
            Value *place = builder_.CreatePtrAdd(frame, builder_.getInt64(offset));
            builder_.CreateMemCpy(saves ? place : variable, {}, saves ? variable : place, {},
                                  size_of(*variable));
            offset += size_of(*variable);
        }
    }

    // It leaves the counters at 0, ready for the region to run again.
    SwitchInst *build_scheduler(BasicBlock *scheduler) {
        BasicBlock *new_round = add_block("new_round");
        BasicBlock *resume = add_block("resume");
        builder_.SetInsertPoint(scheduler);
        builder_.CreateCondBr(builder_.CreateICmpEQ(load(next_), load(count_)), new_round, resume);

        builder_.SetInsertPoint(new_round);
        Value *kept = load(kept_);
        builder_.CreateStore(kept, count_);
        for (Value *counter : {kept_, next_})
            builder_.CreateStore(builder_.getInt64(0), counter);
        builder_.CreateCondBr(builder_.CreateIsNull(kept), row_.after_loops, resume);

        builder_.SetInsertPoint(resume);
        Value *frame = frame_at(post_increment(next_));
        copy_state(frame, false);
        Value *point = builder_.CreateAlignedLoad(builder_.getInt32Ty(), frame, Align(1));
        BasicBlock *no_point = add_block("no_point");
        IRBuilder<>(no_point).CreateUnreachable();
        return builder_.CreateSwitch(point, no_point);
    }

    void build_point(BasicBlock &point, SwitchInst &resumptions) {
        BasicBlock *onward = point.getSingleSuccessor();
        auto *yield = &*find_if(
            *onward, [](const Instruction &at) { return callee_of(at) == yield_function; });
        Value *cost = yield->getOperand(0);
        builder_.SetInsertPoint(yield);
        builder_.CreateStore(builder_.CreateSub(load(time_left_), cost), time_left_);
        yield->eraseFromParent();

        ConstantInt *number = builder_.getInt32(resumptions.getNumCases());
        builder_.SetInsertPoint(add_block("new_turn"));
        resumptions.addCase(number, builder_.GetInsertBlock());
        // A cost that differs between work-items has become a variable, and is read again.
        if (auto *saved = dyn_cast<LoadInst>(cost); saved && saved->getParent() == onward)
            cost = builder_.Insert(saved->clone());
        builder_.CreateStore(builder_.CreateMul(cost, builder_.getInt64(simd::trips_in_a_turn)),
                             time_left_);
        builder_.CreateBr(&point);

        BasicBlock *suspend = add_block("suspend");
        point.getTerminator()->eraseFromParent();
        builder_.SetInsertPoint(&point);
        builder_.CreateCondBr(builder_.CreateICmpSGT(load(time_left_), builder_.getInt64(0)),
                              onward, suspend,
                              MDBuilder(point.getContext()).createLikelyBranchWeights());

        builder_.SetInsertPoint(suspend);
        Value *frame = frame_at(post_increment(kept_));
        builder_.CreateAlignedStore(number, frame, Align(1));
        copy_state(frame, true);
        post_increment(row_.position, row_.width);
        builder_.CreateBr(row_.dispatch);
    }

    const Row &row_;
    IRBuilder<> builder_;
    SmallVector<AllocaInst *> state_;
    AllocaInst *time_left_, *kept_, *next_, *count_;
    uint64_t frame_size_ = sizeof(uint32_t);
    Value *first_frame_, *other_frames_;
};

} // namespace

void suspend_at_yields(GroupFunction &group, const Row &row) {
    const Barriers points = isolate_yields(row);
    if (!points.empty())
        SchedulerBuilder(group, row, demote_state(row, points)).build(points);
}

} // namespace pinion::compiler::host
