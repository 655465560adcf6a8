#include "compiler/host/simd/widening.h"

#include "compiler/calls.h"
#include "compiler/host/simd/operations.h"
#include "compiler/host/simd/packing.h"
#include "compiler/host/simd/polling.h"
#include "compiler/host/simd/speculation.h"
#include "compiler/host/simd/yields.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

namespace pinion::compiler::simd {

using namespace llvm;

namespace {

bool decides_report(const Instruction &at) {
    const auto reports = [](const BasicBlock *block) { return any_of(*block, is_report); };
    return isa<ICmpInst>(at) && any_of(at.users(), [&](const User *user) {
               return isa<BranchInst>(user) && any_of(successors(cast<Instruction>(user)), reports);
           });
}

// Masks and phis live in variables, which LLVM turns into registers afterwards.
class VersionBuilder {
public:
    VersionBuilder(const StrideAnalysis &strides, const Processor &processor,
                   const Placement &placement)
        : strides_(strides), code_(strides.code()), schedule_(strides.schedule()),
          processor_(processor), placement_(placement),
          builder_(strides, *placement.start, processor.has_mask_registers) {}

    void build() {
        builder_.define(&code_.index(), {placement_.first_index});
        if (strides_.version().is_masked)
            all_lanes_ = builder_.to_mask(builder_.CreateICmpSLT(
                builder_.steps(builder_.getInt32Ty(), 1), builder_.splat(placement_.count)[0]));
        for (BasicBlock *block : code_.blocks()) {
            blocks_.push_back({builder_.add_block("lanes"), nullptr,
                               add_variable(Constant::getNullValue(builder_.mask_type()))});
            for (PHINode &phi : block->phis())
                add_variables(phi);
        }
        builder_.CreateBr(blocks_.front().body);
        for (const unsigned position : seq<unsigned>(blocks_.size()))
            build_block(position);
    }

private:
    struct Block {
        BasicBlock *body;
        BasicBlock *test; // whether any lane waits here; made when first needed
        AllocaInst *mask;
    };

    AllocaInst *add_variable(Constant *initial) {
        AllocaInst *variable = builder_.add_variable(initial->getType());
        builder_.CreateStore(initial, variable);
        return variable;
    }
    Value *read(Value *variable) {
        return builder_.CreateLoad(cast<AllocaInst>(variable)->getAllocatedType(), variable);
    }

    void add_variables(PHINode &phi) {
        const Variation variation = strides_.of(&phi);
        Widened &variables = phis_[&phi];
        if (variation.stride)
            variables.first = add_variable(PoisonValue::get(phi.getType()));
        if (variation.is_speculative)
            variables.holds = add_variable(builder_.getFalse());
        if (!variation.is_exact())
            for (Type *type :
                 is_packed(phi) ? SmallVector<Type *, 4>{phi.getType()} : scalars_in(phi.getType()))
                variables.parts.push_back(add_variable(PoisonValue::get(builder_.wide(type))));
    }

    void build_block(unsigned position) {
        BasicBlock &original = *code_.blocks()[position];
        const Block &block = blocks_[position];
        builder_.SetInsertPoint(block.body);
        if (placement_.yields != Yields::never && code_.is_loop_header(&original))
            offer_yield(*code_.loops_around(&original).front());
        builder_.set_mask(schedule_.has_all_lanes(position) ? all_lanes_ : read(block.mask));
        builder_.CreateStore(Constant::getNullValue(builder_.mask_type()), block.mask);
        for (Instruction &at : original) {
            builder_.SetCurrentDebugLocation(at.getDebugLoc());
            if (auto *phi = dyn_cast<PHINode>(&at))
                builder_.define(phi, take(phis_[phi]));
            else if (!at.isTerminator() && !isa<AssumeInst, NoAliasScopeDeclInst>(at))
                builder_.define(&at, translate(at));
        }
        if (position + 1 == blocks_.size())
            builder_.CreateBr(placement_.done);
        else if (schedule_.diverges_at(position))
            diverge(position);
        else
            branch(position);
    }

