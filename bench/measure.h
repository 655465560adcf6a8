// Timing two runners in turn. docs/performance.md has the method.
#pragma once

#include "rows.h"

namespace bench {

double median(std::vector<double> values);

/// Microseconds for one run, averaged over a burst.
double time_burst(const std::function<void()> &run);

void print_heading(const std::vector<const char *> &sides = {"ours", "peer"});
/// Prints a row, and gives its ratio: our time over the best peer's. `time` gives microseconds for
/// our side, which is 0, or for a peer's.
double measure_in_turn(const char *name, size_t rounds, const std::function<double(size_t)> &time,
                       size_t sides = 2);

/// Prints a table. Throws if the two compute different results.
void compare(const std::vector<Row> &rows, Runner &ours, Runner &peer);

} // namespace bench
