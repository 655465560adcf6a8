// A device's memory within its budget, and the released blocks that wait to be used again.
#pragma once

#include "runtime/inventory/inventory.h"

#include <array>
#include <list>

namespace pinion::runtime {

struct Shape {
    static Shape of_buffer(size_t size) { return {1, {size, 1, 1}}; }
    /// A dimension that the image lacks is given as 0.
    static Shape of_image(const pi_image_format &format, std::array<size_t, 3> extent);

    bool is_image() const { return type != PI_MEM_TYPE_BUFFER; }
    /// SIZE_MAX if it overflows.
    size_t size() const;
    bool operator==(const Shape &) const = default;

    size_t pixel_size; // 1 for a buffer
    std::array<size_t, 3> extent;
    pi_mem_type type = PI_MEM_TYPE_BUFFER;
    pi_image_channel_order order{};
    pi_image_channel_type channel{};
};

struct Block {
    Shape shape;
    MemoryBudget::Reservation reservation;
    Held<pi_mem> mem;
};

inline bool is_out_of_memory(const Error &error) {
    return error.code() == PI_ERROR_MEM_OBJECT_ALLOCATION_FAILURE ||
           error.code() == PI_ERROR_OUT_OF_RESOURCES;
}

/// All of its blocks are used on one in-order queue, so that reusing one needs no wait.
class MemoryPool {
public:
    /// `drain` waits for the work that may still hold released memory.
    MemoryPool(const BackendView &view, pi_context context, std::function<void()> drain)
        : view_(view), context_(context), drain_(std::move(drain)) {}

    Block take(const Shape &shape);
    void put(Block block) noexcept;
    /// Frees the pooled blocks. False if there were none.
    bool trim();

    /// Runs `create`, which makes that much memory. If there is no room, it makes what room it can
    /// and tries once more.
    MemoryBudget::Reservation allocate(uint64_t bytes, const std::function<void()> &create);
    pinion_budget budget() const;

private:
    MemoryBudget::Reservation reserve(uint64_t bytes) const;
    uint64_t free_memory() const;
    pi_mem create(const Shape &shape) const;

    const BackendView &view_;
    pi_context context_;
    std::function<void()> drain_;

    mutable std::mutex mutex_;
    std::list<Block> blocks_; // newest first
    uint64_t pooled_ = 0;
};

} // namespace pinion::runtime
