#include "runtime/memory/pinned_memory.h"

namespace pinion::runtime {

// The map has a queue of its own, so as not to wait for the session's work.
PinnedMemory::PinnedMemory(Session::Ptr session, size_t size)
    : session_(std::move(session)), buffer_(nullptr, session_->pi().piMemRelease) {
    session_->with_health_check([&] {
        pi_mem buffer = nullptr;
        PINION_CALL(session_->pi(), piMemBufferCreate, session_->context(),
                    PI_MEM_FLAGS_HOST_PTR_ALLOC, size, nullptr, &buffer, nullptr);
        buffer_.reset(buffer);
        PINION_CALL(session_->pi(), piEnqueueMemBufferMap, session_->create_queue(0).get(), buffer,
                    PI_TRUE, PI_MAP_READ | PI_MAP_WRITE, 0, size, 0, nullptr, nullptr, &address_);
    });
}

// The unmap holds the buffer until the transfers so far, on any queue, have ended.
PinnedMemory::~PinnedMemory() {
    std::vector<Held<pi_event>> markers;
    std::vector<pi_event> waits;
    quietly([&] {
        markers = session_->markers_on_busy_queues();
        for (const Held<pi_event> &marker : markers)
            waits.push_back(marker.get());
    });
    const Order order{nullptr, waits};
    session_->pi().piEnqueueMemUnmap(session_->queue(), buffer_.get(), address_, order.wait_count(),
                                     order.wait_list(), nullptr);
}

} // namespace pinion::runtime
