// Running a kernel's work-groups.
#pragma once

#include "emulator/thread_pool.h"

namespace pinion::emulator {

/// `launch` is the command's own operation, and so outlives the job.
std::unique_ptr<Job> launch_job(core::Command &command, const core::Launch &launch,
                                unsigned threads);

} // namespace pinion::emulator
