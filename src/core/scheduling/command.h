// A command: one operation on a queue, which starts once the events that it depends on have
// cleared. event.h defines "clear", "end" and "settle".
#pragma once

#include "core/scheduling/event.h"
#include "core/scheduling/operation.h"

namespace pinion::core {

/// Commands whose dependencies have all cleared. They start, in order, when this goes out of scope.
/// Starting one may add more, so a chain of any length unwinds in a loop and not on the stack.
class ReadyList {
public:
    ReadyList() = default;
    ReadyList(const ReadyList &) = delete;
    ~ReadyList() {
        if (first_)
            start_all();
    }

    /// Counts one of the command's dependencies as cleared, and adds it if that was the last.
    void unblock(Command &command) noexcept;

private:
    void start_all() noexcept;

    Command *first_ = nullptr;
    Command *last_ = nullptr;
};

/// A command is also its own event. Its queue holds it until it has settled. If the client has no
/// reference to it then, the queue reuses it and its storage for a later command.
class Command final : public Event {
public:
    /// What a queue decides about a command as it appends it.
    struct Placement {
        uint64_t sequence;
        pi_command_type type;
        bool is_observed;
        bool follows_all;
        uint64_t queued_at;
    };

    explicit Command(Context &context);
    ~Command() override;

    Queue &queue() const { return *queue_; }
    /// The command's number in its queue. The first is 1.
    uint64_t sequence() const { return placement_.sequence; }
    const Operation &operation() const { return operation_; }
    /// The client's wait list. A backend may read it only inside Queue::start.
    const std::vector<Ref<Event>> &waits() const { return waits_; }

    /// Whether anything will wait on this event or query it. If not, it needs no fence of its own.
    bool is_observed() const { return is_observed_; }
    /// Whether it had to wait for a dependency, and so starts outside the call that enqueued it.
    bool was_deferred() const { return was_deferred_; }
    /// Whether it is a marker with no wait list, which depends on every earlier command.
    bool follows_all() const { return placement_.follows_all; }
    bool is_barrier() const;

    /// Only on a profiling queue.
    uint64_t time(pi_profiling_info query);

    pi_command_type type() const override { return placement_.type; }
    Command *as_command() override { return this; }
    void poll() override;
    void wait() override;

    // How a backend reports progress. After `finish` the command may be gone.
    void mark_running() noexcept;
    void mark_submitted(FencePtr fence, ReadyList &ready) noexcept;
    void finish(ReadyList &ready, const std::exception_ptr &cause = {}) noexcept;
    /// Gives a fence to a command that was submitted without one.
    void add_fence(FencePtr fence) noexcept { fence_ = std::move(fence); }
    /// Keeps a kernel and its current arguments alive, for a later launch merged into this command.
    void hold_for(Kernel &kernel);

    // How a queue sets a command up, in this order. Only the first two steps can fail, so a failure
    // leaves no edge in the graph.
    void reserve(size_t wait_count, size_t predecessor_count) {
        edges_.reserve(wait_count + predecessor_count);
        waits_.reserve(wait_count);
    }
    void set_operation(Operation &&operation) noexcept;
    void set_operation(const LaunchRequest &request);
    void attach(Queue &queue, const Placement &placement) noexcept;
    /// For an event of the wait list, whose failure also fails this command.
    void add_wait(Event &event) noexcept { depend_on(*waits_.emplace_back(event)); }
    /// For an earlier command of the queue, which only delays this one.
    void depend_on(Event &event) noexcept;
    /// Ends the set-up. True means that the caller must `start` the command. After false, the
    /// thread that clears its last dependency starts it, and it may be gone already.
    bool commit() noexcept {
        return edges_.empty() || blockers_.fetch_sub(1, std::memory_order_acq_rel) == 1;
    }
    /// Throws if the backend refuses the command, which has then not ended.
    void start(ReadyList &ready);

    // How a queue retires a settled command.
    /// Drops the objects that the operation used. The event stays valid.
    void release_resources() noexcept;
    /// Prepares a command that has no other holder to be used again.
    void recycle() noexcept;

    /// Links the command into one list at a time: first a ReadyList, then its backend's.
    Command *next = nullptr;

private:
    friend class ReadyList;

    bool needs_polling() const override;

    Ref<Queue> queue_;
    Placement placement_{};
    bool was_deferred_ = false;

    // Each launch reuses the last one's memory for its arguments. So a retired Launch stays here,
    // emptied, and its arguments move aside while another kind of operation has its place.
    Operation operation_;
    Arguments spare_arguments_;
    std::vector<Ref<Object>> held_; // for merged launches

    std::vector<Ref<Event>> waits_;
    std::vector<Dependent> edges_;
    std::atomic<size_t> blockers_ = 0; // dependencies that have not cleared, plus 1 until `commit`

    // The times of work that the host does itself, on a profiling queue.
    uint64_t started_at_ = 0;
    uint64_t ended_at_ = 0;
};

} // namespace pinion::core
