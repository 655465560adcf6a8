#include "emulator/tiling.h"

#include <algorithm>
#include <bit>

namespace pinion::emulator {
namespace {

// The most work-items in one box. Long rows suit the vectorised code, but each thread needs a few
// boxes for the load to even out.
size_t item_budget(const core::Size3 &global, size_t max_items, unsigned threads) {
    constexpr size_t boxes_per_thread = 4;
    const size_t share = core::volume(global) / (threads * boxes_per_thread);
    return std::bit_floor(std::clamp<size_t>(share, 1, max_items));
}

} // namespace

core::Size3 largest_tile(const core::Size3 &global, size_t max_items) {
    core::Size3 tile{};
    size_t budget = max_items;
    for (size_t d = 0; d < 3; ++d) {
        tile[d] = std::min(global[d], budget);
        budget /= tile[d];
    }
    return tile;
}

core::Size3 tile_ignoring_groups(const core::Size3 &global, size_t max_items, unsigned threads) {
    return largest_tile(global, item_budget(global, max_items, threads));
}

core::Size3 automatic_group(const core::Size3 &global, size_t max_items, unsigned threads) {
    // Kernels that use groups often size their local arrays for a GPU's groups.
    constexpr size_t usual_limit = 256;
    core::Size3 group{};
    size_t budget = item_budget(global, std::min(max_items, usual_limit), threads);
    for (size_t d = 0; d < 3; ++d) {
        group[d] = std::min(global[d], budget);
        while (global[d] % group[d] != 0)
            --group[d];
        budget /= group[d];
    }
    return group;
}

} // namespace pinion::emulator
