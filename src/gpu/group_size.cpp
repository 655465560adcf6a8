#include "gpu/group_size.h"

#include <algorithm>

namespace pinion::gpu {
namespace {

using core::Size3;

// Enough warps to hide latency, and few enough for several groups to share a compute unit.
constexpr size_t usual_items = 256;

// The smallest size that keeps the number of groups within its limit.
size_t least_size(size_t global, size_t max_count, size_t max_size, bool may_overshoot) {
    size_t size = global <= max_count ? 1 : divide_up(global, max_count);
    while (!may_overshoot && size > 1 && size <= max_size && global % size != 0)
        ++size;
    return size;
}

} // namespace

Size3 choose_group_size(const Size3 &global, const GroupLimits &limits, bool may_overshoot) {
    Size3 local;
    for (size_t d = 0; d < 3; ++d)
        local[d] = least_size(global[d], limits.count[d], limits.size[d], may_overshoot);
    for (size_t d = 0; d < 3; ++d)
        if (local[d] > limits.size[d] || core::volume(local) > limits.items)
            fail(PI_ERROR_INVALID_GLOBAL_WORK_SIZE,
                 "no work-group cuts a grid of {}x{}x{} into at most {}x{}x{} groups", global[0],
                 global[1], global[2], limits.count[0], limits.count[1], limits.count[2]);

    const size_t most_items = std::min(usual_items, limits.items);
    const auto grow = [&](size_t d, size_t wanted) {
        if (global[d] == local[d])
            return;
        const size_t others = local[(d + 1) % 3] * local[(d + 2) % 3];
        size_t size = std::min(
            {wanted, global[d], limits.size[d], others == 1 ? most_items : most_items / others});
        while (!may_overshoot && size > local[d] && global[d] % size != 0)
            --size;
        local[d] = std::max(local[d], size);
    };
    // A tile that is two warps wide suits kernels that read their neighbours in two dimensions.
    if (global[1] > 1) {
        grow(0, 64);
        grow(1, most_items);
    }
    for (size_t d = 0; d < 3; ++d)
        grow(d, most_items);
    return local;
}

} // namespace pinion::gpu
