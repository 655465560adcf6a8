// What the plugin keeps on a device while some context uses it.
#pragma once

#include "gpu/fence.h"

namespace pinion::gpu {

class ActiveDevice : public PrimaryContext {
public:
    explicit ActiveDevice(int ordinal)
        : PrimaryContext(ordinal), own_stream_((ScopedContext(*this), create_stream(*this))),
          clock_(*this, own_stream_.get()), plain_fences_(*this, false),
          timed_fences_(*this, true) {}

    Clock &clock() { return clock_; }
    FencePool &fences(bool timed) { return timed ? timed_fences_ : plain_fences_; }

    /// For work of the plugin's own: gives `enqueue` a stream, and waits for what it puts there.
    template <class Enqueue>
    void run_now(Enqueue enqueue) {
        const ScopedContext scope(*this);
        try {
            enqueue(own_stream_.get());
        } catch (...) {
            driver.synchronize_stream.raw(own_stream_.get());
            throw;
        }
        driver.synchronize_stream(own_stream_.get());
    }

private:
    Owned own_stream_;
    Clock clock_;
    FencePool plain_fences_;
    FencePool timed_fences_;
};

} // namespace pinion::gpu