    void offer_yield(const Loop &loop) {
        if (may_wait(loop))
            yield_in_wait(builder_);
        else if (placement_.yields == Yields::in_waits_and_grid_strides)
            yield_in_grid_stride(builder_, loop);
    }

    // Reads a phi's variables, and leaves poison in them so that no old value seems to be needed by
    // a later blend.
    Widened take(Widened variables) {
        const auto take_one = [&](Value *&variable) {
            if (Value *value = variable ? read(variable) : nullptr)
                builder_.CreateStore(PoisonValue::get(value->getType()),
                                     std::exchange(variable, value));
        };
        take_one(variables.first);
        take_one(variables.holds);
        for_each(variables.parts, take_one);
        return variables;
    }

    Widened translate(Instruction &at) {
        if (const std::optional<Query> query = Query::of(at))
            return {query->what == Query::vector_lane
                        ? builder_.getInt64(0)
                        : builder_.CreateUDiv(placement_.first_index,
                                              builder_.getInt64(builder_.width()))};
        if (is_lane_operation(at))
            return widen_lane_operation(builder_, cast<CallInst>(at));
        const Variation variation = strides_.of(&at);
        Widened value;
        if (variation.stride)
            value.first = in_first_lane(builder_, at);
        Value *holds = strides_.speculates_on(at)
                           ? builder_.CreateFreeze(check_speculation(builder_, at, value.first))
                           : builder_.getTrue();
        if (strides_.bails_out_on(at)) {
            BasicBlock *onward = builder_.add_block("speculation_holds");
            builder_.CreateCondBr(holds, onward, placement_.bail_out,
                                  MDBuilder(at.getContext()).createBranchWeights(200, 1));
            builder_.SetInsertPoint(onward);
        }
        if (variation.is_speculative) {
            for (Value *operand : at.operands())
                holds = builder_.CreateAnd(holds, builder_.holds(operand));
            value.holds = holds;
        }
        const auto in_lanes = [&] { return widen_operation(builder_, at, *processor_.library); };
        // The lanes nearly always agree on a check of bounds, which then needs no vector.
        if (variation.is_speculative && decides_report(at))
            value.parts = builder_.branch_on_likely(
                value.holds, [&] { return builder_.splat(value.first); }, in_lanes);
        else if (!variation.is_exact())
            value.parts = in_lanes();
        return value;
    }

    // Emits a uniform branch, at which all active lanes go one way.
    void branch(unsigned position) {
        Instruction *copy = builder_.copy(*code_.blocks()[position]->getTerminator(),
                                          [&](Value *operand) { return builder_.first(operand); });
        copy->setMetadata(LLVMContext::MD_loop, nullptr);
        for (const unsigned i : seq(copy->getNumSuccessors())) {
            const unsigned to = code_.position_of(copy->getSuccessor(i));
            builder_.SetInsertPoint(builder_.add_block("edge"));
            copy->setSuccessor(i, builder_.GetInsertBlock());
            send(position, to, active());
            builder_.CreateBr(target_of(schedule_.after_edge(position, to)));
        }
    }

    void diverge(unsigned position) {
        Instruction *terminator = code_.blocks()[position]->getTerminator();
        Value *condition = builder_.vector(terminator->getOperand(0));
        MapVector<BasicBlock *, Value *> masks;
        const auto add = [&](BasicBlock *to, Value *mask) {
            masks[to] = masks[to] ? builder_.CreateOr(masks[to], mask) : mask;
        };
        Value *rest = active();
        const auto add_case = [&](BasicBlock *to, Value *flags) {
            Value *mask = builder_.to_mask(flags);
            add(to, builder_.CreateAnd(mask, active()));
            rest = builder_.CreateAnd(builder_.CreateNot(mask), rest);
        };
        if (auto *cases = dyn_cast<SwitchInst>(terminator)) {
            for (const auto &one : cases->cases())
                add_case(one.getCaseSuccessor(),
                         builder_.CreateICmpEQ(condition, builder_.vector(one.getCaseValue())));
            add(cases->getDefaultDest(), rest);
        } else {
            add_case(terminator->getSuccessor(0), condition);
            add(terminator->getSuccessor(1), rest);
        }
        for (const auto &[to, mask] : masks)
            send(position, code_.position_of(to), mask);
        builder_.CreateBr(target_of(schedule_.after_divergence(position)));
    }

