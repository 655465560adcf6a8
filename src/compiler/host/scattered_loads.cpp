#include "compiler/host/scattered_loads.h"

#include "compiler/host/reading_loops.h"
#include "compiler/host/simd/prefetch.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include <map>

namespace pinion::compiler::host {

using namespace llvm;

namespace {

constexpr int64_t word = 4, words_at_once = 4;

// A longer body has enough other work to hide its gathers, and would take long to compile.
constexpr size_t longest_unrolled_body = 64;

struct Evolution {
    explicit Evolution(Function &function)
        : library(no_library), assumptions(function), dominators(function), loops(dominators),
          values(function, library, assumptions, dominators, loops) {}

    TargetLibraryInfoImpl no_library;
    TargetLibraryInfo library;
    AssumptionCache assumptions;
    DominatorTree dominators;
    LoopInfo loops;
    ScalarEvolution values;
};

// Private arrays are left out, since their copies are interleaved later.
LoadInst *as_scattered_word(Instruction &at, const IdStrides &strides) {
    auto *load = dyn_cast<LoadInst>(&at);
    if (!load || !load->isSimple() ||
        !(load->getType()->isFloatTy() || load->getType()->isIntegerTy(8 * word)) ||
        isa<AllocaInst>(getUnderlyingObject(load->getPointerOperand())))
        return nullptr;
    const std::optional<int64_t> stride = strides.of(load->getPointerOperand());
    return !stride || *stride >= words_at_once * word ? load : nullptr;
}

// The loads of a block by their base, and then by their distance from it. No write parts them.
class AdjacentLoads {
public:
    explicit AdjacentLoads(ScalarEvolution &values) : values_(values) {}

    void add(LoadInst &load) {
        const SCEV *address = values_.getSCEV(load.getPointerOperand());
        const SCEV *constant = constant_in(address);
        loads_[values_.getMinusSCEV(address, constant)].emplace(
            cast<SCEVConstant>(constant)->getAPInt().getSExtValue(), &load);
    }

    void merge() {
        for (auto &[base, by_offset] : loads_)
            while (!by_offset.empty()) {
                const int64_t start = by_offset.begin()->first;
                SmallVector<LoadInst *, words_at_once> run;
                while (run.size() < words_at_once)
                    if (const auto next = by_offset.extract(start + word * std::ssize(run)))
                        run.push_back(next.mapped());
                    else
                        break;
                if (run.size() == words_at_once)
                    merge(run);
            }
        loads_.clear();
    }

private:
    const SCEV *constant_in(const SCEV *address) const {
        if (isa<SCEVAddExpr, SCEVAddRecExpr>(address))
            return constant_in(address->operands().front());
        const auto *constant = dyn_cast<SCEVConstant>(address);
        return constant && constant->getAPInt().isSignedIntN(32)
                   ? constant
                   : values_.getZero(values_.getEffectiveSCEVType(address->getType()));
    }

    static void merge(ArrayRef<LoadInst *> run) {
        const auto *first =
            min_element(run, [](LoadInst *a, LoadInst *b) { return a->comesBefore(b); });
        IRBuilder<> builder(*first);
        Value *start = builder.CreatePtrAdd((*first)->getPointerOperand(),
                                            builder.getInt64(word * (run.begin() - first)));
        Value *all = builder.CreateAlignedLoad(
            FixedVectorType::get((*first)->getType(), words_at_once), start, Align(1));
        for (const auto [i, load] : enumerate(run))
            load->replaceAllUsesWith(
                builder.CreateBitCast(builder.CreateExtractElement(all, i), load->getType()));
    }

