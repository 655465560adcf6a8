#include "compiler/host/suspension.h"

#include "compiler/host/live_values.h"
#include "compiler/host/simd/polling.h"

#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace pinion::compiler::host {

using namespace llvm;

namespace {

// Most such loops only retry a compare-and-swap, and end long before this many trips.
constexpr uint64_t trips_in_a_turn = 16;

// Puts an empty block on each back edge of the row's waiting loops.
Barriers isolate_suspension_points(const Row &row) {
    const DominatorTree dominators(*row.start->getParent());
    const LoopInfo loops(dominators);
    SmallSetVector<std::pair<BasicBlock *, BasicBlock *>, 4> edges;
    for (const Loop *loop : loops.getLoopFor(row.dispatch)->getLoopsInPreorder()) {
        if (loop->contains(row.index) || !simd::may_wait(*loop))
            continue;
        for (BasicBlock *latch : predecessors(loop->getHeader()))
            if (loop->contains(latch))
                edges.insert({latch, loop->getHeader()});
    }
    Barriers points;
    for (const auto &[latch, header] : edges) {
        BasicBlock *point = SplitBlockPredecessors(header, latch, ".waits");
        points.insert(point->splitBasicBlock(point->getTerminator()));
    }
    return points;
}

// What a suspended work-item must keep, as variables: the values that are live at a point, and the
// variables that only this region uses, such as the lanes' masks.
SmallVector<AllocaInst *> demote_state(const Row &row, const Barriers &points) {
    const SmallVector<BasicBlock *> blocks = row.blocks_of_loops();
    SmallVector<Instruction *> live;
    for (BasicBlock *block : blocks)
        for (Instruction &at : *block)
            if (!barriers_crossed(at, points).empty())
                live.push_back(&at);
    for (Instruction *value : live)
        DemoteRegToStack(*value);

    const DenseSet<const BasicBlock *> region(blocks.begin(), blocks.end());
    SmallVector<AllocaInst *> state;
    for (Instruction &at : row.start->getParent()->front())
        if (isa<AllocaInst>(at) && &at != row.position && !at.use_empty() &&
            all_of(at.users(),
                   [&](const User *user) {
                       const Value *address = getLoadStorePointerOperand(user);
                       return address == &at &&
                              region.contains(cast<Instruction>(user)->getParent());
                   }) &&
            any_of(at.users(), IsaPred<StoreInst>) && any_of(at.users(), IsaPred<LoadInst>))
            state.push_back(cast<AllocaInst>(&at));
    return state;
}

// A suspended work-item's state is in a frame. Each round resumes the frames in order, and those
// that are suspended again are written from the first frame on:
//
//     point:     after a turn's trips, save to frame `kept++`, and go on with the next work-item
//     dispatch:  if `next` is not 0, a resumed work-item has stopped, so go to the scheduler
//     scheduler: resume frame `next++`; after the last one, start a round of `kept` frames
class SchedulerBuilder {
public:
    SchedulerBuilder(GroupFunction &group, const Row &row, SmallVector<AllocaInst *> state)
        : row_(row), builder_(group.prologue().getTerminator()), state_(std::move(state)),
          width_(std::max(row.sub_group_size, 1U)), trips_(add_counter()), kept_(add_counter()),
          next_(add_counter()), count_(add_counter()) {
        for (const AllocaInst *variable : state_)
            frame_size_ += size_of(*variable);
        // The group's memory has room for a frame for each whole sub-group. The last may be short.
        const auto bytes = [&](uint64_t size) {
            return ArrayType::get(builder_.getInt8Ty(), size);
        };
        first_frame_ = builder_.CreateAlloca(bytes(frame_size_));
        other_frames_ = group.add_private_array(bytes(divideCeil(frame_size_, width_)), Align(1));
    }

    void build(const Barriers &points) {
        BasicBlock *scheduler = add_block("scheduler");
        row_.after_loops->getSinglePredecessor()->getTerminator()->replaceSuccessorWith(
            row_.after_loops, scheduler);
        BasicBlock *fresh = row_.dispatch->splitBasicBlock(row_.dispatch->getFirstNonPHI());
        row_.dispatch->getTerminator()->eraseFromParent();
        builder_.SetInsertPoint(row_.dispatch);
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
        BasicBlock *onward = point.splitBasicBlock(point.begin());
        BasicBlock *suspend = add_block("suspend");
        ConstantInt *number = builder_.getInt32(resumptions.getNumCases());
        resumptions.addCase(number, onward);

        point.getTerminator()->eraseFromParent();
        builder_.SetInsertPoint(&point);
        builder_.CreateCondBr(
            builder_.CreateICmpULT(post_increment(trips_), builder_.getInt64(trips_in_a_turn)),
            onward, suspend);

        builder_.SetInsertPoint(suspend);
        builder_.CreateStore(builder_.getInt64(0), trips_);
        Value *frame = frame_at(post_increment(kept_));
        builder_.CreateAlignedStore(number, frame, Align(1));
        copy_state(frame, true);
        post_increment(row_.position, width_);
        builder_.CreateBr(row_.dispatch);
    }

    const Row &row_;
    IRBuilder<> builder_;
    SmallVector<AllocaInst *> state_;
    unsigned width_;
    AllocaInst *trips_, *kept_, *next_, *count_;
    uint64_t frame_size_ = sizeof(uint32_t);
    Value *first_frame_, *other_frames_;
};

} // namespace

void suspend_in_waits(GroupFunction &group, const Row &row) {
    const Barriers points = isolate_suspension_points(row);
    if (!points.empty())
        SchedulerBuilder(group, row, demote_state(row, points)).build(points);
}

} // namespace pinion::compiler::host
