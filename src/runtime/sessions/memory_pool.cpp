#include "runtime/sessions/memory_pool.h"

#include "support/arithmetic.h"
#include "support/pixel_format.h"

#include <fstream>

namespace pinion::runtime {
namespace {

constexpr size_t max_pooled_blocks = 256;
// Asking what others use takes longer than a smaller allocation does.
constexpr uint64_t large_block = 1 << 20;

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

pi_mem Pool::create(const Shape &shape) const {
    pi_mem mem = nullptr;
    const auto [width, height, depth] = shape.extent;
    const pi_image_format format{shape.order, shape.channel};
    const pi_image_desc layout{shape.type, width, height, depth};
    if (shape.is_image())
        PINION_CALL(route_.pi, piMemImageCreate, context_, PI_MEM_FLAGS_ACCESS_RW, &format, &layout,
                    nullptr, &mem);
    else
        PINION_CALL(route_.pi, piMemBufferCreate, context_, PI_MEM_FLAGS_ACCESS_RW, width, nullptr,
                    &mem, nullptr);
    return mem;
}

Block Pool::take(const Shape &shape) {
    std::unique_lock lock(mutex_);
    if (const auto found = std::ranges::find(blocks_, shape, &Block::shape);
        found != blocks_.end()) {
        Block block = std::move(*found);
        blocks_.erase(found);
        pooled_ -= shape.size();
        block.charge.set_pooled(false);
        return block;
    }
    lock.unlock();
    Held<pi_mem> mem(nullptr, route_.pi.piMemRelease);
    Ledger::Charge charge = spend(shape.size(), [&] { mem.reset(create(shape)); });
    return {shape, std::move(charge), std::move(mem)};
}

// The pool never holds more than the application has had in use at once.
void Pool::put(Block block) noexcept {
    quietly([&] {
        std::list<Block> evicted; // released after the lock
        const uint64_t peak = route_.card->ledger.state().peak;
        const std::lock_guard lock(mutex_);
        Block &kept = blocks_.emplace_front(std::move(block));
        kept.charge.set_pooled(true);
        pooled_ += kept.shape.size();
        while (pooled_ > peak || blocks_.size() > max_pooled_blocks) {
            pooled_ -= blocks_.back().shape.size();
            evicted.splice(evicted.end(), blocks_, std::prev(blocks_.end()));
        }
    });
}

bool Pool::trim() {
    std::list<Block> evicted;
    const std::lock_guard lock(mutex_);
    evicted.swap(blocks_);
    pooled_ = 0;
    return !evicted.empty();
}

// With what other programs use taken into account.
uint64_t Pool::free_memory() const {
    pi_uint64 free = UINT64_MAX; // where the driver does not tell
    route_.pi.piDeviceGetInfo(route_.info.handle, PI_EXT_INTEL_DEVICE_INFO_FREE_MEMORY, sizeof free,
                              &free, nullptr);
    return route_.info.shares_host_memory ? std::min(free, available_host_memory()) : free;
}

pinion_budget Pool::budget() const {
    const uint64_t free = free_memory();
    const std::lock_guard lock(mutex_);
    pinion_budget budget = route_.card->ledger.state();
    const uint64_t unused = saturating_add(free, pooled_);
    budget.available =
        std::min(budget.available + pooled_, unused - std::min(unused, budget.headroom));
    return budget;
}

Ledger::Charge Pool::charge(uint64_t bytes) const {
    if (bytes < large_block ||
        saturating_add(bytes, route_.card->ledger.state().headroom) <= free_memory())
        if (std::optional<Ledger::Charge> charge = route_.card->ledger.charge(bytes))
            return std::move(*charge);
    const pinion_budget now = budget();
    fail(PI_ERROR_MEM_OBJECT_ALLOCATION_FAILURE,
         "{} bytes do not fit on {}, where {} are available: of its {}, {} are in use here and {} "
         "are headroom",
         bytes, route_.id, now.available, now.total, now.in_use, now.headroom);
}

Ledger::Charge Pool::spend(uint64_t bytes, const std::function<void()> &create) {
    const auto attempt = [&] {
        Ledger::Charge spent = charge(bytes);
        create();
        spent.confirm();
        return spent;
    };
    try {
        return attempt();
    } catch (const Error &error) {
        if (!is_shortage(error))
            throw;
    }
    trim();
    drain_();
    return attempt();
}

} // namespace pinion::runtime
