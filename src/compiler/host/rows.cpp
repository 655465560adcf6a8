#include "compiler/host/rows.h"

#include "compiler/calls.h"
#include "compiler/host/reducible.h"
#include "compiler/host/row_limit.h"
#include "compiler/host/simd/cost_model.h"
#include "compiler/host/simd/indices.h"
#include "compiler/host/simd/polling.h"
#include "compiler/host/simd/yields.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace pinion::compiler::host {

using namespace llvm;

namespace {

// With fewer work-items left than this, the scalar loop is faster than the masked version.
constexpr uint64_t fewest_lanes = 3;

// The schedule of divergent blocks takes quadratic time, so code with more of them stays scalar.
constexpr size_t most_blocks = 600;

// Builds the dispatch between a row's versions:
//
//     while a whole vector is left, run the main version
//     if that bails out, or less is left, run those work-items in the masked or the scalar one
class RowBuilder {
public:
    RowBuilder(Row &row, const simd::Processor &processor, SmallVector<BasicBlock *> &starts)
        : row_(row), processor_(processor), starts_(starts), builder_(row.start->getContext()),
          head_(row.index->getParent()), length_(row.has_more->getOperand(1)) {}

    void build(const simd::Plan &plan, bool may_be_scalar) {
        auto *branch = cast<BranchInst>(head_->getTerminator());
        BasicBlock *scalar = branch->getSuccessor(0);
        BasicBlock *next = row_.end->getSingleSuccessor();
        BasicBlock *vectors = row_.dispatch = add_block("vectors");
        BasicBlock *remainder = add_block("remainder");
        BasicBlock *leftover = add_block("leftover");
        BasicBlock *after = branch->getSuccessor(1);
        head_->replaceUsesWithIf(vectors, [&](Use &use) {
            return cast<Instruction>(use.getUser())->getParent() != next;
        });

        builder_.SetInsertPoint(vectors);
        Value *index = position();
        Value *past = builder_.CreateNUWAdd(index, width_of(*plan.main));
        BasicBlock *main = add_block("main");
        builder_.CreateCondBr(builder_.CreateICmpULE(past, length_), main, remainder,
                              likely(30, 1));
        row_.width = plan.main->version().width;
        add_version(*plan.main, {main, index, nullptr, go_on(past, vectors), remainder,
                                 yields(simd::Yields::in_waits_and_grid_strides)});

        builder_.SetInsertPoint(remainder);
        builder_.CreateCondBr(builder_.CreateICmpULT(index, length_), leftover, after,
                              likely(1, 3));
        builder_.SetInsertPoint(leftover);
        Value *stop = builder_.CreateBinaryIntrinsic(Intrinsic::umin, past, length_);
        builder_.CreateBr(head_);
        row_.has_more->setOperand(1, stop);
        branch->setSuccessor(1, vectors);
        if (!plan.masked)
            return;

        BasicBlock *masked = add_block("masked");
        builder_.SetInsertPoint(add_block("some_left"));
        branch->setSuccessor(0, builder_.GetInsertBlock());
        Value *count = builder_.CreateBinaryIntrinsic(
            Intrinsic::umin, builder_.CreateNUWSub(stop, row_.index), width_of(*plan.masked));
        Value *narrow_count = builder_.CreateTrunc(count, builder_.getInt32Ty());
        Value *onward = builder_.CreateNUWAdd(row_.index, count);
        builder_.CreateCondBr(may_be_scalar
                                  ? builder_.CreateICmpUGE(count, builder_.getInt64(fewest_lanes))
                                  : builder_.getTrue(),
                              masked, scalar);
        add_version(*plan.masked, {masked, row_.index, narrow_count, go_on(onward, head_), scalar,
                                   yields(simd::Yields::in_waits)});
    }

private:
    BasicBlock *add_block(const char *name) {
        return BasicBlock::Create(head_->getContext(), name, head_->getParent());
    }
    simd::Yields yields(simd::Yields wanted) const {
        return row_.may_yield ? wanted : simd::Yields::never;
    }
    Value *position() { return builder_.CreateLoad(builder_.getInt64Ty(), row_.position); }
    Value *width_of(const simd::StrideAnalysis &strides) {
        return builder_.getInt64(strides.version().width);
    }
    MDNode *likely(uint32_t taken, uint32_t not_taken) {
        return MDBuilder(head_->getContext()).createBranchWeights(taken, not_taken);
    }

