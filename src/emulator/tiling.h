// Cutting a grid into the boxes that one call of a kernel runs.
#pragma once

#include "core/scheduling/operation.h"

namespace pinion::emulator {

/// For a kernel that ignores groups: any box will do, even one that does not divide the grid.
core::Size3 tile_ignoring_groups(const core::Size3 &global, size_t max_items, unsigned threads);
/// The same for one thread, which has no load to even out.
core::Size3 largest_tile(const core::Size3 &global, size_t max_items);

/// For a launch with no local size: a work-group that divides the grid.
core::Size3 automatic_group(const core::Size3 &global, size_t max_items, unsigned threads);

} // namespace pinion::emulator
