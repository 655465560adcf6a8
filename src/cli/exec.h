#pragma once

#include <string>
#include <vector>

namespace pinion::cli {

/// `pinion exec`: replaces this process with the command, whose OpenCL loader or SYCL runtime then
/// opens one of our plugins. An empty selector means PINION_DEVICE. If the command cannot be run,
/// it gives the status that a shell would. With `checks` or PINION_CHECK, the command runs in a
/// child process, and this gives its status.
int execute(std::string selector, bool checks, const std::vector<std::string> &command);

} // namespace pinion::cli
