// Running the work-items of a group in turns, on its one thread. One that spins until another
// writes needs that to make progress. Those in a long grid-stride loop gain from it, since
// neighbours then take the same page soon after each other.
#pragma once

#include "compiler/host/group_function.h"
#include "compiler/host/rows.h"

namespace pinion::compiler::host {

/// Replaces the calls of `yield_function` in a widened row. The work-items that run at once are
/// suspended there when their turn is over. After the last row they are resumed in order, until all
/// have finished the region.
void suspend_at_yields(GroupFunction &group, const Row &row);

} // namespace pinion::compiler::host