    BasicBlock *go_on(Value *index, BasicBlock *at) {
        IRBuilder<> builder(add_block("go_on"));
        builder.CreateStore(index, row_.position);
        return builder.CreateBr(at)->getParent();
    }

    void add_version(const simd::StrideAnalysis &strides, const simd::Placement &placement) {
        starts_.push_back(placement.start);
        simd::widen(strides, processor_, placement);
    }

    Row &row_;
    const simd::Processor &processor_;
    SmallVector<BasicBlock *> &starts_;
    IRBuilder<> builder_;
    BasicBlock *head_;
    Value *length_;
};

simd::Plan plan_for_sub_groups(const simd::ItemCode &code, unsigned size) {
    simd::Plan plan;
    plan.main.emplace(code, simd::Version{.width = size, .bail_outs = simd::BailOuts::all});
    plan.masked.emplace(code, simd::Version{.width = size, .is_masked = true});
    return plan;
}

void yield_in_waits(const simd::ItemCode &code) {
    for (const Loop *loop : code.loops())
        if (simd::may_wait(*loop)) {
            IRBuilder<> builder(loop->getHeader()->getFirstNonPHI());
            simd::yield_in_wait(builder);
        }
}

} // namespace

SmallVector<BasicBlock *> Row::blocks_of_loops() const {
    df_iterator_default_set<BasicBlock *> seen;
    seen.insert(after_loops);
    SmallVector<BasicBlock *> blocks;
    copy(depth_first_ext(before_loops, seen), std::back_inserter(blocks));
    return blocks;
}

void widen_rows(Function &function, MutableArrayRef<Row> rows, const simd::Processor &processor) {
    make_reducible(function, rows);
    DominatorTree dominators(function);
    LoopInfo loops(dominators);
    for (const Row &row : rows) {
        for (Loop *loop : to_vector(loops.getLoopFor(row.start)->getSubLoops()))
            simplifyLoop(loop, &dominators, &loops, nullptr, nullptr, nullptr, false);
        for (Loop *loop : loops.getLoopFor(row.start)->getSubLoops())
            formLCSSARecursively(*loop, dominators, &loops, nullptr);
    }
    SmallVector<BasicBlock *> starts;
    for (Row &row : rows) {
        const auto *fixed = dyn_cast<ConstantInt>(row.has_more->getOperand(1));
        const simd::ItemCode code(*row.start, *row.end, *row.index, loops);
        const bool in_sub_groups = row.sub_group_size != 0;
        if (!in_sub_groups)
            limit_row(row, code, *loops.getLoopFor(row.start));
        if (!in_sub_groups &&
            (code.blocks().size() > most_blocks || simd::may_wait_for_another(code))) {
            if (row.may_yield)
                yield_in_waits(code);
            continue;
        }
        if (processor.width != 1)
            simd::promote_indices(simd::StrideAnalysis(
                code, {.width = processor.width, .bail_outs = simd::BailOuts::all}));
        const simd::Plan plan =
            in_sub_groups
                ? plan_for_sub_groups(code, row.sub_group_size)
                : simd::plan_vectorization(code, processor, fixed ? fixed->getZExtValue() : 0);
        if (plan.main)
            RowBuilder(row, processor, starts).build(plan, !in_sub_groups);
    }
    simd::restore_dominance(function, starts);
}

void finish_rows(Function &function) {
    for (Instruction &at : make_early_inc_range(instructions(function))) {
        if (Query::of(at) || is_lane_operation(at)) {
            if (at.getType()->isVoidTy())
                at.eraseFromParent();
            else
                replace(at, Constant::getNullValue(at.getType()));
        } else if (getAtomicSyncScopeID(&at) == SyncScope::SingleThread) {
            // A group runs on one thread, so its own memory needs no lock.
            if (auto *change = dyn_cast<AtomicRMWInst>(&at))
                lowerAtomicRMWInst(change);
            else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&at))
                lowerAtomicCmpXchgInst(exchange);
        }
    }
}

} // namespace pinion::compiler::host
