#include "emulator/thread_pool.h"

#include "support/clock.h"

#include <immintrin.h>
#include <sched.h>

namespace pinion::emulator {
namespace {

// About what it costs to fall asleep and be woken.
constexpr uint64_t spin_nanoseconds = 50'000;

// Yields now and then, in case the thread that it waits for needs this core.
template <class Condition>
bool spin_until(Condition condition) {
    for (uint64_t deadline = 0;; sched_yield()) {
        for (int i = 0; i < 128; ++i) {
            if (condition())
                return true;
            _mm_pause();
        }
        const uint64_t now = host_time();
        if (deadline == 0)
            deadline = now + spin_nanoseconds;
        else if (now > deadline)
            return false;
    }
}

} // namespace

ThreadPool::~ThreadPool() {
    {
        const Lock lock = acquire();
        stopping_ = true;
        woken_.notify_all();
    }
    workers_.clear();
}

// The mutex is held for a few instructions, so sleeping on it would cost far more than the wait.
ThreadPool::Lock ThreadPool::acquire() {
    for (int i = 0; i < 64; ++i) {
        if (mutex_.try_lock())
            return {mutex_, std::adopt_lock};
        _mm_pause();
    }
    return Lock(mutex_);
}

void ThreadPool::post(std::unique_ptr<Job> job) {
    const Lock lock = acquire();
    // The job needs at least one worker, so failing to start the first one fails the command.
    if (workers_.empty()) {
        workers_.emplace_back("pinion-worker", [this] { worker_loop(); });
        ++searching_;
    }
    list(*job.release());
}

inline void ThreadPool::list(Job &job) {
    job.is_listed_ = true;
    last_ = (first_ ? last_->next_ : first_) = &job;
    wake_workers(1);
}

// If there is a job and a free slot, wakes or starts workers until `wanted` are searching.
void ThreadPool::wake_workers(unsigned wanted) {
    const bool has_work = first_ && busy_slots_ < slot_count_;
    if (has_work_.load(std::memory_order_relaxed) != has_work)
        has_work_.store(has_work, std::memory_order_relaxed);
    for (; has_work && searching_ < std::min(wanted, slot_count_ - busy_slots_); ++searching_) {
        if (sleeping_ != 0) {
            --sleeping_;
            ++wakeups_;
            woken_.notify_one();
            continue;
        }
        if (workers_.size() == slot_count_)
            return;
        try {
            workers_.emplace_back("pinion-worker", [this] { worker_loop(); });
        } catch (const std::exception &) {
            return; // the workers that exist will get to it
        }
    }
}

void ThreadPool::unlist(Job &job) {
    if (!std::exchange(job.is_listed_, false))
        return;
    Job *before = nullptr;
    for (Job *at = first_; at != &job; at = at->next_)
        before = at;
    (before ? before->next_ : first_) = job.next_;
    if (last_ == &job)
        last_ = before;
}

// Takes a free slot, and joins the oldest job that the filter accepts. It looks at only the first
// few jobs, so that the lock is held briefly.
template <class Filter>
Job *ThreadPool::join(Filter accepts) {
    Job *job = busy_slots_ < slot_count_ ? first_ : nullptr;
    for (int looked = 0; job && !accepts(job->command_); ++looked)
        job = looked < 16 ? job->next_ : nullptr;
    if (job) {
        ++busy_slots_;
        if (++job->runners_ == job->piece_count_)
            unlist(*job);
    }
    return job;
}

bool ThreadPool::begin_next_round(Job &job) {
    try {
        if (job.failure_ || !job.prepare_next_round())
            return false;
    } catch (...) {
        job.failure_ = std::current_exception();
        return false;
    }
    job.next_piece_.store(0, std::memory_order_relaxed);
    const Lock lock = acquire();
    job.next_ = nullptr;
    list(job);
    return true;
}

// No other thread has the job now, and it is not listed.
inline void ThreadPool::end_round(Job &job) {
    if (job.rounds_ == Job::Rounds::several && begin_next_round(job))
        return;
    core::Command &command = job.command_;
    const std::exception_ptr failure = std::move(job.failure_);
    delete &job;
    core::ReadyList ready;
    command.finish(ready, failure);
}

// Called with the lock held, and returns with it released. A worker is counted as searching again
// by then.
void ThreadPool::run(Job &job, Lock &lock, bool is_worker) {
    const bool is_first = !std::exchange(job.has_begun_, true);
    core::Command &command = job.command_;
    wake_workers(2); // each thread that joins wakes two more, so waking fans out
    lock.unlock();

    std::exception_ptr failure;
    try {
        if (is_first)
            command.mark_running();
        job.work();
    } catch (...) {
        failure = std::current_exception();
    }

    // A worker that counts as searching saves the next command a wake-up. It must not count yet if
    // it is about to run the client's callbacks, which may be slow.
    const bool searches_at_once = is_worker && !command.has_callbacks();
    lock = acquire();
    --busy_slots_;
    searching_ += searches_at_once;
    unlist(job);
    if (failure)
        job.failure_ = failure;
    const bool is_last = --job.runners_ == 0;
    wake_workers(1);
    lock.unlock();

    if (is_last)
        end_round(job);
    if (is_worker && !searches_at_once) {
        const Lock brief = acquire();
        ++searching_;
    }
}

void ThreadPool::worker_loop() {
    for (bool spun_in_vain = false;;) {
        Lock lock = acquire();
        if (Job *job = join([](const core::Command &) { return true; })) {
            --searching_;
            run(*job, lock, true);
            spun_in_vain = false;
        } else if (stopping_) {
            return;
        } else if (spun_in_vain) {
            --searching_;
            ++sleeping_;
            woken_.wait(lock, [&] { return wakeups_ != 0 || stopping_; });
            if (stopping_)
                return;
            --wakeups_;
            spun_in_vain = false;
        } else {
            lock.unlock();
            spun_in_vain = !spin_until([&] { return has_work_.load(std::memory_order_relaxed); });
        }
    }
}

void ThreadPool::help_until_settled(core::Command &command, uint64_t first) {
    const auto leads_to_it = [&](const core::Command &other) {
        return &other.queue() == &command.queue() && other.sequence() >= first &&
               other.sequence() <= command.sequence();
    };
    const auto help = [&] {
        if (!has_work_.load(std::memory_order_relaxed))
            return false;
        Lock lock = acquire();
        Job *job = join(leads_to_it);
        if (job)
            run(*job, lock, false);
        return job != nullptr;
    };
    const bool can_help = free_stack_size() > PINION_KERNEL_STACK_SIZE + (64 << 10);
    while (!command.is_settled())
        if (!spin_until([&] { return command.is_settled() || (can_help && help()); }))
            command.sleep_until_settled();
}

} // namespace pinion::emulator
