// A plugin's command buffer, which records what one thread asks of a session.
#pragma once

#include "runtime/memory/memory.h"

namespace pinion::runtime {

/// Thread-safe. Each command depends on the one before it.
class Graph {
public:
    using Ptr = std::shared_ptr<Graph>;
    /// The memory that a command uses. The plugin keeps it alive, but the pool must not reuse it.
    using Uses = std::vector<Memory::Ptr>;

    /// Makes a graph that records for this thread.
    static Ptr begin(const Session::Ptr &session);
    /// The graph that records for this thread on `session`, or null.
    static Ptr recording_on(const Session &session) {
        return recording_count_.load(std::memory_order_relaxed) == 0 ? nullptr : find(session);
    }

    /// The same for a command with that order. Throws if it should be recorded, and cannot be.
    static Ptr recording_on(const Session &session, const Order &order) {
        Ptr graph = recording_on(session);
        if (graph && !order.is_default())
            fail(PI_ERROR_INVALID_OPERATION,
                 "this thread is recording, and a command with a queue or an event cannot be "
                 "recorded; give those to the replay");
        return graph;
    }

    explicit Graph(Session::Ptr session);
    Graph(const Graph &) = delete;
    ~Graph() { stop_recording(); }

    Session &session() const { return *session_; }
    pi_ext_command_buffer handle() const { return handle_.get(); }
    size_t size() const;

    void add_launch(const Kernel &kernel, const pinion_launch &launch, Uses uses);
    void add_copy(const Memory::Ptr &target, size_t target_offset, const Memory::Ptr &source,
                  size_t source_offset, size_t size);
    void add_fill(const Memory::Ptr &memory, const void *pattern, size_t pattern_size,
                  size_t offset, size_t size);
    void add_transfer(const Memory::Ptr &memory, bool is_read, void *host, const pinion_part &part);
    void end();

    void update(size_t index, const Kernel &kernel, const pinion_launch &launch, Uses uses);
    void replay(const Order &order);

private:
    struct Command {
        pi_ext_sync_point sync_point;
        Uses uses;
    };

    static Ptr find(const Session &session);
    void stop_recording() noexcept;
    template <class Record>
    void add(Uses uses, Record record);

    static inline constinit std::atomic<size_t> recording_count_ = 0; // in the process

    Session::Ptr session_;
    Held<pi_ext_command_buffer> handle_;

    mutable std::mutex mutex_;
    std::vector<Command> commands_;
};

} // namespace pinion::runtime
