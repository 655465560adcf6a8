#include "compiler/host/accumulators.h"

#include "compiler/host/reading_loops.h"
#include "compiler/host/simd/registers.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <bit>

namespace pinion::compiler::host {

using namespace llvm;

namespace {

// The operations that lead from a phi to its next value, if nothing else in the loop uses them.
using Chain = SmallVector<Instruction *, 4>;

std::optional<Chain> chain_of(PHINode &phi) {
    const BasicBlock *body = phi.getParent();
    Chain chain;
    for (Instruction *at = &phi; at != phi.getIncomingValueForBlock(body);) {
        if (!at->hasOneUse() || !isa<BinaryOperator, IntrinsicInst>(at->user_back()) ||
            at->user_back()->getParent() != body)
            return std::nullopt;
        chain.push_back(at = at->user_back());
    }
    const auto is_outside = [&](const User *user) {
        return user == &phi || cast<Instruction>(user)->getParent() != body;
    };
    if (chain.empty() || !all_of(chain.back()->users(), is_outside))
        return std::nullopt;
    return chain;
}

// Puts a copy of the loop before it, which then gives the results of those chains.
void run_first(BasicBlock &body, ArrayRef<Chain> chains) {
    BasicBlock *before =
        *find_if(predecessors(&body), [&](const BasicBlock *from) { return from != &body; });
    ValueToValueMapTy copy_of;
    BasicBlock *copy = CloneBasicBlock(&body, copy_of, "", body.getParent());
    BasicBlock *between = BasicBlock::Create(body.getContext(), "", body.getParent(), &body);
    copy->moveBefore(between);
    BranchInst::Create(&body, between);
    copy_of[&body] = copy;
    for (BasicBlock *next : successors(&body))
        if (next != &body)
            copy_of[next] = between;
    remapInstructionsInBlocks({copy}, copy_of);
    before->getTerminator()->replaceSuccessorWith(&body, copy);
    body.replacePhiUsesWith(before, between);
    for (const Chain &chain : chains)
        chain.back()->replaceUsesOutsideBlock(copy_of[chain.back()], &body);
}

} // namespace

// Each copy loads its operands again, which costs less than a spill and a reload for each sum.
// Other arithmetic would be repeated too, so there must be little of it.
void distribute_accumulators(Function &kernel, const IdStrides &along_rows,
                             const simd::Processor &processor) {
    const DominatorTree dominators(kernel);
    const LoopInfo loops(dominators);
    for (const Loop *loop : loops.getLoopsInPreorder()) {
        BasicBlock &body = *loop->getHeader();
        if (!is_one_reading_block(*loop) || !loop->getExitBlock())
            continue;
        SmallVector<Chain> chains;
        size_t summing = 0;
        for (PHINode &phi : body.phis())
            if (const std::optional<Chain> chain = chain_of(phi); chain && !along_rows.of(&phi)) {
                chains.push_back(*chain);
                summing += chain->size();
            }
        const size_t arithmetic = count_if(body, [&](const Instruction &at) {
            return isa<BinaryOperator, CallInst>(at) && at.getType()->isFPOrFPVectorTy();
        });
        if (chains.empty() || 2 * arithmetic > 3 * summing)
            continue;
        const auto fitting =
            static_cast<size_t>(simd::spare_registers(processor) /
                                simd::registers_for(chains[0][0]->getType(), 1, processor));
        if (fitting == 0 || chains.size() <= fitting)
            continue;
        // Sums that are neighbours in the code share operands, and a tile's side is a power of two.
        sort(chains, [](const Chain &a, const Chain &b) { return a[0]->comesBefore(b[0]); });
        const size_t share = std::bit_floor(fitting);
        for (ArrayRef rest = chains; rest.size() > share; rest = rest.drop_front(share))
            run_first(body, rest.take_front(share));
    }
}

} // namespace pinion::compiler::host
