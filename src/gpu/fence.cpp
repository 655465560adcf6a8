#include "gpu/fence.h"

namespace pinion::gpu {
namespace {

constexpr size_t max_spare_fences = 4096;

} // namespace

void Fence::record_start(Handle stream, Clock &clock) {
    anchor_ = clock.anchor();
    driver.record_event(start_.get(), stream);
}

bool Fence::is_done() {
    const ScopedContext scope(context_);
    return driver.query_event.tolerating(not_ready, end_.get());
}

void Fence::wait() noexcept {
    quietly([&] {
        const ScopedContext scope(context_);
        driver.synchronize_event(end_.get());
    });
}

// The end is measured from the start, so a duration is exact however old the anchor is.
uint64_t Fence::time(pi_profiling_info query) {
    const ScopedContext scope(context_);
    const uint64_t start = anchor_->time + nanoseconds_between(anchor_->event.get(), start_.get());
    return query == PI_PROFILING_INFO_COMMAND_START
               ? start
               : start + nanoseconds_between(start_.get(), end_.get());
}

void Fence::dispose() noexcept {
    std::unique_ptr<Fence> self(this);
    anchor_.reset();
    if (pool_)
        pool_->give_back(std::move(self));
}

FencePool::FencePool(const PrimaryContext &context, bool is_timed)
    : context_(context), is_timed_(is_timed) {
    spare_.reserve(max_spare_fences);
}

FencePool::Taken FencePool::take() {
    if (const std::lock_guard lock(mutex_); !spare_.empty()) {
        Taken fence(spare_.back().release());
        spare_.pop_back();
        return fence;
    }
    Owned start = is_timed_ ? create_event(context_, 0) : Owned();
    const auto &grain = vendor::traits.coarse_grain;
    Owned end = create_event(context_, (is_timed_ ? 0U : event_without_timing) |
                                           (grain ? grain->event_flag : 0));
    return Taken(new Fence(context_, std::move(start), std::move(end), this));
}

void FencePool::give_back(std::unique_ptr<Fence> fence) noexcept {
    const std::lock_guard lock(mutex_);
    if (spare_.size() < max_spare_fences)
        spare_.push_back(std::move(fence));
}

} // namespace pinion::gpu
