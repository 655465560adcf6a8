// Pinned host memory through which a transfer goes in pieces, with double buffering.
#pragma once

#include "runtime/programs/program.h"

namespace pinion::runtime {

class StagingBuffer {
public:
    static constexpr size_t piece_size = 4 << 20;

    StagingBuffer(const PluginContext &pi, pi_queue queue) : pi_(pi), queue_(queue) {}
    StagingBuffer(const StagingBuffer &) = delete;
    ~StagingBuffer();

    /// Transfers `count` pieces, and blocks until all have arrived. `on_host(index, pinned)` copies
    /// a piece between pinned memory and the caller's, and `enqueue(index, pinned, event)` between
    /// pinned memory and the device. The two overlap, on neighbouring pieces.
    void transfer(size_t count, bool is_read, const std::function<void(size_t, char *)> &on_host,
                  const std::function<void(size_t, char *, pi_event *)> &enqueue);

private:
    char *pinned(size_t index);

    const PluginContext &pi_;
    pi_queue queue_;
    std::mutex mutex_;
    Held<pi_mem> buffer_{nullptr, pi_.piMemRelease}; // of two pieces, made at first use
    void *mapped_ = nullptr;
};

} // namespace pinion::runtime
