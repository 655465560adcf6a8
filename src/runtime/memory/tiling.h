// Whether a picture fits on a device, and how to cut it up if it does not.
#pragma once

#include <pinion/memory.h>

namespace pinion::runtime {

/// These two throw PI_ERROR_MEM_OBJECT_ALLOCATION_FAILURE, naming the limit that is in the way.
void require_fit(const pinion_picture &picture, const pinion_device_info &device,
                 uint64_t available);
pinion_tile_plan plan_tiles(const pinion_picture &picture, const pinion_device_info &device,
                            uint64_t available);

pinion_tile tile_of(const pinion_tile_plan &plan, size_t index);

} // namespace pinion::runtime
