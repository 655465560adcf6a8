#include "core/scheduling/event.h"

#include "core/scheduling/command.h"
#include "core/scheduling/watcher.h"
#include "support/immortal.h"

#include <algorithm>
#include <condition_variable>
#include <thread>

namespace pinion::core {
namespace {

// A sentinel: an event's list of dependents points here once the event has cleared.
Dependent cleared;

// All events share their wait queues. An event may be freed the moment it settles, so the thread
// that wakes its waiters cannot use a mutex or condition variable inside it.
class WaitQueue {
public:
    template <class Condition>
    void sleep_until(Condition condition) {
        std::unique_lock lock(mutex_);
        ++sleepers_;
        wake_.wait(lock, condition);
        --sleepers_;
    }

    void wake() noexcept {
        if (sleepers_ == 0)
            return;
        const std::lock_guard lock(mutex_);
        wake_.notify_all();
    }

private:
    std::mutex mutex_;
    std::condition_variable wake_;
    std::atomic<unsigned> sleepers_ = 0;
};

struct Shared {
    WaitQueue for_clearing;
    WaitQueue for_settling;
    std::mutex callbacks;
};

} // namespace

std::string Event::failure() const {
    return failure_of(cause_).message;
}

void Event::add_callback(pi_int32 threshold, Notify notify) {
    const Ref<Event> alive(*this); // the callback may run here, or elsewhere by now, and release it
    poll();
    if (status() <= threshold) {
        notify(*this, status() < 0 ? status() : threshold);
        return;
    }
    if (needs_polling() && !has_callbacks())
        watch([event = Ref<Event>(*this)] {
            event->poll();
            return event->is_settled();
        });
    {
        const std::lock_guard lock(immortal<Shared>().callbacks);
        callbacks_.push_back({threshold, std::move(notify)});
        has_callbacks_ = true;
    }
    run_due_callbacks(); // the status may have moved on meanwhile
}

void Event::run_due_callbacks() noexcept {
    while (has_callbacks()) {
        std::unique_lock lock(immortal<Shared>().callbacks);
        const pi_int32 now = status();
        const auto due = std::ranges::max_element(callbacks_, {}, &Callback::threshold);
        if (due == callbacks_.end() || due->threshold < now)
            return;
        const Callback callback = std::move(*due);
        callbacks_.erase(due);
        lock.unlock();
        callback.notify(*this, now < 0 ? now : callback.threshold);
    }
}

pi_native_handle Event::native() {
    if (!needs_polling())
        return Object::native();
    if (!is_cleared() || !fence_)
        fail(PI_ERROR_INVALID_OPERATION,
             "the driver has no event for a command that it has not been given");
    poll(); // flushes, in case the client goes on to wait for it elsewhere
    return fence_->native();
}

bool Event::add_dependent(Dependent &dependent) noexcept {
    dependent.next = dependents_.load();
    while (dependent.next != &cleared)
        if (dependents_.compare_exchange_weak(dependent.next, &dependent))
            return true;
    return false;
}

bool Event::is_cleared() const noexcept {
    return dependents_.load() == &cleared;
}

void Event::clear(ReadyList &ready) noexcept {
    if (is_cleared())
        return;
    Dependent *oldest_first = nullptr;
    for (Dependent *at = dependents_.exchange(&cleared); at;)
        oldest_first = std::exchange(at, std::exchange(at->next, oldest_first));
    // Unblocking a command may let another thread run it and free the edge.
    while (oldest_first)
        ready.unblock(*std::exchange(oldest_first, oldest_first->next)->command);
    immortal<Shared>().for_clearing.wake();
}

void Event::advance(pi_int32 status) noexcept {
    // A thread in `add_callback` must either see this status or have its callback seen here, which
    // takes a sequentially consistent store. That is a large part of a launch's cost, so an event
    // that nobody observes, and so can have no callback, skips it.
    if (!is_observed_)
        return status_.store(status, std::memory_order_release);
    status_ = status;
    run_due_callbacks();
}

void Event::end(ReadyList &ready, const std::exception_ptr &cause) noexcept {
    if (cause)
        cause_ = cause;
    advance(cause ? failure_of(cause).code : pi_int32{PI_EVENT_COMPLETE});
    clear(ready);
    if (progress_.fetch_add(settled) & awaited)
        immortal<Shared>().for_settling.wake();
}

void Event::sleep_until_cleared() {
    if (!is_cleared())
        immortal<Shared>().for_clearing.sleep_until([&] { return is_cleared(); });
}

void Event::sleep_until_settled() {
    if (!is_settled())
        immortal<Shared>().for_settling.sleep_until(
            [&] { return (progress_.fetch_or(awaited) & settled) != 0; });
}

void Event::reset() noexcept {
    status_.store(PI_EVENT_QUEUED, std::memory_order_relaxed);
    progress_.store(0, std::memory_order_relaxed);
    has_callbacks_.store(false, std::memory_order_relaxed);
    dependents_.store(nullptr, std::memory_order_relaxed);
    cause_ = nullptr;
    fence_.reset();
}

bool UserEvent::set(pi_int32 status) {
    std::exception_ptr cause;
    if (status < 0)
        cause = std::make_exception_ptr(
            Error(static_cast<pi_result>(status), format("a user event was set to {}", status)));
    return end_once(cause);
}

void UserEvent::on_last_release() {
    if (!is_set_.test())
        end_once(std::make_exception_ptr(
            Error(PI_ERROR_INVALID_EVENT, "a user event was released before it was set")));
}

bool UserEvent::end_once(const std::exception_ptr &cause) {
    if (is_set_.test_and_set())
        return false;
    --context().unset_user_events;
    const Ref<Event> alive(*this); // a callback may release it
    ReadyList ready;
    end(ready, cause);
    return true;
}

ForeignEvent::ForeignEvent(Context &context, FencePtr fence) : Event(context, PI_EVENT_SUBMITTED) {
    fence_ = std::move(fence);
    ReadyList none;
    clear(none);
}

void ForeignEvent::poll() {
    std::exception_ptr cause;
    try {
        if (is_seen_done_.test() || !fence_->is_done())
            return;
    } catch (const Error &) {
        cause = std::current_exception();
    }
    const Ref<Event> alive(*this);
    if (ReadyList none; !is_seen_done_.test_and_set())
        end(none, cause);
}

void ForeignEvent::wait() {
    fence_->wait();
    for (poll(); !is_seen_done_.test(); poll())
        std::this_thread::yield();
    sleep_until_settled();
}

} // namespace pinion::core
