// An OpenCL platform, and the functions that only it can supply.
#pragma once

#include "core/objects/platform.h"
#include "opencl/icd_loader.h"

namespace pinion::opencl {

/// 120 for "OpenCL 1.2 ...", and 0 for text that names no version.
unsigned version_of(const std::string &text);

/// Intel's USM. The pointers differ from one platform to the next.
struct IntelUsm {
#define CL_EXTENSION(name) \
    Call<std::remove_pointer_t<name##_fn>> name { #name }
    CL_EXTENSION(clHostMemAllocINTEL);
    CL_EXTENSION(clDeviceMemAllocINTEL);
    CL_EXTENSION(clSharedMemAllocINTEL);
    CL_EXTENSION(clMemFreeINTEL);
    CL_EXTENSION(clSetKernelArgMemPointerINTEL);
    CL_EXTENSION(clEnqueueMemcpyINTEL);
    CL_EXTENSION(clEnqueueMemFillINTEL);
#undef CL_EXTENSION
};

/// An extension of Intel's, which Khronos's headers do not have.
using FindVariable = cl_int(cl_device_id, cl_program, const char *name, size_t *size,
                            void **address);

class Platform final : public core::Platform {
public:
    /// Throws if the platform has no device that the plugin can use.
    explicit Platform(cl_platform_id id);

    unsigned version() const { return version_; }
    /// Null unless the platform has all of it.
    const IntelUsm *intel_usm() const { return has_intel_usm_ ? &intel_usm_ : nullptr; }
    /// From the core or from cl_khr_il_program. Empty with neither.
    const Call<decltype(clCreateProgramWithIL)> &create_with_il() const { return create_with_il_; }

    /// From the core or from an extension for sub-groups. Empty with neither.
    const Call<decltype(clGetKernelSubGroupInfo)> &sub_group_info() const {
        return sub_group_info_;
    }

    /// Empty unless the driver is one of Intel's.
    const Call<FindVariable> &find_variable() const { return find_variable_; }

    /// Null if the device is not one of this platform's.
    core::Device *device_of(cl_device_id id) const;

    pi_native_handle native() override { return reinterpret_cast<pi_native_handle>(id_); }
    Ref<core::Context> create_context(const core::Devices &devices) override;
    Ref<core::Context> import_context(pi_native_handle native, const core::Devices &devices,
                                      bool owned) override;

private:
    template <class Function>
    bool bind(Call<Function> &call) const;
    void bind_extensions(const std::vector<cl_device_id> &devices);

    cl_platform_id id_;
    unsigned version_;
    IntelUsm intel_usm_;
    bool has_intel_usm_ = false;
    Call<decltype(clCreateProgramWithIL)> create_with_il_{"clCreateProgramWithILKHR"};
    Call<decltype(clGetKernelSubGroupInfo)> sub_group_info_{"clGetKernelSubGroupInfoKHR"};
    Call<FindVariable> find_variable_{"clGetDeviceGlobalVariablePointerINTEL"};
};

} // namespace pinion::opencl
