// What the processor's vector registers hold, and so how many lanes are best.
#pragma once

#include "compiler/host/simd/widening.h"

namespace pinion::compiler::simd {

/// The vector registers that a value takes in so many lanes.
double registers_for(llvm::Type *type, unsigned lanes, const Processor &processor);
/// The vector registers that a loop may keep from one trip to the next.
unsigned spare_registers(const Processor &processor);

/// Starts from the analysed width, and halves it while values would spill and still fill their
/// registers. It is 1 if a single work-item's own vectors are enough.
unsigned choose_width(const StrideAnalysis &strides, const Processor &processor);

} // namespace pinion::compiler::simd
