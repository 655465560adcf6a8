// The kernel's own vectors, such as float4, which either stay whole or are split into scalars.
#pragma once

#include "compiler/host/id_strides.h"

namespace pinion::compiler::host {

/// Splits the arithmetic on vectors whose elements the kernel takes apart anyway. What is left
/// whole is widened by putting the work-items' vectors end to end, as they lie in memory.
void split_own_vectors(llvm::Function &kernel, const IdStrides &along_rows);

} // namespace pinion::compiler::host
