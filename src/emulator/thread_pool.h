// The threads that run commands.
#pragma once

#include "core/scheduling/queue.h"
#include "support/thread.h"

#include <condition_variable>
#include <list>

namespace pinion::emulator {

/// A command cut into pieces that any threads may run, in any order. A job may have several rounds
/// of pieces, each of which begins when all threads have left the one before.
class Job {
public:
    Job(const Job &) = delete;
    virtual ~Job() = default;

    /// Claims pieces and runs them until none is left. Each thread that joins calls this once.
    virtual void work() = 0;
    /// No more threads than this join a round.
    size_t piece_count() const { return piece_count_; }

protected:
    enum class Rounds : uint8_t { one, several };

    explicit Job(core::Command &command, Rounds rounds = Rounds::one)
        : command_(command), rounds_(rounds) {}

    /// For a job of several rounds, on the last thread to leave one. False if none is left.
    virtual bool prepare_next_round() { return false; }

    core::Command &command() const { return command_; }
    void set_piece_count(size_t count) { piece_count_ = count; }
    /// False when there is none left.
    bool claim(size_t &piece) {
        piece = next_piece_.fetch_add(1, std::memory_order_relaxed);
        return piece < piece_count_;
    }

private:
    friend class ThreadPool;

    core::Command &command_;
    const Rounds rounds_;
    size_t piece_count_ = 1;
    std::atomic<size_t> next_piece_ = 0;

    // Guarded by the pool's mutex.
    Job *next_ = nullptr;
    bool is_listed_ = false;
    bool has_begun_ = false;
    size_t runners_ = 0;
    std::exception_ptr failure_;
};

/// The pool has one worker slot for each core, and a thread must occupy a slot to run a job. A
/// client that waits can take a free slot and help, and there are still no more running threads
/// than cores.
///
/// Workers start when first needed. One with nothing to do spins for a moment, then sleeps.
class ThreadPool {
public:
    explicit ThreadPool(unsigned slot_count) : slot_count_(slot_count) {}
    /// Every job must have finished.
    ~ThreadPool();

    unsigned slot_count() const { return slot_count_; }

    /// The last thread to leave the job finishes its command.
    void post(std::unique_ptr<Job> job);

    /// Runs commands of `command`'s queue, from sequence number `first` up to it, until it settles.
    /// Other work is left alone: it might run for long, or be waiting for this very thread.
    void help_until_settled(core::Command &command, uint64_t first);

private:
    using Lock = std::unique_lock<std::mutex>;

    Lock acquire();
    template <class Filter>
    Job *join(Filter accepts);
    void run(Job &job, Lock &lock, bool is_worker);
    void end_round(Job &job);
    bool begin_next_round(Job &job);
    void list(Job &job);
    void unlist(Job &job);
    void wake_workers(unsigned wanted);
    void worker_loop();

    const unsigned slot_count_;

    std::mutex mutex_;
    Job *first_ = nullptr; // jobs that can use another thread, oldest first
    Job *last_ = nullptr;
    unsigned busy_slots_ = 0;
    unsigned searching_ = 0; // workers that will look at the list without being woken
    unsigned sleeping_ = 0;
    unsigned wakeups_ = 0;
    bool stopping_ = false;
    std::condition_variable woken_;
    std::list<Thread> workers_;

    /// Whether there is both a listed job and a free slot. Spinning threads watch it without the
    /// lock.
    alignas(64) std::atomic<bool> has_work_ = false;
};

} // namespace pinion::emulator
