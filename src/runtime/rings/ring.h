// A ring buffer on a device, with an optional copy on the host, its mirror. Thread-safe.
#pragma once

#include "runtime/rings/store.h"

#include <pinion/ring.h>

namespace pinion::runtime {

class Ring {
public:
    Ring(Session::Ptr session, size_t count, size_t element_size,
         const pinion_ring_options &options);

    Session &session() const { return *session_; }
    const pinion_ring_info &info() const { return info_; }
    /// The bytes of the `count` elements, without what rounding has added.
    size_t size() const { return info_.count * info_.element_size; }

    void rotate(int64_t steps);
    void *mirror();

    /// Calls `use` with the store, under the lock that keeps it from rotating.
    template <class Use>
    auto with_store(Use use) {
        const std::lock_guard lock(mutex_);
        return use(*store_);
    }
    pinion_launch_argument argument() {
        return with_store([](const RingStore &store) { return store.argument(); });
    }

private:
    /// The bytes to map twice. 0, with `copy_reason_` set, if the ring must rotate by copying.
    size_t mapped_size(const pinion_ring_options &options);

    Session::Ptr session_;
    std::string copy_reason_;
    pinion_ring_info info_;

    std::mutex mutex_;
    std::unique_ptr<RingStore> store_;
    std::vector<std::max_align_t> mirror_;
};

} // namespace pinion::runtime
