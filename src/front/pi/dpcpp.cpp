#include "front/pi/dpcpp.h"

#include "formats/spirv.h"
#include "support/settings.h"

#include <algorithm>

namespace pinion::front::pi {
namespace {

// Empty if the two pointers do not form a range.
std::string_view code_of(const pi_device_binary_struct &binary) {
    if (!binary.BinaryStart || binary.BinaryEnd <= binary.BinaryStart)
        return {};
    return {reinterpret_cast<const char *>(binary.BinaryStart),
            static_cast<size_t>(binary.BinaryEnd - binary.BinaryStart)};
}

bool is_spirv(std::string_view target, std::string_view code) {
    return target == __SYCL_PI_DEVICE_BINARY_TARGET_SPIRV64 ||
           (target == __SYCL_PI_DEVICE_BINARY_TARGET_UNKNOWN && spirv::is_module(code));
}

// DPC++'s ahead-of-time code is in formats that only Intel's OpenCL drivers read, so it is known by
// its target's name alone.
bool is_for_intel_driver(std::string_view target, const core::Device &device) {
    const pi_device_type type = device.properties().type;
    const char *own = type == PI_DEVICE_TYPE_CPU   ? __SYCL_PI_DEVICE_BINARY_TARGET_SPIRV64_X86_64
                      : type == PI_DEVICE_TYPE_GPU ? __SYCL_PI_DEVICE_BINARY_TARGET_SPIRV64_GEN
                                                   : __SYCL_PI_DEVICE_BINARY_TARGET_SPIRV64_FPGA;
    return target == own && device.platform().properties().vendor.starts_with("Intel");
}

} // namespace

bool serves_dpcpp() {
    return setting("PINION_SYCL_PLUGIN").has_value();
}

bool poses_as_opencl(const core::Platform &platform) {
    return platform.properties().as_opencl && serves_dpcpp();
}

core::PlatformProperties presented_properties(const core::Platform &platform) {
    core::PlatformProperties properties = platform.properties();
    if (poses_as_opencl(platform)) {
        properties.name = properties.as_opencl->name;
        properties.version = properties.as_opencl->version;
        properties.backend = PI_EXT_PLATFORM_BACKEND_OPENCL;
    }
    return properties;
}

unsigned rate_embedded_binary(const core::Device &device, const pi_device_binary_struct &binary) {
    const std::string_view target = binary.DeviceTargetSpec;
    const std::string_view code = code_of(binary);
    if (const unsigned native =
            std::max(device.rate_binary(code), is_for_intel_driver(target, device) ? 1U : 0U))
        return 1 + native;
    return is_spirv(target, code) && device.can_build_spirv() ? 1 : 0;
}

} // namespace pinion::front::pi
