// The one platform of the driver, and the devices that it shows.
#pragma once

#include "front/cl/table.h"

namespace pinion::front::cl {

inline constexpr const char *version_text = "OpenCL 3.0 Pinion " PINION_VERSION;
inline constexpr cl_version numeric_version = CL_MAKE_VERSION(3, 0, 0);

/// Null if the backend has no device to show.
Platform *find_platform();
/// The devices that the driver shows of those types. Throws PI_ERROR_DEVICE_NOT_FOUND for none.
Devices find_devices(const Platform &platform, cl_device_type type);

} // namespace pinion::front::cl
