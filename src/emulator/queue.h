// The emulator's queue: it gives each command that is ready to the pool.
#pragma once

#include "emulator/thread_pool.h"

namespace pinion::emulator {

class Queue final : public core::Queue {
public:
    Queue(core::Context &context, core::Device &device, pi_queue_properties flags, ThreadPool &pool)
        : core::Queue(context, device, flags), pool_(pool) {}

private:
    void start(core::Command &command, core::ReadyList &ready) override;
    void wait_for(core::Command &command) override;
    void drain(uint64_t last) override;

    ThreadPool &pool_;
};

} // namespace pinion::emulator
