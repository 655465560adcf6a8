// Timing two runners in turn. docs/performance.md has the method.
#pragma once

#include "rows.h"

namespace bench {

/// Microseconds for one run, averaged over a burst.
double time_burst(const std::function<void()> &run);

void print_heading();
/// Prints a row. `time` gives microseconds for our side, which is 0, or for the peer's.
void measure_in_turn(const char *name, size_t rounds, const std::function<double(size_t)> &time);

/// Prints a table. Throws if the two compute different results.
void compare(const std::vector<Row> &rows, Runner &ours, Runner &peer);

} // namespace bench
