#include "runtime/sessions/waiter.h"

#include "support/immortal.h"

namespace pinion::runtime {
namespace {

struct Abandoned {
    std::mutex mutex;
    std::vector<std::unique_ptr<Waiter>> waiters;
};

} // namespace

Waiter::~Waiter() {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
    asked_.notify_one();
}

bool Waiter::wait_until(Clock::time_point deadline, Events events) {
    std::unique_lock lock(mutex_);
    if (!thread_)
        thread_.emplace("pinion-waiter", [this] { serve(); });
    requests_.push_back(std::move(events));
    const uint64_t turn = ++asked_count_;
    asked_.notify_one();
    return answered_.wait_until(lock, deadline, [&] { return answered_count_ >= turn; });
}

bool Waiter::is_idle() {
    const std::lock_guard lock(mutex_);
    return answered_count_ == asked_count_;
}

void Waiter::serve() {
    for (std::unique_lock lock(mutex_);;) {
        asked_.wait(lock, [&] { return !requests_.empty() || is_stopping_; });
        if (requests_.empty())
            return;
        Events events = std::move(requests_.front());
        requests_.pop_front();
        lock.unlock();
        for (const Held<pi_event> &held : events) {
            pi_event event = held.get();
            wait_for_events_(1, &event); // the queue keeps a failure for its next finish
        }
        events.clear();
        lock.lock();
        ++answered_count_;
        answered_.notify_all();
    }
}

// A thread that is blocked in the driver cannot be joined. So its waiter is kept in a list, until a
// later call finds it idle.
void Waiter::abandon(std::unique_ptr<Waiter> waiter) {
    auto &[mutex, waiters] = immortal<Abandoned>();
    const std::lock_guard lock(mutex);
    waiters.push_back(std::move(waiter));
    std::erase_if(waiters, [](const std::unique_ptr<Waiter> &one) { return one->is_idle(); });
}

} // namespace pinion::runtime
