// The emulator's queue: it gives each command that is ready to the pool.
#pragma once

#include "emulator/thread_pool.h"

namespace pinion::emulator {

class Queue final : public plugin::Queue {
public:
    Queue(plugin::Context &context, plugin::Device &device, pi_queue_properties flags, Pool &pool)
        : plugin::Queue(context, device, flags), pool_(pool) {}

private:
    void start(plugin::Command &command, plugin::Ready &ready) override;
    void wait_for(plugin::Command &command) override;
    void drain(uint64_t last) override;

    Pool &pool_;
};

} // namespace pinion::emulator
