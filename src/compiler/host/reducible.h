// Turning the cycles of a work-item's code into loops that lanes can run.
#pragma once

#include "compiler/host/rows.h"

namespace pinion::compiler::host {

/// Afterwards each cycle in a row has one entry, and each block has a path to its row's end.
/// `goto` makes cycles with several entries, and so does a region that starts inside nested loops.
void make_reducible(llvm::Function &function, llvm::ArrayRef<Row> rows);

} // namespace pinion::compiler::host
