#pragma once

#include <ostream>

namespace pinion::cli {

/// `pinion doctor`: what each plugin has and lacks, and a kernel on each device. False if no device
/// works, if one fails, if the settings have a problem, or if the OpenCL registration is stale.
bool run_doctor(std::ostream &out);

} // namespace pinion::cli
