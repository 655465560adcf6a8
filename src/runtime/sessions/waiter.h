// The thread that waits in the driver on behalf of a wait that has a deadline.
#pragma once

#include "runtime/plugin_table.h"
#include "support/thread.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

namespace pinion::runtime {

/// No driver has a timed wait, and polling will not do for one: Intel's CPU driver counts the
/// thread that waits in it among its workers, and so leaves a core idle without one.
class Waiter {
public:
    using Clock = std::chrono::steady_clock;
    using Events = std::vector<Held<pi_event>>;

    explicit Waiter(const PluginTable &pi) : wait_for_events_(pi.piEventsWait) {}
    Waiter(const Waiter &) = delete;
    /// Blocks until all the events that it was given have ended.
    ~Waiter();

    /// Whether these events, and those of earlier calls, have completed or failed by the deadline.
    /// After the deadline the thread goes on waiting for them.
    bool wait_until(Clock::time_point deadline, Events events);
    bool is_idle();

    /// Disposes of a waiter whose events may never end, without blocking.
    static void abandon(std::unique_ptr<Waiter> waiter);

private:
    void serve();

    decltype(PluginTable::piEventsWait) wait_for_events_;

    std::mutex mutex_;
    std::condition_variable asked_;
    std::condition_variable answered_;
    std::deque<Events> requests_; // oldest first
    uint64_t asked_count_ = 0;
    uint64_t answered_count_ = 0;
    bool is_stopping_ = false;
    std::optional<Thread> thread_; // started on demand, and joined before the other fields go
};

} // namespace pinion::runtime
