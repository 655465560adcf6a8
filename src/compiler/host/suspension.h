// Independent forward progress. A group runs on one thread, so a work-item that spins until another
// writes must be set aside for that one to run.
#pragma once

#include "compiler/host/group_function.h"
#include "compiler/host/rows.h"

namespace pinion::compiler::host {

/// Lets each work-item of a widened row be suspended in the loops that may wait. Where the code
/// uses sub-group functions, a whole sub-group is. The suspended ones are resumed in turn after the
/// last row, until all have finished the region.
void suspend_in_waits(GroupFunction &group, const Row &row);

} // namespace pinion::compiler::host
