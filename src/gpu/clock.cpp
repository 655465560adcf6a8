#include "gpu/clock.h"

#include "support/clock.h"

#include <algorithm>

namespace pinion::gpu {
namespace {

// In nanoseconds. One second away from its anchor, a float still resolves 0.06 µs.
constexpr uint64_t anchor_lifetime = 1'000'000'000;
constexpr uint64_t max_anchor_wait = 1'000'000;

} // namespace

uint64_t nanoseconds_between(Handle earlier, Handle later) {
    const double milliseconds = driver.elapsed_time.get<float>(earlier, later);
    return static_cast<uint64_t>(std::max(milliseconds, 0.0) * 1e6);
}

std::shared_ptr<const Anchor> Clock::anchor() {
    const std::lock_guard lock(mutex_);
    if (const uint64_t now = host_time(); !anchor_ || now - renewed_at_ > anchor_lifetime)
        renew(now);
    return anchor_;
}

// Streams share the hardware's queues, so ours may be stuck behind a long kernel. The old anchor
// then serves a little longer, and the caller's enqueue is not held up.
void Clock::renew(uint64_t now) {
    Owned event = create_event(context_, 0);
    driver.record_event(event.get(), stream_);
    if (!anchor_)
        driver.synchronize_event(event.get());
    renewed_at_ = now;
    for (unsigned tries = 1; !driver.query_event.tolerating(not_ready, event.get()); ++tries)
        if (tries > 1 && host_time() - now > max_anchor_wait)
            return;
    const uint64_t time = host_time();
    anchor_ = std::make_shared<const Anchor>(Anchor{std::move(event), time});
}

} // namespace pinion::gpu
