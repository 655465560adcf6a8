#include "emulator/tiling.h"

#include <algorithm>
#include <bit>

namespace pinion::emulator {
namespace {

// A transposition's rows each touch as many lines of the cache as they are long. Those lines often
// share a set, so the rows are just long enough to fill one line themselves.
constexpr size_t floats_in_a_line = 16;

// The most work-items in one box. Long rows suit the vectorised code, but each thread needs a few
// boxes for the load to even out.
size_t item_budget(const core::Size3 &global, size_t max_items, unsigned threads) {
    constexpr size_t boxes_per_thread = 4;
    const size_t share = core::volume(global) / (threads * boxes_per_thread);
    return std::bit_floor(std::clamp<size_t>(share, 1, max_items));
}

} // namespace

core::Size3 largest_tile(const core::Size3 &global, size_t max_items, BoxShape shape) {
    core::Size3 tile{};
    size_t budget = max_items;
    for (const size_t d : shape.order()) {
        tile[d] = std::min(global[d], budget);
        if (shape.is_square && d == shape.row_dimension)
            tile[d] = std::min(tile[d], std::max(floats_in_a_line, budget / global[1 - d]));
        budget /= tile[d];
    }
    return tile;
}

core::Size3 tile_ignoring_groups(const core::Size3 &global, size_t max_items, unsigned threads,
                                 BoxShape shape) {
    return largest_tile(global, item_budget(global, max_items, threads), shape);
}

core::Size3 automatic_group(const core::Size3 &global, size_t max_items, unsigned threads,
                            BoxShape shape) {
    // Kernels that use groups often size their local arrays for a GPU's groups.
    constexpr size_t usual_limit = 256;
    core::Size3 group{};
    size_t budget = item_budget(global, std::min(max_items, usual_limit), threads);
    for (const size_t d : shape.order()) {
        group[d] = std::min(global[d], budget);
        while (global[d] % group[d] != 0)
            --group[d];
        budget /= group[d];
    }
    return group;
}

} // namespace pinion::emulator
