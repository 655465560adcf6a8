// Times of events, on the host's clock.
//
// A driver tells only the time between two events, as a float, whose steps grow to 250 µs after an
// hour. So each time is measured from an anchor: a recent event whose time on the host is known.
#pragma once

#include "gpu/primary_context.h"

#include <memory>
#include <mutex>

namespace pinion::gpu {

struct Anchor {
    Owned event;
    uint64_t time;
};

/// Both events are complete, and their context is current.
uint64_t nanoseconds_between(Handle earlier, Handle later);

class Clock {
public:
    /// `stream` is one that is rarely busy.
    Clock(const PrimaryContext &context, Handle stream) : context_(context), stream_(stream) {}

    /// Returns an anchor for events that are about to be recorded. The context must be current.
    std::shared_ptr<const Anchor> anchor();

private:
    void renew(uint64_t now);

    const PrimaryContext &context_;
    Handle stream_;
    std::mutex mutex_;
    std::shared_ptr<const Anchor> anchor_;
    uint64_t renewed_at_ = 0;
};

} // namespace pinion::gpu
