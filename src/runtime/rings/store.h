// Where a ring's elements are: in memory that is mapped twice, or else in one of two buffers.
#pragma once

#include "runtime/memory/memory.h"

namespace pinion::runtime {

/// Offsets are in bytes from the element that is first in the current rotation. A store is not
/// thread-safe: its Ring locks around every call.
class RingStore {
public:
    RingStore() = default;
    RingStore(const RingStore &) = delete;
    virtual ~RingStore() = default;

    /// The byte at `offset` becomes the first.
    virtual void restart_at(size_t offset) = 0;
    virtual pinion_launch_argument argument() const = 0;
    /// Says that the application may now use `argument` on any queue. See Memory::export_handle.
    virtual void export_handle() {}
    // `read` and `write` block until the transfer is done.
    virtual void read(void *host, size_t size) const = 0;
    virtual void write(const void *host, size_t size) const = 0;
    /// Enqueues a copy from the ring to `packed` for a gather, or back for a scatter.
    virtual void exchange(bool is_gather, size_t offset, const Memory &packed, size_t packed_offset,
                          size_t size) const = 0;
};

/// Both stores start as zeros. `mapped_twice` needs a multiple of the mapping granularity.
std::unique_ptr<RingStore> mapped_twice(Session::Ptr session, size_t size);
std::unique_ptr<RingStore> in_two_buffers(const Session::Ptr &session, size_t size);

} // namespace pinion::runtime
