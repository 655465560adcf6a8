// A queue: orders its commands, starts each once its dependencies clear, and retires it afterwards.
#pragma once

#include "core/scheduling/command.h"

#include <list>

namespace pinion::core {

struct EnqueueOptions {
    WaitList waits;
    bool wants_event = false; // so the call returns the command's event, and not null
    bool blocking = false;    // so the call waits for the command, and throws if it fails
};

/// A backend derives from this to run commands on the host, and from DriverQueue to hand them on.
///
/// Finished commands are retired by the client's later calls, not by whoever finishes them. So the
/// threads that run work never free anything, and objects go at the moment of their last release.
class Queue : public ContextObject {
public:
    static constexpr Kind kind{"queue", PI_ERROR_INVALID_QUEUE};

    Device &device() const { return device_; }
    /// The flags that the client asked for, which tracing does not change.
    pi_queue_properties flags() const { return flags_; }
    bool is_in_order() const { return !(flags_ & PI_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE); }
    bool is_profiling() const { return is_traced_ || flags_ & PI_QUEUE_FLAG_PROFILING_ENABLE; }
    /// Makes the queue write its commands to the trace. Tracing needs their times, so the queue was
    /// created with profiling on. `flags` are those that the client asked for.
    void trace(pi_queue_properties flags) {
        flags_ = flags;
        is_traced_ = true;
    }

    /// `type` is what the event reports. If this throws, the command has not run, unless it was
    /// blocking.
    Ref<Event> enqueue(pi_command_type type, Operation &&operation, const EnqueueOptions &options);

    /// The same for a launch. The core allocates nothing for it once it has commands to reuse.
    Ref<Event> launch(const LaunchRequest &launch, const EnqueueOptions &options) {
        if (options.wants_event || options.blocking || !options.waits.empty() ||
            launch.grid.is_empty() || !merge(launch))
            return enqueue_launch(launch, options);
        return {};
    }

    /// Blocks until the commands enqueued so far have settled. Throws the first failure among the
    /// commands since the last call.
    void finish();
    virtual void flush() {}
    /// Stops the launches that have been enqueued so far, which then fail. It does not wait.
    virtual void cancel();
    /// Whether every command is known to have settled. Call `retire_all_finished` first.
    bool is_idle() const { return !last_not_yet(&Event::is_settled, UINT64_MAX); }
    /// Drops the commands that are known to have ended, and the objects that they held.
    void retire();
    /// The same, after giving a fence to any work that has none. So repeated calls find the end of
    /// every command, at the cost of a call to the driver.
    void retire_all_finished() {
        fence_submitted_work();
        retire();
    }
    /// Holds `object` until every command enqueued so far has been retired.
    void hold_until_retired(Object &object);
    /// Blocks until the last command that names the allocation has settled, or with null until all
    /// have. Their failures are left for `finish`.
    void wait_for_users(const Allocation *allocation);

    PropertyList creation_properties;

protected:
    Queue(Context &context, Device &device, pi_queue_properties flags);
    ~Queue() override;

    /// Runs or submits a command. It is called on whichever thread cleared the last dependency.
    /// Unless it throws, the backend reports progress through the command, now or later. Once a
    /// deferred command has cleared, another thread may retire it and destroy this queue.
    virtual void start(Command &command, ReadyList &ready) = 0;
    /// The fast path for a launch with no event and no wait list. The backend may submit it at once
    /// and count it as part of the newest command, so that it needs no Command. False declines.
    virtual bool merge(const LaunchRequest & /*launch*/) { return false; }
    /// Gives the launch a Command of its own, without trying `merge`.
    Ref<Event> enqueue_launch(const LaunchRequest &launch, const EnqueueOptions &options);
    /// Blocks until the command has settled.
    virtual void wait_for(Command &command) = 0;
    /// Blocks until every command up to sequence number `last` has settled.
    virtual void drain(uint64_t last) = 0;
    /// Whether commands end only when `poll` finds that a driver is done with them.
    virtual bool has_driver() const { return false; }
    virtual void poll() {}
    /// Makes sure that `poll` can find the end of everything that has been submitted.
    virtual void fence_submitted_work() {}

    uint64_t newest_sequence() const { return sequence_; }
    bool is_newest(const Command &command) const { return command.sequence() == sequence_; }
    /// The newest command up to `last` that has not reached a point, such as &Event::is_settled.
    Ref<Command> last_not_yet(bool (Event::*has_reached)() const noexcept, uint64_t last) const;
    /// Keeps the first failure for `finish` to throw, and passes it to the context's callback.
    void record_failure(const std::exception_ptr &cause) noexcept;

private:
    friend class Command;
    /// A list, so that commands move between `outstanding_` and `spare_` with no allocation.
    using Commands = std::list<Ref<Command>>;

    struct DeferredRelease {
        uint64_t until; // the sequence number of the last command that may use it
        Ref<Object> object;
    };

    void on_last_release() override;
    // A `Work` is an Operation or a LaunchRequest.
    template <class Work>
    Ref<Event> submit(pi_command_type type, Work &&work, bool follows_all,
                      const EnqueueOptions &options);
    template <class Work>
    Command &append(Work &&work, Command::Placement placement, WaitList waits);
    template <class Visit>
    void for_each_predecessor(bool follows_all, Visit visit);
    Commands take_settled(std::list<DeferredRelease> &due);

    Device &device_;
    pi_queue_properties flags_;
    bool is_traced_ = false;

    mutable std::mutex mutex_;
    Commands outstanding_; // oldest first
    Commands spare_;
    std::list<DeferredRelease> deferred_releases_;
    Command *barrier_ = nullptr;         // the newest barrier that is outstanding
    std::atomic<uint64_t> sequence_ = 0; // of the newest command; written under the mutex
    size_t next_sweep_ = 0;
    std::exception_ptr failure_;
};

} // namespace pinion::core
