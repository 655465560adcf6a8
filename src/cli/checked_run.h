// Running a program whose kernels are checked, and showing their faults.
#pragma once

#include <functional>

namespace pinion::cli {

/// Calls `execute` in a child process, which replaces itself or returns an exit status. Copies each
/// report of a fault to standard error. Gives the child's status as a shell would, or 1 in place
/// of 0 if there was a fault.
int run_checked(const std::function<int()> &execute);

} // namespace pinion::cli
