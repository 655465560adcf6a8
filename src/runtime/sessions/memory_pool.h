// Allocates a session's memory within the device's budget, and keeps released blocks for reuse.
#pragma once

#include "runtime/inventory/inventory.h"

#include <array>
#include <atomic>
#include <deque>
#include <list>

namespace pinion::runtime {

/// The size of a buffer, or the extent and format of an image. A block is reused only for an equal
/// shape.
struct Shape {
    static Shape of_buffer(size_t size) { return {1, {size, 1, 1}}; }
    /// A dimension that the image lacks is given as 0.
    static Shape of_image(const pi_image_format &format, std::array<size_t, 3> extent);

    bool is_image() const { return type != PI_MEM_TYPE_BUFFER; }
    /// In bytes, or SIZE_MAX if that overflows.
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
    std::vector<Held<pi_event>> last_uses; // it is not reused until these have ended
    bool is_recurring = false;             // its shape has been asked for after a release
};

inline bool is_out_of_memory(const Error &error) {
    return error.code() == PI_ERROR_MEM_OBJECT_ALLOCATION_FAILURE ||
           error.code() == PI_ERROR_OUT_OF_RESOURCES;
}

/// Thread-safe. While a session has only its one in-order queue, a block can be reused without
/// waiting for the commands that still use it.
class MemoryPool {
public:
    /// `drain` waits for the work that may still hold released memory.
    MemoryPool(const BackendView &view, pi_context context, std::function<void()> drain)
        : view_(view), context_(context), drain_(std::move(drain)) {}

    Block take(const Shape &shape);
    void put(Block block) noexcept;
    /// Frees the pooled blocks. False if there were none.
    bool trim();

    /// Reserves `bytes` of the budget and runs `create`, which allocates them. If either runs out
    /// of memory, it empties the pool, drains the queue and tries once more.
    MemoryBudget::Reservation allocate(uint64_t bytes, const std::function<void()> &create);
    pinion_budget budget() const;

private:
    void release(std::list<Block> blocks);
    std::optional<Block> take_pooled(const Shape &shape);
    MemoryBudget::Reservation reserve(uint64_t bytes) const;
    uint64_t free_memory() const;
    pi_mem create(const Shape &shape) const;

    const BackendView &view_;
    pi_context context_;
    std::function<void()> drain_;

    mutable std::mutex mutex_;
    std::list<Block> blocks_; // newest first
    uint64_t pooled_ = 0;
    std::deque<Shape> evicted_shapes_; // oldest first
    std::atomic<uint64_t> released_since_trim_ = 0;
};

} // namespace pinion::runtime
