#include "opencl/platform.h"

#include "opencl/context.h"
#include "opencl/device.h"
#include "support/log.h"

#include <algorithm>

namespace pinion::opencl {
namespace {

core::PlatformProperties properties_of(cl_platform_id id) {
    const auto text = [&](cl_platform_info query) { return cl.clGetPlatformInfo.text(id, query); };
    return {text(CL_PLATFORM_NAME), text(CL_PLATFORM_VENDOR), text(CL_PLATFORM_VERSION),
            text(CL_PLATFORM_EXTENSIONS), PI_EXT_PLATFORM_BACKEND_OPENCL};
}

// Platforms and devices are listed alike. `none` is the code that stands for an empty list.
template <class Id, class Function, class... Args>
std::vector<Id> list_ids(const Call<Function> &call, cl_int none, Args... arguments) {
    cl_uint count = 0;
    if (const cl_int result = call.raw(arguments..., 0, nullptr, &count); result != none)
        check(result, call.name);
    std::vector<Id> ids(count);
    if (count != 0)
        call(arguments..., count, ids.data(), nullptr);
    return ids;
}

} // namespace

unsigned version_of(const std::string &text) {
    const bool is_version = text.starts_with("OpenCL ") && text.size() >= 10 && text[8] == '.';
    return is_version ? static_cast<unsigned>(100 * (text[7] - '0') + 10 * (text[9] - '0')) : 0;
}

template <class Function>
bool Platform::bind(Call<Function> &call) const {
    call.raw = reinterpret_cast<Function *>(
        cl.clGetExtensionFunctionAddressForPlatform.raw(id_, call.name));
    return call.raw != nullptr;
}

// A loader may give an address for any name, so only an announced extension is looked up.
void Platform::bind_extensions(const std::vector<cl_device_id> &devices) {
    const auto announced = [&](const char *extension) {
        return std::ranges::any_of(devices,
                                   [&](cl_device_id id) { return has_extension(id, extension); });
    };
    IntelUsm &usm = intel_usm_;
    has_intel_usm_ = announced("cl_intel_unified_shared_memory") && bind(usm.clHostMemAllocINTEL) &&
                     bind(usm.clDeviceMemAllocINTEL) && bind(usm.clSharedMemAllocINTEL) &&
                     bind(usm.clMemFreeINTEL) && bind(usm.clSetKernelArgMemPointerINTEL) &&
                     bind(usm.clEnqueueMemcpyINTEL) && bind(usm.clEnqueueMemFillINTEL);
    if (has_intel_usm_ &&
        properties().vendor.starts_with("Intel")) // no extension string announces this call
        bind(find_variable_);
    if (version_ >= 210)
        create_with_il_ = cl.clCreateProgramWithIL;
    else if (announced("cl_khr_il_program"))
        bind(create_with_il_);
    if (version_ >= 210)
        sub_group_info_ = cl.clGetKernelSubGroupInfo;
    else if (announced("cl_khr_subgroups") || announced("cl_intel_subgroups"))
        bind(sub_group_info_);
}

Platform::Platform(cl_platform_id id)
    : core::Platform(properties_of(id)), id_(id), version_(version_of(properties().version)) {
    if (version_ < 120)
        fail(PI_ERROR_INVALID_PLATFORM, "platform '{}' has '{}', but 1.2 is needed",
             properties().name, properties().version);
    const auto ids = list_ids<cl_device_id>(cl.clGetDeviceIDs, CL_DEVICE_NOT_FOUND, id,
                                            cl_device_type{CL_DEVICE_TYPE_ALL});
    if (ids.empty())
        fail(PI_ERROR_DEVICE_NOT_FOUND, "platform '{}' has no device", properties().name);
    bind_extensions(ids);
    for (cl_device_id device : ids)
        add(core::make<Device>(*this, device));
}

core::Device *Platform::device_of(cl_device_id id) const {
    for (const Ref<core::Device> &device : devices())
        if (id_of(*device) == id)
            return device.get();
    return nullptr;
}

Ref<core::Context> Platform::create_context(const core::Devices &devices) {
    std::vector<cl_device_id> ids;
    for (const core::Device *device : devices)
        ids.push_back(id_of(*device));
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                reinterpret_cast<cl_context_properties>(id_), 0};
    OwnedContext context(cl.clCreateContext.make(properties, static_cast<cl_uint>(ids.size()),
                                                 ids.data(), nullptr, nullptr));
    return core::make<Context>(*this, devices, std::move(context));
}

Ref<core::Context> Platform::import_context(pi_native_handle native, const core::Devices &devices,
                                            bool owned) {
    return OwnedContext::import(native, owned, [&](OwnedContext context) -> Ref<core::Context> {
        core::Devices members;
        for (cl_device_id id :
             cl.clGetContextInfo.list<cl_device_id>(context.get(), CL_CONTEXT_DEVICES))
            if (core::Device *device = device_of(id))
                members.push_back(device);
        const auto is_member = [&](core::Device *device) {
            return std::ranges::count(members, device) != 0;
        };
        if (members.empty() || !std::ranges::all_of(devices, is_member))
            return {};
        return core::make<Context>(*this, devices.empty() ? members : devices, std::move(context));
    });
}

} // namespace pinion::opencl

// A platform that fails is logged and skipped, and the others are still listed. Pinion's own, which
// the loader has once they are registered, belong to the other plugins.
pinion::core::Platforms pinion::core::discover_platforms() {
    using namespace opencl;
    open_icd_loader();
    Platforms platforms;
    std::vector<std::string> reasons;
    for (cl_platform_id id :
         list_ids<cl_platform_id>(cl.clGetPlatformIDs, CL_PLATFORM_NOT_FOUND_KHR)) {
        try {
            if (cl.clGetPlatformInfo.text(id, cl_platform_info{CL_PLATFORM_VENDOR}) != "Pinion")
                platforms.emplace_back(make<opencl::Platform>(id));
        } catch (const Error &error) {
            log("loader", "opencl: {}", reasons.emplace_back(error.what()));
        }
    }
    if (platforms.empty())
        fail(PI_ERROR_DEVICE_NOT_FOUND, "{}",
             reasons.empty() ? "the OpenCL loader lists no platform of another vendor; install a "
                               "driver, such as pocl-opencl-icd"
                             : join(reasons, "; "));
    return platforms;
}
