// A ring: its shape, its rotation and its mirror.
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
    /// Of the `count` elements.
    size_t size() const { return info_.count * info_.element_size; }

    void rotate(int64_t steps);
    void *mirror();

    /// Gives `use` the store, which does not rotate meanwhile.
    template <class Use>
    auto with_store(Use use) {
        const std::lock_guard lock(mutex_);
        return use(*store_);
    }
    pinion_launch_argument argument() {
        return with_store([](const RingStore &store) { return store.argument(); });
    }

private:
    /// 0 if it has to copy.
    size_t mapped_size(const pinion_ring_options &options);

    Session::Ptr session_;
    std::string copy_reason_;
    pinion_ring_info info_;

    std::mutex mutex_;
    std::unique_ptr<RingStore> store_;
    std::vector<std::max_align_t> mirror_;
};

} // namespace pinion::runtime
