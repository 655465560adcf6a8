// Events, and the graph of commands that wait for them.
#pragma once

#include "core/objects/context.h"

#include <exception>
#include <functional>

namespace pinion::core {

class Command;
class ReadyList;

/// A point in a driver's stream, which is done once all work before it is. It wraps a driver's
/// event.
class Fence {
public:
    struct Dispose {
        void operator()(Fence *fence) const noexcept { fence->dispose(); }
    };
    Fence() = default;
    Fence(const Fence &) = delete;
    virtual ~Fence() = default;

    /// Whether the work has ended. Throws if it failed.
    virtual bool is_done() = 0;
    /// Blocks until `is_done` would return true or throw.
    virtual void wait() noexcept = 0;
    /// When the work started or ended, on the device's clock. Only on a profiling queue, once done.
    virtual uint64_t time(pi_profiling_info query) = 0;
    virtual pi_native_handle native() = 0;

private:
    /// Called in place of `delete`, so that a backend can pool its fences.
    virtual void dispose() noexcept { delete this; }
};
using FencePtr = std::unique_ptr<Fence, Fence::Dispose>;

/// An edge of the graph. It lives in the waiting command, so adding it cannot fail.
struct Dependent {
    Command *command = nullptr;
    Dependent *next = nullptr;
};

/// An event passes three points, each once:
///
/// - It *clears* when its dependents may start. That is when it ends or, if a driver has the work
///   and can order others after its fence, as soon as it is submitted.
/// - It *ends* when its status becomes final.
/// - It *settles* when its callbacks have run. Waits return, and whoever ended it lets go.
class Event : public ContextObject {
public:
    static constexpr Kind kind{"event", PI_ERROR_INVALID_EVENT};

    virtual pi_command_type type() const { return PI_COMMAND_TYPE_USER; }
    /// Null for an event that no enqueue call made.
    virtual Command *as_command() { return nullptr; }

    /// The latest known status. `poll` asks the driver, if there is one, first.
    pi_int32 status() const { return status_.load(); }
    virtual void poll() {}
    /// Blocks until the event has settled.
    virtual void wait() { sleep_until_settled(); }
    /// Why the event failed, once its status is negative.
    std::string failure() const;

    /// Calls `notify` once, now or later and on any thread, when the status is at most `threshold`.
    /// It gets that threshold, or the error if the event has failed.
    using Notify = std::function<void(Event &, pi_int32 status)>;
    void add_callback(pi_int32 threshold, Notify notify);
    bool has_callbacks() const { return has_callbacks_.load(); }

    /// Set before the event clears, and null if no driver has the work.
    Fence *fence() const { return fence_.get(); }
    pi_native_handle native() override;

    /// False if the event has cleared already, so that there is nothing to wait for.
    bool add_dependent(Dependent &dependent) noexcept;
    bool is_cleared() const noexcept;
    bool is_settled() const noexcept { return progress_.load() & settled; }
    void sleep_until_cleared();
    void sleep_until_settled();

    /// Ends the event, once, as failed if there is a cause. Dependents left with nothing to wait
    /// for go to `ready`.
    void end(ReadyList &ready, const std::exception_ptr &cause = {}) noexcept;

protected:
    Event(Context &context, pi_int32 status) : ContextObject(kind, context), status_(status) {}

    /// Whether the event ends only when somebody polls it.
    virtual bool needs_polling() const { return false; }
    /// Moves on to a status that is not final.
    void advance(pi_int32 status) noexcept;
    void clear(ReadyList &ready) noexcept;
    /// Returns a settled event that has no other holder to its initial state.
    void reset() noexcept;

    FencePtr fence_;
    bool is_observed_ = true; // whether the client can have its handle

private:
    enum Progress : uint8_t { settled = 1, awaited = 2 };
    struct Callback {
        pi_int32 threshold;
        Notify notify;
    };

    void run_due_callbacks() noexcept;

    std::atomic<pi_int32> status_;
    std::atomic<uint8_t> progress_ = 0;
    std::atomic<bool> has_callbacks_ = false;
    std::atomic<Dependent *> dependents_ = nullptr; // newest first
    std::exception_ptr cause_;
    std::vector<Callback> callbacks_; // guarded by one mutex for all events: few have any
};

/// A view of a client's array of event handles, all of which its front has checked.
class WaitList {
public:
    WaitList() = default;
    WaitList(Front front, const void *handles, pi_uint32 count)
        : handles_(handles), count_(count), front_(front) {}

    size_t size() const { return count_; }
    bool empty() const { return count_ == 0; }
    Event &operator[](size_t index) const {
        const void *handle = nullptr;
        std::memcpy(static_cast<void *>(&handle),
                    static_cast<const std::byte *>(handles_) + index * sizeof handle,
                    sizeof handle);
        return static_cast<Event &>(*Object::behind(front_, handle));
    }

private:
    const void *handles_ = nullptr;
    pi_uint32 count_ = 0;
    Front front_{};
};

/// An event that the client ends.
class UserEvent final : public Event {
public:
    explicit UserEvent(Context &context) : Event(context, PI_EVENT_SUBMITTED) {
        ++context.unset_user_events;
    }

    /// False if it had been set before.
    bool set(pi_int32 status);

private:
    void on_last_release() override;
    bool end_once(const std::exception_ptr &cause);

    std::atomic_flag is_set_;
};

/// Wraps an event that the client made through the driver itself.
class ForeignEvent final : public Event {
public:
    ForeignEvent(Context &context, FencePtr fence);

    void poll() override;
    void wait() override;

private:
    bool needs_polling() const override { return true; }

    std::atomic_flag is_seen_done_;
};

} // namespace pinion::core
