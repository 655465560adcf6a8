// Turns operations on memory into a driver's calls. The stream's context is current.
#pragma once

#include "core/scheduling/operation.h"
#include "gpu/vendor.h"

namespace pinion::gpu {

void transfer(const plugin::Copy &copy, Handle stream);
void transfer(const plugin::Fill &fill, Handle stream);
void transfer(const plugin::Map &map, Handle stream);
void transfer(const plugin::Unmap &unmap, Handle stream);
/// For a device that takes hints. Only managed memory needs any.
void transfer(const plugin::Hint &hint, int ordinal, Handle stream);

} // namespace pinion::gpu
