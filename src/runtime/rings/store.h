// Where a ring's elements are: in memory that is mapped twice, or else in one of two buffers.
#pragma once

#include "runtime/memory/memory.h"

namespace pinion::runtime {

/// Offsets are in bytes from the first element, as it is rotated now. Its ring has one thread call
/// at a time.
class RingStore {
public:
    RingStore() = default;
    RingStore(const RingStore &) = delete;
    virtual ~RingStore() = default;

    /// The byte at `offset` becomes the first.
    virtual void restart_at(size_t offset) = 0;
    virtual pinion_launch_argument argument() const = 0;
    /// The application may use the argument on any queue.
    virtual void export_handle() {}
    // These two wait.
    virtual void read(void *host, size_t size) const = 0;
    virtual void write(const void *host, size_t size) const = 0;
    /// Enqueues a copy to a buffer, or from it.
    virtual void exchange(bool is_gather, size_t offset, const Memory &packed, size_t packed_offset,
                          size_t size) const = 0;
};

/// These start as zeros. For the first, `size` is a multiple of the granularity.
std::unique_ptr<RingStore> mapped_twice(Session::Ptr session, size_t size);
std::unique_ptr<RingStore> in_two_buffers(const Session::Ptr &session, size_t size);

} // namespace pinion::runtime
