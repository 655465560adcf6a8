// The queue of a backend that hands commands to a driver.
#pragma once

#include "core/scheduling/queue.h"

namespace pinion::core {

/// One of a driver's in-order queues. Only `flush` and `finish` may overlap with other calls.
class Stream {
public:
    Stream() = default;
    Stream(const Stream &) = delete;
    virtual ~Stream() = default;

    /// Appends work that starts after `waits`, and returns a fence for it if `fenced`. The
    /// operation outlives the work. If this throws, none of the work is left running.
    virtual FencePtr submit(const Operation &operation, std::span<Fence *const> waits,
                            bool fenced) = 0;
    /// The same for a launch with no wait list and no fence. The request lasts only for the call.
    virtual void launch(const LaunchRequest &launch) = 0;
    virtual void flush() noexcept = 0;
    /// Throws if the work failed.
    virtual void finish() = 0;
    virtual pi_native_handle native() = 0;
};

/// An in-order queue is one stream. An out-of-order queue spreads its commands over several, and
/// makes them wait for each other at markers and barriers.
///
/// A stream runs in order, so when a fence is done, all earlier commands of that stream are too. A
/// command therefore gets a fence only if it is observed, or at a fixed interval. Launches between
/// fences need no Command either: they merge into the one before them.
class DriverQueue final : public Queue {
public:
    /// `create_stream` is called during construction only, once for each stream that is wanted.
    DriverQueue(Context &context, Device &device, pi_queue_properties flags, size_t stream_count,
                const std::function<std::unique_ptr<Stream>()> &create_stream);

    static size_t stream_count_for(pi_queue_properties flags) {
        return flags & PI_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE ? 4 : 1;
    }

    void flush() override;
    /// Returns the first stream. The queue then uses no other, so the client sees all its work
    /// there.
    pi_native_handle native() override;

private:
    /// A stream, and the list of its commands that have not ended, oldest first.
    struct StreamState {
        std::unique_ptr<Stream> stream;
        Command *first = nullptr;
        Command *last = nullptr;
        // Positions in the stream: each counts commands from the stream's creation.
        uint64_t submitted = 0;
        uint64_t fenced = 0;        // of the newest command that has a fence
        uint64_t finished = 0;      // of the newest that Stream::finish has waited for
        uint64_t taken = 0;         // of the newest that has left the list
        std::exception_ptr failure; // what Stream::finish threw, if anything

        uint64_t unfenced_calls = 0; // driver calls since the newest fence
        /// Whether a launch may merge into `last`. It may not once a fence or a Stream::finish has
        /// marked the end of `last`, since the launch would run after that end.
        bool can_merge = false;
        /// The kernel and Kernel::revision of the last merged launch. `last` holds its objects
        /// already, so an identical launch takes no new references.
        std::pair<const Kernel *, uint64_t> merged{};
    };

    void start(Command &command, ReadyList &ready) override;
    bool merge(const LaunchRequest &launch) override;
    void wait_for(Command &command) override;
    void drain(uint64_t last) override;
    bool has_driver() const override { return true; }
    void poll() override;
    void fence_submitted_work() override;

    StreamState &choose_stream(const Command &command);
    Fence &fence_after_last(StreamState &state);
    void wait_for_other_streams(const StreamState &state);
    void finish_stream(StreamState &state);
    bool end_oldest_batch(StreamState &state);

    std::mutex mutex_; // guards what follows, and is held while submitting
    std::vector<StreamState> streams_;
    size_t streams_in_use_;
    size_t next_stream_ = 0;
    std::vector<Fence *> waits_; // a member, so that its storage is reused
};

} // namespace pinion::core
