// Choosing the work-group for a launch that names none.
#pragma once

#include "core/objects/device.h"

namespace pinion::gpu {

struct GroupLimits {
    size_t items;
    core::Size3 size;
    core::Size3 count;
};

/// The result divides `global`, unless the kernel `may_overshoot`. Throws
/// PI_ERROR_INVALID_GLOBAL_WORK_SIZE if no work-group keeps the launch within the limits.
core::Size3 choose_group_size(const core::Size3 &global, const GroupLimits &limits,
                              bool may_overshoot);

} // namespace pinion::gpu
