// Running a kernel that has checks or assertions in it.
#pragma once

#include "emulator/thread_pool.h"

namespace pinion::emulator {

/// The job runs every group, and then fails with PINION_KERNEL_FAULT if any had a fault.
std::unique_ptr<Job> checked_launch_job(core::Command &command, const core::Launch &launch,
                                        unsigned threads);

} // namespace pinion::emulator
