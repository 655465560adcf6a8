#include "front/cl/platform.h"

#include "core/checks/scheduling.h"
#include "core/objects/discovery.h"
#include "front/cl/extensions.h"
#include "support/log.h"
#include "support/settings.h"

namespace pinion::front::cl {
namespace {

Devices shown_devices(const Platform &platform) {
    const Devices all = pointers_to(platform.devices());
    const std::optional<uint64_t> only = number_setting("PINION_ICD_DEVICE", 0, all.size() - 1);
    return only ? Devices{all[*only]} : all;
}

// To have no platform is usual for the GPU drivers, and so is logged as no failure.
cl_int list_platforms(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms) {
    Platform *platform = nullptr;
    const pi_result code = guarded("clIcdGetPlatformIDsKHR", [&] {
        platform = find_platform();
        list_handles<Api>(platform ? std::vector{platform} : std::vector<Platform *>(), num_entries,
                          platforms, num_platforms);
    });
    return code == PI_SUCCESS && !platform ? CL_PLATFORM_NOT_FOUND_KHR : Api::result_of(code);
}

// Those of every device.
NamedVersions platform_extensions(const Platform &platform) {
    const Devices devices = shown_devices(platform);
    NamedVersions common = extensions_of(*devices.front());
    for (Device *device : devices)
        std::erase_if(common, [own = extensions_of(*device)](const cl_name_version &extension) {
            return !has_name(own, extension.name);
        });
    common.push_back(named_version("cl_khr_icd"));
    return common;
}

void describe_platform(Platform &platform, cl_platform_info query, Reply reply) {
    const PlatformProperties &properties = platform.properties();
    switch (query) {
    case CL_PLATFORM_PROFILE: return reply.set_text("FULL_PROFILE");
    case CL_PLATFORM_VERSION: return reply.set_text(version_text);
    case CL_PLATFORM_NUMERIC_VERSION: return reply.set<cl_version>(numeric_version);
    case CL_PLATFORM_NAME:
        return reply.set_text(properties.as_opencl ? properties.as_opencl->name : properties.name);
    case CL_PLATFORM_VENDOR: return reply.set_text("Pinion");
    case CL_PLATFORM_ICD_SUFFIX_KHR: return reply.set_text("PINION");
    case CL_PLATFORM_EXTENSIONS: return reply.set_text(names_of(platform_extensions(platform)));
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return reply.set_array(platform_extensions(platform));
    case CL_PLATFORM_HOST_TIMER_RESOLUTION: return reply.set<cl_ulong>(1);
    default: unknown_query(query);
    }
}

void clGetDeviceIDs(Platform &platform, cl_device_type type, cl_uint capacity,
                    cl_device_id *devices, cl_uint *count) {
    list_handles<Api>(Devices(), capacity, devices, count); // the answer if there is none
    list_handles<Api>(find_devices(platform, type), capacity, devices, count);
}

// The compiler is a child process, so none of it is loaded.
void clUnloadPlatformCompiler(Platform & /*platform*/) {}

} // namespace

Platform *find_platform() {
    const Discovery &found = *discover();
    if (found.platforms.empty()) {
        log("loader", "the OpenCL driver has no platform: {}", found.absence_reason);
        return nullptr;
    }
    return found.platforms.front().get();
}

Devices find_devices(const Platform &platform, cl_device_type type) {
    Devices found = devices_of_type(shown_devices(platform), type);
    if (found.empty())
        fail(PI_ERROR_DEVICE_NOT_FOUND, "the platform has no device of type {:#x}", type);
    return found;
}

void bind_platforms(Table &table) {
    table.dispatch.clGetPlatformIDs = list_platforms;
    PINION_CL_BIND_AS(clGetPlatformInfo, describe_platform, platform, PINION_CL_QUERY);
    PINION_CL_BIND(clGetDeviceIDs, platform, device_type, num_entries, devices, num_devices);
    PINION_CL_BIND(clUnloadPlatformCompiler, platform);
    table.dispatch.clUnloadCompiler = []() -> cl_int { return CL_SUCCESS; };
}

} // namespace pinion::front::cl
