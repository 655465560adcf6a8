#include "compiler/host/live_values.h"

#include "compiler/calls.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

namespace pinion::compiler::host {
namespace {

using namespace llvm;

// A phi uses its operand at the end of the block that the operand comes from.
Instruction *place_of(const Use &use) {
    if (auto *phi = dyn_cast<PHINode>(use.getUser()))
        return phi->getIncomingBlock(use)->getTerminator();
    return cast<Instruction>(use.getUser());
}

std::vector<Instruction *> crossing_values(const GroupFunction &group, const Barriers &barriers) {
    std::vector<Instruction *> values;
    for (BasicBlock &block : drop_begin(group.function()))
        for (Instruction &instruction : block)
            if (!barriers_crossed(instruction, barriers).empty())
                values.push_back(&instruction);
    return values;
}

class Recomputer {
public:
    explicit Recomputer(DenseSet<const Value *> &varying) : varying_(varying) {}

    void recompute_at_uses(Instruction &value) {
        if (unsigned budget = 48; !varying_.contains(&value) || !is_cheap(&value, budget))
            return;
        DenseMap<Instruction *, Value *> copies;
        for (Use &use : make_early_inc_range(value.uses())) {
            Instruction *place = place_of(use);
            if (place->getParent() == value.getParent())
                continue;
            Value *&copy = copies[place];
            use.set(copy = copy ? copy : copy_before(&value, place));
        }
    }

private:
    // Uniform operands cost nothing to keep, so the search ends at them.
    bool is_cheap(const Value *value, unsigned &budget) const {
        if (!varying_.contains(value) || Query::of(*value))
            return true;
        if (budget == 0 ||
            !isa<BinaryOperator, CastInst, CmpInst, GetElementPtrInst, SelectInst, MinMaxIntrinsic>(
                value))
            return false;
        --budget;
        return all_of(cast<Instruction>(value)->operands(),
                      [&](const Value *operand) { return is_cheap(operand, budget); });
    }

    Value *copy_before(Value *value, Instruction *place) {
        if (!varying_.contains(value))
            return value;
        Instruction *copy = cast<Instruction>(value)->clone();
        for (Use &operand : copy->operands())
            operand.set(copy_before(operand.get(), place));
        copy->insertBefore(place);
        varying_.insert(copy);
        return copy;
    }

    DenseSet<const Value *> &varying_;
};

} // namespace

SmallPtrSet<BasicBlock *, 4> barriers_crossed(Instruction &value, const Barriers &barriers) {
    SmallPtrSet<BasicBlock *, 4> crossed;
    df_iterator_default_set<BasicBlock *> seen;
    seen.insert(value.getParent());
    for (const Use &use : value.uses())
        for (BasicBlock *block : inverse_depth_first_ext(place_of(use)->getParent(), seen))
            if (barriers.contains(block))
                crossed.insert(block);
    return crossed;
}

std::vector<LiveValue> demote_live_values(GroupFunction &group, const Barriers &barriers,
                                          const Uniformity &uniformity) {
    DenseSet<const Value *> varying = uniformity.varying;
    Recomputer recomputer(varying);
    for (Instruction *value : crossing_values(group, barriers))
        recomputer.recompute_at_uses(*value);

    std::vector<LiveValue> live;
    for (Instruction *value : crossing_values(group, barriers)) {
        Type *type = value->getType();
        // Out of lockstep each work-item keeps its own, since some may never have computed the
        // value.
        const bool is_uniform = uniformity.in_lockstep && !varying.contains(value);
        Value *home =
            is_uniform
                ? IRBuilder<>(group.prologue().getTerminator()).CreateAlloca(type)
                : group.add_private_array(type, value->getDataLayout().getABITypeAlign(type));
        SmallPtrSet<BasicBlock *, 4> crossed = barriers_crossed(*value, barriers);
        live.push_back(
            {DemoteRegToStack(*value), value->getParent(), std::move(crossed), home, is_uniform});
    }
    return live;
}

} // namespace pinion::compiler::host
