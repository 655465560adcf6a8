// Cutting a grid into the boxes that one call of a kernel runs.
#pragma once

#include "core/scheduling/operation.h"

#include <pinion/kernel.h>

namespace pinion::emulator {

/// The shape of box that suits a kernel, from the hints in its flags.
struct BoxShape {
    explicit BoxShape(uint32_t flags = 0)
        : row_dimension(flags & PINION_KERNEL_ROWS_ALONG_DIMENSION_1 ? 1 : 0),
          is_square(flags & PINION_KERNEL_PREFERS_SQUARES) {}

    /// The dimensions, from the one in which neighbours are nearest in memory.
    std::array<size_t, 3> order() const { return {row_dimension, 1 - row_dimension, 2}; }

    size_t row_dimension;
    bool is_square;
};

/// For a kernel that ignores groups: any box will do, even one that does not divide the grid.
core::Size3 tile_ignoring_groups(const core::Size3 &global, size_t max_items, unsigned threads,
                                 BoxShape shape);
/// The same for one thread, which has no load to even out.
core::Size3 largest_tile(const core::Size3 &global, size_t max_items, BoxShape shape);

/// For a launch with no local size: a work-group that divides the grid.
core::Size3 automatic_group(const core::Size3 &global, size_t max_items, unsigned threads,
                            BoxShape shape);

} // namespace pinion::emulator
