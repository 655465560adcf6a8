// Turns operations on memory into a driver's calls. The stream's context is current.
#pragma once

#include "core/scheduling/operation.h"
#include "gpu/vendor.h"

namespace pinion::gpu {

void transfer(const core::Copy &copy, Handle stream);
void transfer(const core::Fill &fill, Handle stream);
void transfer(const core::Map &map, Handle stream);
void transfer(const core::Unmap &unmap, Handle stream);
/// For a device that takes hints. Only managed memory needs any.
void transfer(const core::Hint &hint, int ordinal, Handle stream);

/// For a fill of linear memory whose pattern is a run of equal elements, and aligned for them.
std::optional<FillElement> element_of(const core::Fill &fill);

} // namespace pinion::gpu
