#include "runtime/sessions/staging_buffer.h"

#include <utility>

namespace pinion::runtime {

StagingBuffer::~StagingBuffer() {
    if (mapped_)
        pi_.piEnqueueMemUnmap(queue_, buffer_.get(), mapped_, 0, nullptr, nullptr);
}

// A mapped buffer is the one way to pinned memory that every driver has.
char *StagingBuffer::pinned(size_t index) {
    if (!mapped_) {
        pi_mem buffer = nullptr;
        PINION_CALL(pi_, piMemBufferCreate, pi_.context.get(), PI_MEM_FLAGS_HOST_PTR_ALLOC,
                    2 * piece_size, nullptr, &buffer, nullptr);
        buffer_.reset(buffer);
        PINION_CALL(pi_, piEnqueueMemBufferMap, queue_, buffer, PI_TRUE, PI_MAP_READ | PI_MAP_WRITE,
                    0, 2 * piece_size, 0, nullptr, nullptr, &mapped_);
    }
    return static_cast<char *>(mapped_) + index % 2 * piece_size;
}

void StagingBuffer::transfer(size_t count, bool is_read,
                             const std::function<void(size_t, char *)> &on_host,
                             const std::function<void(size_t, char *, pi_event *)> &enqueue) {
    const std::lock_guard lock(mutex_);
    Held<pi_event> earlier(nullptr, pi_.piEventRelease);
    try {
        for (size_t index = 0; index <= count; ++index) {
            pi_event event = nullptr;
            if (index < count) {
                if (!is_read)
                    on_host(index, pinned(index));
                enqueue(index, pinned(index), &event);
            }
            const Held<pi_event> previous = std::exchange(earlier, {event, pi_.piEventRelease});
            if (pi_event handle = previous.get()) {
                PINION_CALL(pi_, piEventsWait, 1, &handle);
                if (is_read)
                    on_host(index - 1, pinned(index - 1));
            }
        }
    } catch (...) {
        if (pi_event handle = earlier.get())
            pi_.piEventsWait(1, &handle); // the next transfer will reuse its piece
        throw;
    }
}

} // namespace pinion::runtime
