#include "core/scheduling/watcher.h"

#include "support/error.h"
#include "support/immortal.h"
#include "support/thread.h"

#include <algorithm>
#include <condition_variable>
#include <list>
#include <mutex>

namespace pinion::core {
namespace {

using namespace std::chrono_literals;

constexpr auto shortest_pause = 20us;
constexpr auto longest_pause = 1000us;

class Watcher {
public:
    void add(std::function<bool()> check) {
        const std::lock_guard lock(mutex_);
        if (!thread_)
            thread_ =
                std::make_unique<Thread>("pinion-watcher", [this, run = runs_] { watch(run); });
        checks_.push_back(std::move(check));
        pause_ = shortest_pause;
        changed_.notify_all();
    }

    void stop() {
        std::unique_ptr<Thread> thread; // joined after the lock is released
        const std::lock_guard lock(mutex_);
        if (!thread_ || thread_->is_current())
            return;
        thread = std::move(thread_);
        ++runs_;
        changed_.notify_all();
    }

private:
    using Checks = std::list<std::function<bool()>>;

    void watch(unsigned run) {
        std::unique_lock lock(mutex_);
        for (bool last_round = false; !last_round;) {
            changed_.wait(lock, [&] { return !checks_.empty() || runs_ != run; });
            last_round = runs_ != run;
            Checks round;
            round.swap(checks_);
            lock.unlock();
            const size_t passed = round.remove_if([](const auto &check) {
                bool done = false;
                guarded("watching", [&] { done = check(); });
                return done;
            });
            lock.lock();
            checks_.splice(checks_.begin(), round);
            pause_ = passed != 0 ? shortest_pause : std::min(pause_ + pause_ / 8, longest_pause);
            if (runs_ == run && !checks_.empty())
                changed_.wait_for(lock, pause_);
        }
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    Checks checks_;
    std::chrono::microseconds pause_ = shortest_pause;
    unsigned runs_ = 0; // each thread exits once this differs from its own number
    std::unique_ptr<Thread> thread_;
};

} // namespace

void watch(std::function<bool()> check) {
    immortal<Watcher>().add(std::move(check));
}

void stop_watching() {
    immortal<Watcher>().stop();
}

} // namespace pinion::core
