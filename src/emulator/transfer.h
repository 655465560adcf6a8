// Copies and fills in host memory.
#pragma once

#include "emulator/thread_pool.h"

namespace pinion::emulator {

/// On the calling thread.
void transfer_now(const plugin::Copy &copy);
void transfer_now(const plugin::Fill &fill);

/// On the pool. The operation is the command's own.
std::unique_ptr<Job> transfer_job(plugin::Command &command, const plugin::Copy &copy);
std::unique_ptr<Job> transfer_job(plugin::Command &command, const plugin::Fill &fill);

} // namespace pinion::emulator
