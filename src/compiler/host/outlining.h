// Cutting very long code into functions, since many of LLVM's passes take quadratic time.
#pragma once

#include "compiler/host/rows.h"

namespace pinion::compiler::host {

/// If a kernel has many regions, moves the loops of each into a function of its own.
void outline_regions(std::vector<Row> &rows);

/// Moves the instructions of each very long block into functions of a limited length.
void outline_long_blocks(llvm::Module &module);

} // namespace pinion::compiler::host
