// What a new process waits for before its first kernel has run, with warm caches on both sides.
#pragma once

#include <string>

namespace bench {

/// In a child: opens a device, builds and runs a kernel, and prints the microseconds that it took.
void time_first_kernel(bool is_ours, const std::string &source);
/// Runs this program as `PROGRAM --first-kernel ours|peer`, many times, and prints a row.
void compare_first_kernels();

} // namespace bench
