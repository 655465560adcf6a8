#include "runtime/sessions/memory_pool.h"

#include "formats/pixel_format.h"
#include "support/arithmetic.h"

#include <malloc.h>

#include <fstream>

namespace pinion::runtime {
namespace {

constexpr size_t max_pooled_blocks = 256;
constexpr uint64_t max_unproven_bytes = 64 << 20;
// Below this size the driver is not asked for its free memory, since that would take longer than
// the allocation.
constexpr uint64_t large_block_size = 1 << 20;

uint64_t available_host_memory() {
    std::ifstream table("/proc/meminfo");
    for (std::string line; std::getline(table, line);)
        if (line.starts_with("MemAvailable:"))
            return std::stoull(line.substr(line.find(' '))) << 10;
    return UINT64_MAX;
}

} // namespace

Shape Shape::of_image(const pi_image_format &format, std::array<size_t, 3> extent) {
    if (extent[0] == 0 || (extent[1] == 0 && extent[2] != 0))
        fail(PI_ERROR_INVALID_IMAGE_SIZE, "an image of {}x{}x{} has no pixels", extent[0],
             extent[1], extent[2]);
    return {pinion::pixel_size(format),
            {extent[0], std::max<size_t>(extent[1], 1), std::max<size_t>(extent[2], 1)},
            extent[2] != 0   ? PI_MEM_TYPE_IMAGE3D
            : extent[1] != 0 ? PI_MEM_TYPE_IMAGE2D
                             : PI_MEM_TYPE_IMAGE1D,
            format.image_channel_order,
            format.image_channel_data_type};
}

size_t Shape::size() const {
    size_t bytes = pixel_size;
    for (const size_t side : extent)
        bytes = saturating_multiply(bytes, side);
    return bytes;
}

pi_mem MemoryPool::create(const Shape &shape) const {
    pi_mem mem = nullptr;
    const auto [width, height, depth] = shape.extent;
    const pi_image_format format{shape.order, shape.channel};
    const pi_image_desc layout{shape.type, width, height, depth};
    if (shape.is_image())
        PINION_CALL(view_.pi, piMemImageCreate, context_, PI_MEM_FLAGS_ACCESS_RW, &format, &layout,
                    nullptr, &mem);
    else
        PINION_CALL(view_.pi, piMemBufferCreate, context_, PI_MEM_FLAGS_ACCESS_RW, width, nullptr,
                    &mem, nullptr);
    return mem;
}

// Takes the newest block that needs no wait, or else the oldest if its last uses have ended. Events
// are polled outside the lock, since that may run the application's callbacks.
std::optional<Block> MemoryPool::take_pooled(const Shape &shape) {
    std::list<Block> taken;
    std::unique_lock lock(mutex_);
    auto found = blocks_.end();
    for (auto at = blocks_.begin(); at != blocks_.end(); ++at) {
        if (at->shape != shape)
            continue;
        found = at;
        if (found->last_uses.empty())
            break;
    }
    if (found == blocks_.end())
        return std::nullopt;
    taken.splice(taken.end(), blocks_, found);
    pooled_ -= shape.size();
    lock.unlock();
    std::erase_if(found->last_uses,
                  [&](const Held<pi_event> &use) { return view_.pi.has_ended(use.get()); });
    if (found->last_uses.empty()) {
        found->reservation.set_pooled(false);
        found->is_recurring = true;
        return std::move(*found);
    }
    lock.lock();
    blocks_.splice(blocks_.end(), taken);
    pooled_ += shape.size();
    return std::nullopt;
}

Block MemoryPool::take(const Shape &shape) {
    if (std::optional<Block> block = take_pooled(shape))
        return std::move(*block);
    Held<pi_mem> mem(nullptr, view_.pi.piMemRelease);
    MemoryBudget::Reservation reservation =
        allocate(shape.size(), [&] { mem.reset(create(shape)); });
    const std::lock_guard lock(mutex_);
    return {shape,
            std::move(reservation),
            std::move(mem),
            {},
            std::ranges::count(evicted_shapes_, shape) != 0};
}

// The pool never holds more than the application has had in use at once. It holds little of the
// shapes that have not recurred, since a program with ever new sizes would never use those.
void MemoryPool::put(Block block) noexcept {
    quietly([&] {
        std::list<Block> evicted; // released after the lock
        const uint64_t peak = view_.physical->budget.state().peak;
        std::unique_lock lock(mutex_);
        Block &kept = blocks_.emplace_front(std::move(block));
        kept.reservation.set_pooled(true);
        pooled_ += kept.shape.size();
        const auto evict = [&](std::list<Block>::iterator one) {
            pooled_ -= one->shape.size();
            evicted.splice(evicted.end(), blocks_, one);
        };
        uint64_t unproven = 0;
        for (auto at = blocks_.begin(); pooled_ > max_unproven_bytes && at != blocks_.end();) {
            const auto one = at++;
            if (one->is_recurring)
                continue;
            if (unproven + one->shape.size() > max_unproven_bytes)
                evict(one);
            else
                unproven += one->shape.size();
        }
        while (pooled_ > peak || blocks_.size() > max_pooled_blocks)
            evict(std::prev(blocks_.end()));
        for (const Block &one : evicted) {
            evicted_shapes_.push_back(one.shape);
            if (evicted_shapes_.size() > max_pooled_blocks)
                evicted_shapes_.pop_front();
        }
        lock.unlock();
        release(std::move(evicted));
    });
}

bool MemoryPool::trim() {
    std::list<Block> evicted;
    std::unique_lock lock(mutex_);
    evicted.swap(blocks_);
    pooled_ = 0;
    lock.unlock();
    const bool had_blocks = !evicted.empty();
    release(std::move(evicted));
    return had_blocks;
}

// A device on the host allocates from the heap, where glibc keeps freed blocks of up to 32 MiB
// resident for as long as a later one lives.
void MemoryPool::release(std::list<Block> blocks) {
    if (blocks.empty() || !view_.info.shares_host_memory)
        return;
    for (; !blocks.empty(); blocks.pop_front())
        released_since_trim_ += blocks.front().shape.size();
    if (released_since_trim_ >= max_unproven_bytes) {
        released_since_trim_ = 0;
        malloc_trim(0);
    }
}

// The free memory as the driver or the kernel reports it, which allows for other processes.
uint64_t MemoryPool::free_memory() const {
    pi_uint64 free = UINT64_MAX; // where the driver does not tell
    view_.pi.piDeviceGetInfo(view_.info.handle, PI_EXT_INTEL_DEVICE_INFO_FREE_MEMORY, sizeof free,
                             &free, nullptr);
    return view_.info.shares_host_memory ? std::min(free, available_host_memory()) : free;
}

pinion_budget MemoryPool::budget() const {
    const uint64_t free = free_memory();
    const std::lock_guard lock(mutex_);
    pinion_budget budget = view_.physical->budget.state();
    const uint64_t unused = saturating_add(free, pooled_);
    budget.available =
        std::min(budget.available + pooled_, unused - std::min(unused, budget.headroom));
    return budget;
}

MemoryBudget::Reservation MemoryPool::reserve(uint64_t bytes) const {
    if (bytes < large_block_size ||
        saturating_add(bytes, view_.physical->budget.state().headroom) <= free_memory())
        if (std::optional<MemoryBudget::Reservation> reservation =
                view_.physical->budget.reserve(bytes))
            return std::move(*reservation);
    const pinion_budget now = budget();
    fail(PI_ERROR_MEM_OBJECT_ALLOCATION_FAILURE,
         "{} bytes do not fit on {}, where {} are available: of its {}, {} are in use here and {} "
         "are headroom",
         bytes, view_.id, now.available, now.total, now.in_use, now.headroom);
}

MemoryBudget::Reservation MemoryPool::allocate(uint64_t bytes,
                                               const std::function<void()> &create) {
    const auto attempt = [&] {
        MemoryBudget::Reservation reserved = reserve(bytes);
        create();
        reserved.confirm();
        return reserved;
    };
    try {
        return attempt();
    } catch (const Error &error) {
        if (!is_out_of_memory(error))
            throw;
    }
    trim();
    drain_();
    return attempt();
}

} // namespace pinion::runtime
