// Running a kernel's work-groups.
#pragma once

#include "emulator/thread_pool.h"

namespace pinion::emulator {

/// The command's operation is a Launch.
std::unique_ptr<Job> launch_job(core::Command &command, unsigned threads);

} // namespace pinion::emulator
