// Ending a row early, where the work-items that are left would do nothing.
#pragma once

#include "compiler/host/rows.h"

namespace pinion::compiler::host {

/// Acts on code such as `if (get_local_id(0) < n) ...` with nothing after it. `loop` is the row's.
void limit_row(const Row &row, const simd::ItemCode &code, const llvm::Loop &loop);

} // namespace pinion::compiler::host
