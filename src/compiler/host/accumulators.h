// Loops that keep more sums than the processor has registers, as a GPU's matrix product may.
#pragma once

#include "compiler/host/id_strides.h"
#include "compiler/host/simd/widening.h"

namespace pinion::compiler::host {

/// Runs such a loop several times, each for a share of its sums. Dead code must be removed after.
void distribute_accumulators(llvm::Function &kernel, const IdStrides &along_rows,
                             const simd::Processor &processor);

} // namespace pinion::compiler::host
