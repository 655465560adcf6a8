#include "compiler/host/joined_elements.h"

#include "compiler/calls.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include <map>

namespace pinion::compiler::host {

using namespace llvm;
using namespace PatternMatch;

namespace {

using Scalars = SmallVector<Value *, 4>;

// Whether the operation has a form for vectors that takes a vector for each operand.
bool has_vector_form(const Instruction &at) {
    if (const auto *call = dyn_cast<IntrinsicInst>(&at))
        return isTriviallyVectorizable(call->getIntrinsicID()) &&
               all_of(call->args(), [&](Value *value) { return value->getType() == at.getType(); });
    return isa<UnaryOperator, BinaryOperator, CmpInst, SelectInst, CastInst, FreezeInst>(at) &&
           !at.isIntDivRem() && VectorType::isValidElementType(at.getOperand(0)->getType());
}

class Joiner {
public:
    explicit Joiner(Instruction &place) : builder_(&place) {}

    // Null if the scalars are not alike all the way down to vectors and shared values.
    Value *join(const Scalars &scalars, unsigned depth = 0) {
        constexpr unsigned deepest = 64; // more than any built-in function
        const auto known = joined_.find(scalars);
        if (known != joined_.end())
            return known->second;
        Value *vector = depth < deepest ? join_anew(scalars, depth) : nullptr;
        if (isa_and_present<Instruction>(vector))
            made_.emplace_back(vector);
        return joined_[scalars] = vector;
    }

    void remove_unused() { RecursivelyDeleteTriviallyDeadInstructionsPermissive(made_); }

private:
    Value *join_anew(const Scalars &scalars, unsigned depth) {
        const auto count = static_cast<unsigned>(scalars.size());
        if (all_equal(scalars))
            return builder_.CreateVectorSplat(count, scalars[0]);
        if (all_of(scalars, IsaPred<Constant>))
            return ConstantVector::get(
                to_vector(map_range(scalars, [](Value *one) { return cast<Constant>(one); })));
        auto *type = FixedVectorType::get(scalars[0]->getType(), count);
        if (Value *source = nullptr; match(scalars[0], m_ExtractElt(m_Value(source), m_Zero())))
            return source->getType() == type &&
                           all_of(seq(count),
                                  [&](unsigned i) {
                                      return match(scalars[i], m_ExtractElt(m_Specific(source),
                                                                            m_SpecificInt(i)));
                                  })
                       ? source
                       : nullptr;

        auto *first = dyn_cast<Instruction>(scalars[0]);
        const auto is_alike = [&](Value *scalar) {
            const auto *at = dyn_cast<Instruction>(scalar);
            return at && at->getParent() == builder_.GetInsertBlock() &&
                   at->isSameOperationAs(first) && callee_of(*at) == callee_of(*first);
        };
        if (!first || !has_vector_form(*first) || !all_of(scalars, is_alike))
            return nullptr;
        SmallVector<Value *, 3> operands;
        for (const unsigned i : seq(first->getNumOperands() - isa<CallInst>(first))) {
            const auto operand = [&](Value *scalar) { return cast<User>(scalar)->getOperand(i); };
            operands.push_back(join(to_vector<4>(map_range(scalars, operand)), depth + 1));
            if (!operands.back())
                return nullptr;
        }
        Instruction *joined = operate(*first, type, operands);
        joined->copyIRFlags(first);
        for (const Value *scalar : scalars)
            joined->andIRFlags(scalar);
        return joined;
    }

    Instruction *operate(Instruction &model, Type *type, ArrayRef<Value *> operands) {
        if (const auto *call = dyn_cast<IntrinsicInst>(&model))
            return builder_.CreateIntrinsic(type, call->getIntrinsicID(), operands);
        Instruction *copy = model.clone();
        copy->mutateType(type);
        copy->dropUnknownNonDebugMetadata();
        for (const auto [i, operand] : enumerate(operands))
            copy->setOperand(i, operand);
        return builder_.Insert(copy);
    }

    IRBuilder<> builder_;
    std::map<Scalars, Value *> joined_;
    SmallVector<WeakTrackingVH> made_;
};

// The scalars that a row of insertions ending here puts in order, if they make the whole vector.
std::optional<Scalars> inserted_scalars(InsertElementInst &last) {
    Scalars scalars(cast<FixedVectorType>(last.getType())->getNumElements());
    Value *vector = &last;
    for (const size_t i : reverse(seq(scalars.size())))
        if (!match(vector, m_InsertElt(m_Value(vector), m_Value(scalars[i]), m_SpecificInt(i))))
            return std::nullopt;
    return scalars;
}

} // namespace

void join_elements(Function &kernel) {
    SmallVector<WeakVH> insertions;
    for (Instruction &at : instructions(kernel))
        if (isa<InsertElementInst>(at))
            insertions.emplace_back(&at);
    for (Value *insertion : insertions) {
        auto *last = cast_if_present<InsertElementInst>(insertion);
        const std::optional<Scalars> scalars = last ? inserted_scalars(*last) : std::nullopt;
        if (!scalars || all_equal(*scalars) || last->use_empty())
            continue;
        Joiner joiner(*last);
        if (Value *vector = joiner.join(*scalars))
            last->replaceAllUsesWith(vector);
        joiner.remove_unused();
        RecursivelyDeleteTriviallyDeadInstructions(last);
    }
}

} // namespace pinion::compiler::host
