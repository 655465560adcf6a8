#include "compiler/host/simd/widening.h"

#include "compiler/calls.h"
#include "compiler/host/simd/operations.h"
#include "compiler/host/simd/speculation.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

namespace pinion::compiler::simd {

using namespace llvm;

namespace {

// Masks and phis live in variables, which LLVM turns into registers afterwards.
class FormBuilder {
public:
    FormBuilder(const Shapes &shapes, const Processor &processor, const Placement &placement)
        : shapes_(shapes), code_(shapes.code()), schedule_(shapes.schedule()),
          processor_(processor), placement_(placement),
          lanes_(shapes, *placement.start, processor.has_mask_registers) {}

    void build() {
        lanes_.define(&code_.index(), {placement_.first_index});
        if (shapes_.version().is_partial)
            all_lanes_ = lanes_.to_mask(lanes_.CreateICmpSLT(lanes_.steps(lanes_.getInt32Ty(), 1),
                                                             lanes_.splat(placement_.count)[0]));
        for (BasicBlock *block : code_.blocks()) {
            blocks_.push_back({lanes_.add_block("lanes"), nullptr,
                               add_variable(Constant::getNullValue(lanes_.mask_type()))});
            for (PHINode &phi : block->phis())
                add_variables(phi);
        }
        lanes_.CreateBr(blocks_.front().body);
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
        AllocaInst *variable = lanes_.add_variable(initial->getType());
        lanes_.CreateStore(initial, variable);
        return variable;
    }
    Value *read(Value *variable) {
        return lanes_.CreateLoad(cast<AllocaInst>(variable)->getAllocatedType(), variable);
    }

    void add_variables(PHINode &phi) {
        const Shape shape = shapes_.of(&phi);
        Widened &variables = phis_[&phi];
        if (shape.stride)
            variables.first = add_variable(PoisonValue::get(phi.getType()));
        if (shape.is_guess)
            variables.holds = add_variable(lanes_.getFalse());
        if (!shape.is_exact())
            for (Type *type : scalars_in(phi.getType()))
                variables.parts.push_back(add_variable(PoisonValue::get(lanes_.wide(type))));
    }

    void build_block(unsigned position) {
        BasicBlock &original = *code_.blocks()[position];
        const Block &block = blocks_[position];
        lanes_.SetInsertPoint(block.body);
        lanes_.set_mask(schedule_.has_all_lanes(position) ? all_lanes_ : read(block.mask));
        lanes_.CreateStore(Constant::getNullValue(lanes_.mask_type()), block.mask);
        for (Instruction &at : original) {
            lanes_.SetCurrentDebugLocation(at.getDebugLoc());
            if (auto *phi = dyn_cast<PHINode>(&at))
                lanes_.define(phi, take(phis_[phi]));
            else if (!at.isTerminator() && !isa<AssumeInst, NoAliasScopeDeclInst>(at))
                lanes_.define(&at, translate(at));
        }
        if (position + 1 == blocks_.size())
            lanes_.CreateBr(placement_.done);
        else if (schedule_.splits_at(position))
            split(position);
        else
            branch(position);
    }

    // Leaves poison behind, so that no old value seems to be needed by a later blend.
    Widened take(Widened variables) {
        const auto take_one = [&](Value *&variable) {
            if (Value *value = variable ? read(variable) : nullptr)
                lanes_.CreateStore(PoisonValue::get(value->getType()),
                                   std::exchange(variable, value));
        };
        take_one(variables.first);
        take_one(variables.holds);
        for_each(variables.parts, take_one);
        return variables;
    }

    Widened translate(Instruction &at) {
        if (const std::optional<Query> query = Query::of(at))
            return {
                query->what == Query::vector_lane
                    ? lanes_.getInt64(0)
                    : lanes_.CreateUDiv(placement_.first_index, lanes_.getInt64(lanes_.width()))};
        if (is_lane_operation(at))
            return widen_lane_operation(lanes_, cast<CallInst>(at));
        const Shape shape = shapes_.of(&at);
        Widened value;
        if (shape.stride)
            value.first = in_first_lane(lanes_, at);
        Value *holds = shapes_.guesses(at)
                           ? lanes_.CreateFreeze(test_guess(lanes_, at, value.first))
                           : lanes_.getTrue();
        if (shapes_.bets_on(at)) {
            BasicBlock *onward = lanes_.add_block("bet_won");
            lanes_.CreateCondBr(holds, onward, placement_.given_up,
                                MDBuilder(at.getContext()).createBranchWeights(200, 1));
            lanes_.SetInsertPoint(onward);
        }
        if (shape.is_guess) {
            for (Value *operand : at.operands())
                holds = lanes_.CreateAnd(holds, lanes_.holds(operand));
            value.holds = holds;
        }
        if (!shape.is_exact())
            value.parts = widen_operation(lanes_, at, *processor_.library);
        return value;
    }

