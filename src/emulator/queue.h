// The emulator's queue: it gives each command that is ready to the pool.
#pragma once

#include "emulator/thread_pool.h"

namespace pinion::emulator {

class Queue final : public core::Queue {
public:
    Queue(core::Context &context, core::Device &device, pi_queue_properties flags, ThreadPool &pool)
        : core::Queue(context, device, flags), pool_(pool) {}

    void cancel() override { cancelled_through_ = newest_sequence(); }
    /// The sequence number of the last command that has been cancelled.
    const std::atomic<uint64_t> &cancelled_through() const { return cancelled_through_; }

private:
    void start(core::Command &command, core::ReadyList &ready) override;
    void wait_for(core::Command &command) override;
    void drain(uint64_t last) override;

    ThreadPool &pool_;
    // Every thread reads it for each group, so it keeps its distance from what an enqueue writes.
    [[maybe_unused]] std::array<std::byte, 64> gap_{};
    std::atomic<uint64_t> cancelled_through_ = 0;
};

} // namespace pinion::emulator