    Value *active() {
        return builder_.mask() ? builder_.mask() : Constant::getAllOnesValue(builder_.mask_type());
    }

    // Makes the lanes of `mask` wait at block `to`, with the values that its phis take from `from`.
    void send(unsigned from, unsigned to, Value *mask) {
        const bool joins_others = schedule_.waiting(from)[to];
        AllocaInst *waiting = blocks_[to].mask;
        builder_.CreateStore(joins_others ? builder_.CreateOr(read(waiting), mask) : mask, waiting);
        for (PHINode &phi : code_.blocks()[to]->phis()) {
            Value *value = phi.getIncomingValueForBlock(code_.blocks()[from]);
            const Widened &variables = phis_[&phi];
            if (variables.first)
                builder_.CreateStore(builder_.first(value), variables.first);
            if (variables.holds)
                builder_.CreateStore(isa<UndefValue>(value) ? builder_.getFalse()
                                                            : builder_.holds(value),
                                     variables.holds);
            if (variables.parts.empty())
                continue;
            const Parts parts =
                is_packed(phi) ? Parts{builder_.packed(value)} : builder_.parts(value);
            const unsigned count = is_packed(phi) ? element_count(phi.getType()) : 1;
            for (const auto [part, variable] : zip(parts, variables.parts))
                builder_.CreateStore(
                    joins_others
                        ? builder_.CreateSelect(builder_.flags_of(builder_.spread(mask, count)),
                                                part, read(variable))
                        : part,
                    variable);
        }
    }

    BasicBlock *target_of(Schedule::Step step) {
        Block &block = blocks_[step.block];
        if (step.is_sure || schedule_.has_all_lanes(step.block))
            return block.body;
        if (!block.test) {
            const IRBuilderBase::InsertPointGuard guard(builder_);
            builder_.SetInsertPoint(block.test = builder_.add_block("any_lane"));
            Value *has_lanes = builder_.CreateIsNotNull(builder_.bits_of(read(block.mask)));
            // Registers are then saved round a report, and not kept in memory throughout.
            MDNode *weights = any_of(*code_.blocks()[step.block], is_report)
                                  ? MDBuilder(builder_.getContext()).createUnlikelyBranchWeights()
                                  : nullptr;
            builder_.CreateCondBr(has_lanes, block.body,
                                  target_of(schedule_.after_skip(step.block)), weights);
        }
        return block.test;
    }

    const StrideAnalysis &strides_;
    const ItemCode &code_;
    const Schedule &schedule_;
    const Processor &processor_;
    const Placement &placement_;
    VectorBuilder builder_;
    Value *all_lanes_ = nullptr;
    std::vector<Block> blocks_;
    DenseMap<PHINode *, Widened> phis_; // their variables
};

} // namespace

void widen(const StrideAnalysis &strides, const Processor &processor, const Placement &placement) {
    VersionBuilder(strides, processor, placement).build();
}

void restore_dominance(Function &function, ArrayRef<BasicBlock *> starts) {
    const DominatorTree dominators(function);
    const SmallVector<Instruction *> all(make_pointer_range(instructions(function)));
    for (Instruction *value : all) {
        SmallVector<Use *> stranded;
        for (Use &use : value->uses())
            if (!dominators.dominates(value, use))
                stranded.push_back(&use);
        if (stranded.empty())
            continue;
        SSAUpdater updater;
        updater.Initialize(value->getType(), "");
        for (BasicBlock *start : starts)
            updater.AddAvailableValue(start, PoisonValue::get(value->getType()));
        updater.AddAvailableValue(value->getParent(), value);
        for (Use *use : stranded)
            updater.RewriteUse(*use);
    }
}

} // namespace pinion::compiler::simd
