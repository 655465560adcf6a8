// What the PI front does differently for DPC++. The core and the backends know nothing of it.
#pragma once

#include "core/objects/platform.h"

namespace pinion::front::pi {

/// Whether `pinion exec` has loaded this plugin into DPC++, in place of its OpenCL plugin.
bool serves_dpcpp();

/// Whether a CUDA or HIP platform must describe itself as an OpenCL one. DPC++ gives SPIR-V only to
/// OpenCL platforms, parses their version strings, and hides NVIDIA's platform by its name.
bool poses_as_opencl(const core::Platform &platform);

/// The platform as the client is to see it.
core::PlatformProperties presented_properties(const core::Platform &platform);

/// How well one of the binaries embedded in a SYCL program suits a device. Higher is better, and 0
/// means that it cannot run there. Native code always rates above SPIR-V.
unsigned rate_embedded_binary(const core::Device &device, const pi_device_binary_struct &binary);

} // namespace pinion::front::pi