    ScalarEvolution &values_;
    MapVector<const SCEV *, std::map<int64_t, LoadInst *>> loads_;
};

// What a value gains in each trip of its innermost loop, if no index wraps. 0 if that is not known.
uint64_t likely_step(const SCEV *value) {
    constexpr unsigned largest = 100; // terms are shared, so the search could take exponential time
    const auto number = [](const SCEV *factor) -> uint64_t {
        const auto *constant = dyn_cast<SCEVConstant>(factor);
        return constant ? constant->getAPInt().getLimitedValue() : 0;
    };
    const ArrayRef operands = value->operands();
    if (isa<SCEVAddRecExpr>(value))
        return number(operands[1]);
    if (isa<SCEVMulExpr>(value) && operands.size() == 2)
        return number(operands[0]) * likely_step(operands[1]);
    uint64_t sum = 0;
    if (isa<SCEVAddExpr, SCEVCastExpr>(value) && value->getExpressionSize() <= largest)
        for (const SCEV *operand : operands)
            sum += likely_step(operand);
    return sum;
}

bool is_short_and_only_reads(const Loop &loop, const IdStrides &strides) {
    const BasicBlock &body = *loop.getHeader();
    return is_one_reading_block(loop) && body.size() <= longest_unrolled_body &&
           strides.of(body.getTerminator()) == 0;
}

// Makes the address of each load that walks a row the row's start plus an offset that all
// work-items share. Widening then takes the lanes' starts out of their vector once, before the
// loop. False if there is no such load.
bool separate_row_starts(Loop &loop, const IdStrides &strides, ScalarEvolution &values) {
    BasicBlock &body = *loop.getHeader();
    SCEVExpander expander(values, body.getDataLayout(), "row");
    Instruction *before = loop.getLoopPreheader()->getTerminator();
    PHINode *offset = nullptr;
    for (Instruction &at : body) {
        LoadInst *load = as_scattered_word(at, strides);
        const auto *walk =
            load ? dyn_cast<SCEVAddRecExpr>(values.getSCEV(load->getPointerOperand())) : nullptr;
        IRBuilder<> builder(&at);
        if (!walk || walk->getLoop() != &loop ||
            walk->getStepRecurrence(values) != values.getConstant(builder.getInt64(word)) ||
            !expander.isSafeToExpandAt(walk->getStart(), before))
            continue;
        if (!offset) {
            offset = IRBuilder<>(&body.front()).CreatePHI(builder.getInt64Ty(), 2);
            offset->addIncoming(builder.getInt64(0), before->getParent());
            offset->addIncoming(builder.CreateAdd(offset, builder.getInt64(word)), &body);
        }
        Value *start = expander.expandCodeFor(walk->getStart(), nullptr, before);
        load->setOperand(0, builder.CreatePtrAdd(start, offset));
    }
    return offset != nullptr;
}

} // namespace

void unroll_row_walks(Function &kernel, const IdStrides &along_rows) {
    Evolution known(kernel);
    SmallVector<Loop *> walks;
    for (Loop *loop : known.loops.getLoopsInPreorder())
        if (is_short_and_only_reads(*loop, along_rows) &&
            separate_row_starts(*loop, along_rows, known.values))
            walks.push_back(loop);
    const TargetTransformInfo any_target(kernel.getDataLayout());
    OptimizationRemarkEmitter no_remarks(&kernel, nullptr);
    for (Loop *loop : walks) {
        simplifyLoop(loop->getOutermostLoop(), &known.dominators, &known.loops, &known.values,
                     nullptr, nullptr, false);
        formLCSSARecursively(*loop->getOutermostLoop(), known.dominators, &known.loops,
                             &known.values);
        UnrollLoop(loop,
                   {.Count = words_at_once,
                    .Force = false,
                    .Runtime = true,
                    .AllowExpensiveTripCount = false,
                    .UnrollRemainder = false,
                    .ForgetAllSCEV = false},
                   &known.loops, &known.values, &known.dominators, &known.assumptions, &any_target,
                   &no_remarks, true);
    }
}

void note_row_steps(Function &kernel, const IdStrides &along_rows) {
    constexpr uint64_t half_a_line = 32, longest_step = 512;
    Evolution known(kernel);
    for (Instruction &at : instructions(kernel)) {
        auto *load = dyn_cast<LoadInst>(&at);
        if (!load || !load->getType()->isVectorTy() || along_rows.of(load->getPointerOperand()))
            continue;
        const uint64_t step = likely_step(known.values.getSCEV(load->getPointerOperand()));
        if (half_a_line <= step && step <= longest_step)
            simd::note_row_step(*load, step);
    }
}

void merge_scattered_loads(Function &kernel, const IdStrides &along_rows) {
    Evolution evolution(kernel);
    AdjacentLoads loads(evolution.values);
    for (BasicBlock &block : kernel)
        for (Instruction &at : block)
            if (LoadInst *load = as_scattered_word(at, along_rows))
                loads.add(*load);
            else if (at.isTerminator() || at.mayHaveSideEffects())
                loads.merge();
}

} // namespace pinion::compiler::host
