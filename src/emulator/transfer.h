// Copies and fills in host memory.
#pragma once

#include "emulator/thread_pool.h"

namespace pinion::emulator {

/// On the calling thread.
void transfer_now(const core::Copy &copy);
void transfer_now(const core::Fill &fill);

/// On the pool. The operation is the command's own.
std::unique_ptr<Job> transfer_job(core::Command &command, const core::Copy &copy);
std::unique_ptr<Job> transfer_job(core::Command &command, const core::Fill &fill);

} // namespace pinion::emulator
