// PI's arguments of transfers, which are the same for a queue and for a command buffer.
#pragma once

#include "core/checks/transfer.h"

namespace pinion::front::pi {

using Origin = const pi_buff_rect_offset_struct &;
using Region = const pi_buff_rect_region_struct &;

inline core::Size3 extent_of(Region region) {
    return core::checked_region({region.width_bytes, region.height_scalar, region.depth_scalar});
}

inline core::Box box_of(Origin origin, size_t row_pitch, size_t slice_pitch) {
    return {{origin.x_bytes, origin.y_scalar, origin.z_scalar}, row_pitch, slice_pitch};
}

inline void check_migration_flags(pi_usm_migration_flags flags) {
    if (flags > PI_USM_MIGRATION_TBD0)
        fail(PI_ERROR_INVALID_VALUE, "flags {:#x} have unknown bits", flags);
}

} // namespace pinion::front::pi
