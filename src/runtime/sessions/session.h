// An open device: one context, its in-order queues, and the pool, programs and event log that go
// with them.
#pragma once

#include "runtime/sessions/built_program.h"
#include "runtime/sessions/event_log.h"
#include "runtime/sessions/memory_pool.h"
#include "runtime/sessions/order.h"
#include "runtime/sessions/staging_buffer.h"
#include "runtime/sessions/waiter.h"

#include <atomic>

namespace pinion::runtime {

/// A further in-order queue. The session keeps one that is released until its work is done.
struct ExtraQueue {
    Held<pi_queue> handle;
    bool profiles;
    std::atomic<bool> is_released = false;
};

/// Thread-safe. Leases, memory, programs and rings share ownership of their session. One whose
/// device has failed is *set aside*: it refuses all work for good, and the device gets a new
/// session once a probe finds that it works again.
class Session : public std::enable_shared_from_this<Session> {
public:
    using Ptr = std::shared_ptr<Session>;
    /// Called once, when the session is set aside.
    using OnFailure = std::function<void(const Session &)>;

    Session(std::shared_ptr<const Inventory> inventory, const BackendView &view, bool profiles,
            const std::string &checks, OnFailure on_failure);

    Session(const Session &) = delete;
    /// Waits for its work, unless it has been set aside.
    ~Session();

    const BackendView &view() const { return view_; }
    const pinion_device_settings &settings() const { return *view_.info.settings; }
    const PluginContext &pi() const { return *pi_; }
    pi_context context() const { return pi_->context.get(); }
    pi_queue queue() const { return queue_.get(); }
    pi_queue side_queue(size_t index, pi_queue_properties flags);
    /// Its commands start after those that the session's own queue has by now.
    std::shared_ptr<ExtraQueue> add_queue(bool wants_profile);
    /// A queue that no wait covers.
    Held<pi_queue> create_queue(pi_queue_properties flags) const;
    bool profiles() const { return queue_flags_ != 0; }
    EventLog &events() { return events_; }
    MemoryPool &pool() { return pool_; }
    StagingBuffer &staging() { return staging_; }

    /// Events that end with the work so far. None if there are no further queues.
    std::vector<Held<pi_event>> markers_on_busy_queues();
    /// Hands a block to the pool, to be reused once that is safe on every queue.
    void recycle(Block block) noexcept;

    std::shared_ptr<BuiltProgram> build(const Code &code);

    /// Runs `body`, which calls the plugin, unless the session has been set aside. After an error
    /// that could mean a lost device, it checks the device's health before it rethrows.
    template <class Body>
    auto with_health_check(Body body) {
        try {
            require_usable();
            return body();
        } catch (const Error &error) {
            set_aside_if_unhealthy(error);
            throw;
        }
    }

    /// Counts one command, which `enqueue(queue, wait_count, wait_list, event)` puts in that queue.
    /// `event` is null if none is wanted. An enqueue that runs out of memory may be retried once.
    template <class Enqueue>
    void submit(std::string_view tag, const Order &order, Enqueue enqueue) {
        pi_event event = nullptr;
        const EventLog::Ticket ticket = events_.announce(tag, order.queue);
        with_health_check([&] {
            for (bool may_retry = true;; may_retry = false) {
                try {
                    return enqueue(queue_for(order), order.wait_count(), order.wait_list(),
                                   ticket.wants_event || order.event ? &event : nullptr);
                } catch (const Error &error) {
                    if (!reclaim_memory_after(error) || !may_retry) {
                        events_.add_loss(ticket, error);
                        throw;
                    }
                }
            }
        });
        if (order.event) {
            *order.event = event;
            if (ticket.wants_event)
                pi().piEventRetain(event);
        }
        events_.add(ticket, ticket.wants_event ? event : nullptr);
    }
    /// The same on the session's own queue, for an `enqueue` that takes only the event.
    template <class Enqueue>
    void submit(std::string_view tag, Enqueue enqueue) {
        submit(tag, {},
               [&](pi_queue, pi_uint32, const pi_event *, pi_event *event) { enqueue(event); });
    }
    /// Enqueues a marker, which is not counted.
    void mark(const Order &order);

    void cancel();
    void wait(uint32_t milliseconds);
    void wait_for(pi_event event, uint32_t milliseconds);
    /// Throws if a command has failed. A blocking read calls it, so that bad data is never returned
    /// silently.
    void check_earlier_commands();
    /// Leaves the device idle for as long as its micro_nap setting asks.
    void pause_before_launch();

    /// Writes a word to the device and reads it back. Throws if that fails.
    void check_health() const;
    void set_aside(const std::string &reason);
    /// Why the session has been set aside, or "".
    const char *failure() const { return has_failed_ ? failure_.c_str() : ""; }
    /// Throws PI_ERROR_INVALID_CONTEXT unless `other` is this session. `what` names the object that
    /// belongs to `other`, for the message.
    void require_same(const Session &other, std::string_view what) const {
        if (&other != this) [[unlikely]]
            fail_wrong_device(other, what);
    }

private:
    using ExtraQueues = std::vector<std::shared_ptr<ExtraQueue>>;

    pi_queue queue_for(const Order &order) const { return order.queue ? order.queue : queue(); }
    ExtraQueues extra_queues();
    /// The session's own queue, its side queues, and `extras`.
    std::vector<pi_queue> queues(const ExtraQueues &extras);
    void drain();
    void drain_all();
    bool wait_until_ended(Waiter::Clock::time_point deadline, pi_event event);
    bool reclaim_memory_after(const Error &error);
    bool is_empty(pi_queue one) const;
    bool wait_until_empty(Waiter::Clock::time_point deadline, std::vector<pi_queue> busy);
    void finish(pi_queue one);
    void report_failure();
    void require_usable() const;
    void set_aside_if_unhealthy(const Error &error);
    [[noreturn]] void fail_wrong_device(const Session &other, std::string_view what) const;

    std::shared_ptr<const Inventory> inventory_; // keeps `view_` and its plugin alive
    const BackendView &view_;
    const pi_queue_properties queue_flags_;
    const bool is_checked_;
    OnFailure on_failure_;
    std::shared_ptr<const PluginContext> pi_;
    Held<pi_queue> queue_;
    EventLog events_;
    MemoryPool pool_;
    StagingBuffer staging_;
    const ProgramBuilder builder_;
    OnceCache<BuiltProgram> programs_;

    std::mutex mutex_;
    std::map<size_t, Held<pi_queue>> side_queues_;
    ExtraQueues extra_queues_;
    std::string failure_; // written once, before `has_failed_`
    std::atomic<bool> has_failed_ = false;
    std::atomic<bool> was_wait_short_ = true; // of the last timed wait that found work
    std::unique_ptr<Waiter> waiter_;
};

} // namespace pinion::runtime
