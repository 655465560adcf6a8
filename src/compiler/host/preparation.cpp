#include "compiler/host/preparation.h"

#include "compiler/host/accumulators.h"
#include "compiler/host/joined_elements.h"
#include "compiler/host/own_vectors.h"
#include "compiler/host/scattered_loads.h"
#include "compiler/passes.h"

#include <llvm/Transforms/Utils/Local.h>

namespace pinion::compiler::host {

using namespace llvm;

namespace {

// These pipelines keep the loop counters narrow, and duplicate no code but by unrolling.
constexpr const char *simplifying =
    "function(early-cse<memssa>,reassociate,loop-mssa(licm<no-allowspeculation>,loop-rotate),"
    "loop(loop-unroll-full),sroa,gvn,sccp,instcombine<no-verify-fixpoint>,dse)";
constexpr const char *cleaning =
    "function(early-cse,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm),adce)";

// Clang leaves a scope through a switch whose default cannot happen. Lanes would take that for a
// way out of the loops around it.
void remove_impossible_defaults(Function &kernel) {
    for (BasicBlock &block : kernel) {
        auto *cases = dyn_cast<SwitchInst>(block.getTerminator());
        if (!cases || cases->getNumCases() == 0 || !cases->defaultDestUndefined())
            continue;
        cases->getDefaultDest()->removePredecessor(&block);
        cases->setDefaultDest(cases->case_begin()->getCaseSuccessor());
        SwitchInstProfUpdateWrapper(*cases).removeCase(cases->case_begin());
    }
    removeUnreachableBlocks(kernel);
}

} // namespace

std::vector<Traversal> prepare_kernels(Module &module, TargetMachine &machine,
                                       const std::vector<Signature> &signatures,
                                       const simd::Processor &processor, bool keeps_order) {
    run_passes(module, machine, simplifying);
    for_each(module, join_elements);
    std::vector<Traversal> traversals;
    for (const Signature &signature : signatures)
        traversals.push_back(
            keeps_order ? Traversal()
                        : choose_traversal(*module.getFunction(signature.name), signature));
    const auto for_each_kernel = [&](const auto &transform) {
        for (const auto [signature, traversal] : zip(signatures, traversals)) {
            Function &kernel = *module.getFunction(signature.name);
            transform(kernel, IdStrides(kernel, traversal.row_dimension));
        }
    };
    for_each_kernel(split_own_vectors);
    run_passes(module, machine, cleaning);
    for_each_kernel(unroll_row_walks);
    for_each_kernel([&](Function &kernel, const IdStrides &strides) {
        note_row_steps(kernel, strides);
        merge_scattered_loads(kernel, strides);
        distribute_accumulators(kernel, strides, processor);
        remove_impossible_defaults(kernel);
    });
    run_passes(module, machine, "function(adce)");
    return traversals;
}

} // namespace pinion::compiler::host