    // All the lanes go one way.
    void branch(unsigned position) {
        Instruction *copy = lanes_.copy(*code_.blocks()[position]->getTerminator(),
                                        [&](Value *operand) { return lanes_.first(operand); });
        copy->setMetadata(LLVMContext::MD_loop, nullptr);
        for (const unsigned i : seq(copy->getNumSuccessors())) {
            const unsigned to = code_.position_of(copy->getSuccessor(i));
            lanes_.SetInsertPoint(lanes_.add_block("edge"));
            copy->setSuccessor(i, lanes_.GetInsertBlock());
            send(position, to, active());
            lanes_.CreateBr(target_of(schedule_.after_edge(position, to)));
        }
    }

    void split(unsigned position) {
        Instruction *terminator = code_.blocks()[position]->getTerminator();
        Value *condition = lanes_.vector(terminator->getOperand(0));
        MapVector<BasicBlock *, Value *> masks;
        const auto add = [&](BasicBlock *to, Value *mask) {
            masks[to] = masks[to] ? lanes_.CreateOr(masks[to], mask) : mask;
        };
        Value *rest = active();
        const auto add_case = [&](BasicBlock *to, Value *flags) {
            Value *mask = lanes_.to_mask(flags);
            add(to, lanes_.CreateAnd(mask, active()));
            rest = lanes_.CreateAnd(lanes_.CreateNot(mask), rest);
        };
        if (auto *cases = dyn_cast<SwitchInst>(terminator)) {
            for (const auto &one : cases->cases())
                add_case(one.getCaseSuccessor(),
                         lanes_.CreateICmpEQ(condition, lanes_.vector(one.getCaseValue())));
            add(cases->getDefaultDest(), rest);
        } else {
            add_case(terminator->getSuccessor(0), condition);
            add(terminator->getSuccessor(1), rest);
        }
        for (const auto &[to, mask] : masks)
            send(position, code_.position_of(to), mask);
        lanes_.CreateBr(target_of(schedule_.after_split(position)));
    }

    Value *active() {
        return lanes_.mask() ? lanes_.mask() : Constant::getAllOnesValue(lanes_.mask_type());
    }

    // Leaves some lanes at a block, with the values that its phis take from this one.
    void send(unsigned from, unsigned to, Value *mask) {
        const bool joins_others = schedule_.waiting(from)[to];
        AllocaInst *waiting = blocks_[to].mask;
        lanes_.CreateStore(joins_others ? lanes_.CreateOr(read(waiting), mask) : mask, waiting);
        for (PHINode &phi : code_.blocks()[to]->phis()) {
            Value *value = phi.getIncomingValueForBlock(code_.blocks()[from]);
            const Widened &variables = phis_[&phi];
            if (variables.first)
                lanes_.CreateStore(lanes_.first(value), variables.first);
            if (variables.holds)
                lanes_.CreateStore(isa<UndefValue>(value) ? lanes_.getFalse() : lanes_.holds(value),
                                   variables.holds);
            if (variables.parts.empty())
                continue;
            for (const auto [part, variable] : zip(lanes_.parts(value), variables.parts))
                lanes_.CreateStore(
                    joins_others ? lanes_.CreateSelect(lanes_.flags_of(mask), part, read(variable))
                                 : part,
                    variable);
        }
    }

    BasicBlock *target_of(Schedule::Step step) {
        Block &block = blocks_[step.block];
        if (step.is_sure || schedule_.has_all_lanes(step.block))
            return block.body;
        if (!block.test) {
            const IRBuilderBase::InsertPointGuard guard(lanes_);
            lanes_.SetInsertPoint(block.test = lanes_.add_block("any_lane"));
            Value *has_lanes = lanes_.CreateIsNotNull(lanes_.bits_of(read(block.mask)));
            lanes_.CreateCondBr(has_lanes, block.body, target_of(schedule_.after_skip(step.block)));
        }
        return block.test;
    }

    const Shapes &shapes_;
    const ItemCode &code_;
    const Schedule &schedule_;
    const Processor &processor_;
    const Placement &placement_;
    Lanes lanes_;
    Value *all_lanes_ = nullptr;
    std::vector<Block> blocks_;
    DenseMap<PHINode *, Widened> phis_; // their variables
};

} // namespace

void widen(const Shapes &shapes, const Processor &processor, const Placement &placement) {
    FormBuilder(shapes, processor, placement).build();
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
