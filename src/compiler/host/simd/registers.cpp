#include "compiler/host/simd/registers.h"

#include "compiler/host/simd/cost_model.h"
#include "compiler/host/simd/vector_builder.h"

#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

namespace pinion::compiler::simd {

using namespace llvm;

namespace {

// The most registers that a loop carries from one trip to the next.
double carried_registers(const StrideAnalysis &strides, unsigned lanes,
                         const Processor &processor) {
    const ItemCode &code = strides.code();
    double most = 0;
    for (const BasicBlock *block : code.blocks()) {
        if (!code.is_loop_header(block))
            continue;
        double carried = 0;
        for (const PHINode &phi : block->phis())
            if (!strides.of(&phi).is_exact())
                carried += registers_for(phi.getType(), lanes, processor);
        most = std::max(most, carried);
    }
    return most;
}

// Whether most of the work is in long blocks that keep the processor busy as they are, as SHA-256
// does and MD5 does not. More lanes would only add spills there.
bool has_parallel_work(const StrideAnalysis &strides, unsigned lanes, const Processor &processor) {
    // The last two are those of x86 since Skylake and Zen. The first is about what their schedulers
    // hold, so that shorter blocks overlap with their next trip.
    constexpr double long_block = 100, operations_in_a_cycle = 3;
    constexpr unsigned float_latency = 4;
    double balance = 0;
    for (const BasicBlock *block : strides.code().blocks()) {
        DenseMap<const Value *, unsigned> ready; // the cycle in which each value is
        double work = 0;
        unsigned cycles = 0;
        for (const Instruction &at : *block) {
            unsigned cycle = 0;
            for (const Value *operand : at.operands())
                cycle = std::max(cycle, ready.lookup(operand));
            if (isa<BinaryOperator, IntrinsicInst>(at) && !strides.of(&at).stride) {
                work += registers_for(at.getType(), lanes, processor);
                cycle += at.getType()->isFPOrFPVectorTy() ? float_latency : 1;
            }
            cycles = std::max(cycles, ready[&at] = cycle);
        }
        const bool is_parallel = work >= long_block && work >= operations_in_a_cycle * cycles;
        balance += (is_parallel ? work : -work) * usual_runs(strides.code().depth_of(block));
    }
    return balance > 0;
}

// The fewest lanes with which most of the arithmetic still fills its registers.
unsigned fewest_useful_lanes(const StrideAnalysis &strides, const Processor &processor) {
    double work = 0;
    double weighted_sizes = 0;
    for (const BasicBlock *block : strides.code().blocks())
        for (const Instruction &at : *block)
            if (isa<BinaryOperator, IntrinsicInst>(at) && !strides.of(&at).stride) {
                const double size = registers_for(at.getType(), processor.width, processor);
                const double own = size * usual_runs(strides.code().depth_of(block));
                work += own;
                weighted_sizes += own * size;
            }
    const double lanes = work == 0 ? processor.width : processor.width * work / weighted_sizes;
    return 1U << std::lround(std::log2(std::max(1.0, lanes)));
}

} // namespace

double registers_for(Type *type, unsigned lanes, const Processor &processor) {
    const double bits =
        type->isPtrOrPtrVectorTy() ? 64 : std::max(32U, type->getScalarSizeInBits());
    return std::ceil(bits * element_count(type) * lanes / (32 * processor.width));
}

// A quarter of AVX-512's 32 registers or of the 16 before it is left for the operands of a trip.
unsigned spare_registers(const Processor &processor) {
    return processor.has_mask_registers ? 24 : 12;
}

// Four registers for each value are enough to hide the latency of any arithmetic.
unsigned choose_width(const StrideAnalysis &strides, const Processor &processor) {
    const unsigned fewest = fewest_useful_lanes(strides, processor);
    const unsigned most = has_parallel_work(strides, fewest, processor) ? fewest : 4 * fewest;
    unsigned width = strides.version().width;
    while (width > fewest && (width > most || carried_registers(strides, width, processor) >
                                                  spare_registers(processor)))
        width /= 2;
    return width;
}

} // namespace pinion::compiler::simd
