#include "compiler/host/own_vectors.h"

#include "compiler/calls.h"
#include "compiler/host/simd/cost_model.h"
#include "compiler/host/simd/packing.h"
#include "compiler/host/simd/vector_builder.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace pinion::compiler::host {

using namespace llvm;
using simd::element_count;

namespace {

using Elements = SmallVector<Value *, 4>;

bool is_vector(const Value *value) {
    return value->getType()->isVectorTy();
}

// The shuffles that an operation saves by staying whole, in transpositions of one vector. A load or
// a store needs none then. But to take an element out or put it in takes 3 shuffles, and to spread
// a scalar 4, where a float4's whole transposition takes 8. Whole vectors also need fewer registers
// and less code, for which each operation is credited with one shuffle.
double saving_of(Instruction &operation, const IdStrides &strides) {
    constexpr double shuffle = 1.0 / 8, element = 3 * shuffle, spread = 4 * shuffle;
    if (Value *scalar = getSplatValue(&operation))
        return strides.of(scalar) == 0 ? 0 : -spread;
    double saving = 0;
    for (Value *operand : operation.operands()) {
        if (!is_vector(operand) || strides.of(operand) == 0 || simd::is_elementwise(*operand))
            continue;
        saving +=
            isa<LoadInst, CallInst>(operand) ? 1 : -element * element_count(operand->getType());
    }
    if (strides.of(&operation) == 0)
        return saving;
    saving += isa<BinaryOperator, IntrinsicInst>(operation) ? shuffle : 0;
    for (const User *user : operation.users())
        if (!simd::is_elementwise(*user))
            saving += isa<StoreInst, CallInst>(user)  ? 1
                      : isa<ExtractElementInst>(user) ? -element
                                                      : -1;
    return saving;
}

// Replaces operations by one for each element. What they take and give is still put together as
// vectors, which InstCombine then removes.
class VectorSplitter {
public:
    explicit VectorSplitter(Function &function) : function_(function) {}

    void split(Instruction &operation) {
        IRBuilder<> builder(&operation);
        Elements elements;
        for (const unsigned i : seq(element_count(operation.getType())))
            elements.push_back(element_of(operation, i, builder));
        elements_[&operation] = elements;
        operations_.push_back(&operation);
    }

    void finish() {
        for (Instruction *operation : operations_)
            if (auto *phi = dyn_cast<PHINode>(operation))
                for (const auto [value, from] : zip(phi->incoming_values(), phi->blocks()))
                    for (const unsigned i : seq(element_count(phi->getType())))
                        cast<PHINode>(elements_[phi][i])->addIncoming(take(value, i), from);
        for (Instruction *operation : operations_) {
            IRBuilder<> builder(&**operation->getInsertionPointAfterDef());
            Value *whole = PoisonValue::get(operation->getType());
            for (const auto [i, element] : enumerate(elements_[operation]))
                whole = builder.CreateInsertElement(whole, element, i);
            operation->replaceAllUsesWith(whole);
        }
        for (Instruction *operation : operations_)
            operation->eraseFromParent();
    }

private:
    Value *element_of(Instruction &operation, unsigned i, IRBuilder<> &builder) {
        Type *type = operation.getType()->getScalarType();
        if (const auto *phi = dyn_cast<PHINode>(&operation))
            return builder.CreatePHI(type, phi->getNumIncomingValues());
        if (auto *shuffle = dyn_cast<ShuffleVectorInst>(&operation)) {
            const int from = shuffle->getMaskValue(i);
            const unsigned count = element_count(shuffle->getOperand(0)->getType());
            return from < 0 ? PoisonValue::get(type)
                            : take(shuffle->getOperand(from / count), from % count);
        }
        const auto operand = [&](Value *value) {
            return is_vector(value) ? take(value, i) : value;
        };
        if (auto *call = dyn_cast<IntrinsicInst>(&operation))
            return builder.CreateIntrinsic(type, call->getIntrinsicID(),
                                           to_vector(map_range(call->args(), operand)),
                                           isa<FPMathOperator>(call) ? call : nullptr);
        Instruction *copy = operation.clone();
        copy->mutateType(type);
        for (Use &use : copy->operands())
            use.set(operand(use));
        return builder.Insert(copy);
    }

    // An element is taken out where its vector is made, and so only once.
    Value *take(Value *vector, unsigned i) {
        if (!elements_.contains(vector)) {
            auto *source = dyn_cast<Instruction>(vector);
            IRBuilder<> builder(source ? &**source->getInsertionPointAfterDef()
                                       : &*function_.front().getFirstInsertionPt());
            for (const unsigned each : seq(element_count(vector->getType())))
                elements_[vector].push_back(builder.CreateExtractElement(vector, each));
        }
        return elements_[vector][i];
    }

    Function &function_;
    DenseMap<const Value *, Elements> elements_;
    SmallVector<Instruction *> operations_;
};

} // namespace

// Operations that pass vectors to each other form a web, which is split or kept as a whole.
void split_own_vectors(Function &kernel, const IdStrides &along_rows) {
    EliminateUnreachableBlocks(kernel);
    SmallVector<Instruction *> operations;
    EquivalenceClasses<const Value *> webs;
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&kernel))
        for (Instruction &at : *block) {
            if (!simd::is_elementwise(at))
                continue;
            operations.push_back(&at);
            webs.insert(&at);
            for (const Value *operand : at.operands())
                if (simd::is_elementwise(*operand))
                    webs.unionSets(&at, operand);
        }

    const DominatorTree dominators(kernel);
    const LoopInfo loops(dominators);
    DenseMap<const Value *, double> savings;
    for (Instruction *at : operations)
        savings[webs.getLeaderValue(at)] +=
            simd::is_packed(*at)
                ? saving_of(*at, along_rows) * simd::usual_runs(loops.getLoopDepth(at->getParent()))
                : -std::numeric_limits<double>::infinity();
    VectorSplitter splitter(kernel);
    for (Instruction *at : operations)
        if (savings[webs.getLeaderValue(at)] <= 0)
            splitter.split(*at);
    splitter.finish();
}

} // namespace pinion::compiler::host
