#include "opencl/module.h"

#include "opencl/build.h"
#include "opencl/device.h"
#include "opencl/signatures.h"

#include <algorithm>

namespace pinion::opencl {
namespace {

using core::Code;

const Platform &platform_of(const Context &context) {
    return static_cast<const Platform &>(context.platform());
}

// A driver that lacks Intel's query fails and leaves the answer as it is.
void add_sub_group_size(core::FunctionProperties &properties, const Platform &platform,
                        cl_kernel kernel, cl_device_id device) {
    const core::Size3 local = properties.required_local_size[0] != 0
                                  ? properties.required_local_size
                                  : core::Size3{properties.max_group_size, 1, 1};
    const auto ask = [&](cl_kernel_sub_group_info query, size_t answer) {
        platform.sub_group_info().raw(kernel, device, query, sizeof local, local.data(),
                                      sizeof answer, &answer, nullptr);
        return static_cast<pi_uint32>(answer);
    };
    properties.sub_group_size = std::max(ask(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, 1), 1U);
    properties.requires_sub_group_size = ask(CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, 0) != 0;
}

// What an imported program would be built again from.
Code code_of(const Context &context, cl_program program, cl_device_id device) {
    if (std::string source = cl.clGetProgramInfo.text(program, CL_PROGRAM_SOURCE); !source.empty())
        return {Code::Form::source, std::move(source)};
    if (platform_of(context).version() >= 210)
        if (const auto il = cl.clGetProgramInfo.list<char>(program, CL_PROGRAM_IL); !il.empty())
            return {Code::Form::spirv, std::string(il.begin(), il.end())};
    return {Code::Form::binary, driver_binary(program, device)};
}

} // namespace

std::vector<core::Program::Build> Module::builds_of(Context &context, cl_program program) {
    const auto &info = cl.clGetProgramBuildInfo;
    const auto ids = cl.clGetProgramInfo.list<cl_device_id>(program, CL_PROGRAM_DEVICES);
    std::vector<core::Program::Build> builds;
    for (core::Device *device : context.devices()) {
        cl_device_id id = id_of(*device);
        if (std::ranges::count(ids, id) == 0)
            continue;
        core::Program::Build &build = builds.emplace_back();
        build.device = device;
        build.code = std::make_shared<Code>(code_of(context, program, id));
        if (info.get<cl_build_status>(program, id, CL_PROGRAM_BUILD_STATUS) == CL_BUILD_SUCCESS &&
            info.get<cl_program_binary_type>(program, id, CL_PROGRAM_BINARY_TYPE) ==
                CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
            build.status = PI_PROGRAM_BUILD_STATUS_SUCCESS;
            build.options = info.text(program, id, CL_PROGRAM_BUILD_OPTIONS);
            build.module =
                std::make_shared<Module>(context, id, OwnedProgram::share(program), Signatures{});
        }
    }
    if (builds.empty())
        fail(PI_ERROR_INVALID_DEVICE, "the native program is for none of the context's devices");
    return builds;
}

std::vector<std::string> Module::kernel_names() {
    return kernel_names_of(program_.get());
}

core::Signature Module::signature_of(cl_kernel kernel) const {
    const auto count = cl.clGetKernelInfo.get<cl_uint>(kernel, CL_KERNEL_NUM_ARGS);
    const auto stored = stored_.find(cl.clGetKernelInfo.text(kernel, CL_KERNEL_FUNCTION_NAME));
    if (stored != stored_.end() && stored->second.size() == count)
        return stored->second;
    return declared_signature(kernel);
}

std::unique_ptr<Function> Module::wrap(OwnedKernel kernel) const {
    const auto &info = cl.clGetKernelWorkGroupInfo;
    cl_kernel k = kernel.get();
    core::FunctionProperties properties{
        .parameters = signature_of(k),
        .max_group_size = info.get<size_t>(k, device_, CL_KERNEL_WORK_GROUP_SIZE),
        .preferred_multiple =
            info.get<size_t>(k, device_, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE),
        .required_local_size = info.get<core::Size3>(k, device_, CL_KERNEL_COMPILE_WORK_GROUP_SIZE),
        .local_memory_size = info.get<cl_ulong>(k, device_, CL_KERNEL_LOCAL_MEM_SIZE),
        .private_memory_size = info.get<cl_ulong>(k, device_, CL_KERNEL_PRIVATE_MEM_SIZE),
    };
    if (static_cast<Device *>(platform_of(context_).device_of(device_))->has_sub_groups())
        add_sub_group_size(properties, platform_of(context_), k, device_);
    return std::make_unique<Function>(std::move(properties), std::move(kernel), context_.usm());
}

std::unique_ptr<core::Function> Module::create_function(const std::string &name) {
    return wrap(OwnedKernel(cl.clCreateKernel.make(program_.get(), name.c_str())));
}

std::optional<core::Variable> Module::find_variable(const std::string &name) {
    const Call<FindVariable> &find = platform_of(context_).find_variable();
    if (!find)
        fail(PI_ERROR_UNSUPPORTED_FEATURE,
             "the driver has no call that reaches a program's variables");
    void *address = nullptr;
    size_t size = 0;
    if (find.raw(device_, program_.get(), name.c_str(), &size, &address) != CL_SUCCESS)
        return std::nullopt;
    return core::Variable{static_cast<std::byte *>(address), size, true};
}

std::string Module::binary() {
    const std::lock_guard lock(mutex_);
    if (binary_.empty()) {
        const std::string own = driver_binary(program_.get(), device_);
        StoredBinary stored{{}, own};
        for (const std::string &name : kernel_names()) {
            const OwnedKernel kernel(cl.clCreateKernel.make(program_.get(), name.c_str()));
            if (core::Signature signature = signature_of(kernel.get()); is_known(signature))
                stored.signatures.emplace(name, std::move(signature));
        }
        binary_ = write_stored_binary(stored);
    }
    return binary_;
}

} // namespace pinion::opencl
