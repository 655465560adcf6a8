// A command: an operation on a queue, held until the events it depends on have cleared.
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

    /// One of the command's dependencies has cleared.
    void unblock(Command &command) noexcept;

private:
    void start_all() noexcept;

    Command *first_ = nullptr;
    Command *last_ = nullptr;
};

/// Its own event. Its queue holds it until it has settled, and reuses it if nobody else does then.
class Command final : public Event {
public:
    explicit Command(Context &context);
    ~Command() override;

    Queue &queue() const { return *queue_; }
    /// Rises with each command of the queue.
    uint64_t sequence() const { return sequence_; }
    const Operation &operation() const { return operation_; }
    /// Of a launch.
    const Arguments &arguments() const { return arguments_; }
    /// The wait list. It is there only while the command is being started.
    const std::vector<Ref<Event>> &waits() const { return waits_; }

    /// Whether somebody will look at the event.
    bool is_observed() const { return is_observed_; }
    /// Whether it starts later than, and so apart from, the call that enqueued it.
    bool was_deferred() const { return was_deferred_; }
    bool follows_all() const { return follows_all_; }
    bool is_barrier() const;

    // How a backend reports progress. After `finish` the command may be gone.
    void mark_running() noexcept;
    void mark_submitted(FencePtr fence, ReadyList &ready) noexcept;
    void finish(ReadyList &ready, const std::exception_ptr &cause = {}) noexcept;
    /// Gives a fence to a submitted command that nobody observes.
    void add_fence(FencePtr fence) noexcept { fence_ = std::move(fence); }

    /// Makes such a command stand for a later launch too, by holding what that launch uses.
    void hold_for(Kernel &kernel);

    /// Only on a profiling queue.
    uint64_t time(pi_profiling_info query);

    pi_command_type type() const override { return type_; }
    Command *as_command() override { return this; }
    void poll() override;
    void wait() override;

    /// Links the command into one list at a time: first `ReadyList`, then its backend's.
    Command *next = nullptr;

private:
    friend class Queue;
    friend class ReadyList;

    bool needs_polling() const override;
    /// Makes the command wait for `event`. Room for the edge has been reserved.
    void depend_on(Event &event) noexcept;
    /// Throws if the backend refuses the command, which has then not ended.
    void start(ReadyList &ready);
    /// Drops what the operation used. The event lives on.
    void release_resources() noexcept;
    void recycle() noexcept;

    Ref<Queue> queue_;
    uint64_t sequence_ = 0;
    pi_command_type type_ = PI_COMMAND_TYPE_MARKER;

    bool was_deferred_ = false;
    bool follows_all_ = false;
    Operation operation_;
    Arguments arguments_;
    std::vector<Ref<Object>> held_;

    std::vector<Ref<Event>> waits_;
    std::vector<Dependent> edges_;
    std::atomic<size_t> blockers_ = 0;

    // On a profiling queue. The last two are for work that the host does itself.
    uint64_t queued_at_ = 0;
    uint64_t started_at_ = 0;
    uint64_t ended_at_ = 0;
};

} // namespace pinion::core
