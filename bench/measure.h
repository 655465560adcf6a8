// Timing two runners in turn. docs/performance.md has the method.
#pragma once

#include "rows.h"

namespace bench {

/// Prints a table. Throws if the two compute different results.
void compare(const std::vector<Row> &rows, Runner &ours, Runner &peer);

} // namespace bench
