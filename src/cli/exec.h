#pragma once

#include <string>
#include <vector>

namespace pinion::cli {

/// `pinion exec`: replaces this process with the command, whose OpenCL loader or SYCL runtime then
/// opens one of our plugins. An empty selector means PINION_DEVICE. If the command cannot be run,
/// it gives the status that a shell would.
int execute(std::string selector, const std::vector<std::string> &command);

} // namespace pinion::cli
