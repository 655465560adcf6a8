// Fences made of a driver's events, which are pooled.
#pragma once

#include "core/scheduling/event.h"
#include "gpu/clock.h"

namespace pinion::gpu {

class FencePool;

class Fence final : public core::Fence {
public:
    /// `start` is empty unless the work is timed. With no pool, the fence is used only once.
    Fence(const PrimaryContext &context, Owned start, Owned end, FencePool *pool)
        : context_(context), start_(std::move(start)), end_(std::move(end)), pool_(pool) {}

    // These two go around the work, with the context current. Only timed work needs the first.
    void record_start(Handle stream, Clock &clock);
    void record_end(Handle stream) { driver.record_event(end_.get(), stream); }

    bool is_done() override;
    void wait() noexcept override;
    uint64_t time(pi_profiling_info query) override;
    pi_native_handle native() override { return end_.native(); }

private:
    void dispose() noexcept override;

    const PrimaryContext &context_;
    Owned start_;
    Owned end_;
    FencePool *pool_;
    std::shared_ptr<const Anchor> anchor_;
};

/// Reuses the driver's events. That is safe while a stream still waits for one, because a wait
/// refers to the record that was the latest when the wait was enqueued.
class FencePool {
public:
    using Taken = std::unique_ptr<Fence, core::Fence::Dispose>;

    FencePool(const PrimaryContext &context, bool is_timed);

    /// The context is current. The pool outlives the fence.
    Taken take();

private:
    friend class Fence;
    void give_back(std::unique_ptr<Fence> fence) noexcept;

    const PrimaryContext &context_;
    bool is_timed_;
    std::mutex mutex_;
    std::vector<std::unique_ptr<Fence>> spare_;
};

} // namespace pinion::gpu
