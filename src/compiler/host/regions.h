// From code for one work-item to code for a whole group.
#pragma once

#include "compiler/host/group_function.h"
#include "compiler/host/rows.h"

namespace pinion::compiler::host {

/// Cuts the body at its barriers into regions, and runs each in loops over the work-items.
///
/// A region is all that can be reached from one barrier, or from the start, without passing
/// another. Regions may share blocks, so each gets its own copies. That lets a barrier stand in any
/// loop or branch: the region records which barrier it came to, and the group goes on from it.
std::vector<Row> loop_over_work_items(GroupFunction &group);

} // namespace pinion::compiler::host
