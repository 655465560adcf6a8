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

/// An in-order queue is one stream. An out-of-order queue deals commands out over several, and
/// joins them for markers and barriers.
///
/// A command gets a fence only if the client looks at it, or once in a while: on a stream, one
/// fence vouches for all the commands before it. Launches in between need no record of their own
/// either, and merge into the command before them.
class DriverQueue final : public Queue {
public:
    /// `create_stream` is called during construction only, once for each stream that is wanted.
    DriverQueue(Context &context, Device &device, pi_queue_properties flags, size_t stream_count,
                const std::function<std::unique_ptr<Stream>()> &create_stream);

    static size_t stream_count_for(pi_queue_properties flags) {
        return flags & PI_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE ? 4 : 1;
    }

    void flush() override;
    /// From then on the queue uses only that stream, so that the client sees all its work there.
    pi_native_handle native() override;

private:
    /// A stream, and its commands that have not been seen to end.
    struct StreamState {
        std::unique_ptr<Stream> stream;
        Command *first = nullptr;
        Command *last = nullptr;
        // Counts of commands, since the state began.
        uint64_t submitted = 0;
        uint64_t fenced = 0;        // up to the newest that has a fence
        uint64_t finished = 0;      // known to be done, without a fence
        uint64_t taken = 0;         // off the list
        std::exception_ptr failure; // of the finished ones

        uint64_t unfenced_calls = 0; // since the newest fence, merged launches included
        bool can_merge = false;      // to merging: nothing has set out to learn when `last` ends
        std::pair<const Kernel *, uint64_t> merged{}; // the kernel and revision last held for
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
    std::vector<Fence *> waits_; // kept for its capacity
};

} // namespace pinion::core
