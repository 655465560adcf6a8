#include "opencl/icd_loader.h"

#include "formats/shared_library.h"
#include "support/settings.h"

namespace pinion::opencl {
namespace {

const char *name_of(cl_int result) {
#define NAME(code) \
    case code: return #code;
    // clang-format off
    switch (result) {
    NAME(CL_DEVICE_NOT_FOUND) NAME(CL_DEVICE_NOT_AVAILABLE) NAME(CL_COMPILER_NOT_AVAILABLE)
    NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE) NAME(CL_OUT_OF_RESOURCES) NAME(CL_OUT_OF_HOST_MEMORY)
    NAME(CL_PROFILING_INFO_NOT_AVAILABLE) NAME(CL_MEM_COPY_OVERLAP) NAME(CL_IMAGE_FORMAT_MISMATCH)
    NAME(CL_IMAGE_FORMAT_NOT_SUPPORTED) NAME(CL_BUILD_PROGRAM_FAILURE) NAME(CL_MAP_FAILURE)
    NAME(CL_MISALIGNED_SUB_BUFFER_OFFSET) NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    NAME(CL_INVALID_VALUE) NAME(CL_INVALID_PLATFORM) NAME(CL_INVALID_DEVICE) NAME(CL_INVALID_CONTEXT)
    NAME(CL_INVALID_COMMAND_QUEUE) NAME(CL_INVALID_HOST_PTR) NAME(CL_INVALID_MEM_OBJECT)
    NAME(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR) NAME(CL_INVALID_IMAGE_SIZE) NAME(CL_INVALID_SAMPLER)
    NAME(CL_INVALID_BINARY) NAME(CL_INVALID_BUILD_OPTIONS) NAME(CL_INVALID_PROGRAM)
    NAME(CL_INVALID_PROGRAM_EXECUTABLE) NAME(CL_INVALID_KERNEL_NAME) NAME(CL_INVALID_KERNEL)
    NAME(CL_INVALID_ARG_VALUE) NAME(CL_INVALID_ARG_SIZE) NAME(CL_INVALID_KERNEL_ARGS)
    NAME(CL_INVALID_WORK_GROUP_SIZE) NAME(CL_INVALID_WORK_ITEM_SIZE) NAME(CL_INVALID_GLOBAL_OFFSET)
    NAME(CL_INVALID_EVENT) NAME(CL_INVALID_OPERATION) NAME(CL_INVALID_BUFFER_SIZE)
    NAME(CL_INVALID_GLOBAL_WORK_SIZE) NAME(CL_INVALID_IMAGE_DESCRIPTOR) NAME(CL_INVALID_SPEC_ID)
    default: return "error";
    }
    // clang-format on
#undef NAME
}

template <class Function>
bool bind(Call<Function> &call, const SharedLibrary &library) {
    call.raw = library.find<Function>(call.name);
    return call.raw != nullptr;
}

} // namespace

IcdLoader cl;

void check(cl_int result, const char *call) {
    if (result != CL_SUCCESS)
        fail(static_cast<pi_result>(result), "{} failed with {} ({})", call, name_of(result),
             result);
}

void open_icd_loader() {
    if (cl.clGetPlatformIDs)
        return;
    const std::string path = setting("PINION_OPENCL_DRIVER").value_or("libOpenCL.so.1");
    std::optional<SharedLibrary> library;
    try {
        library.emplace(path);
    } catch (const Error &error) {
        fail(PI_ERROR_DEVICE_NOT_FOUND, "the OpenCL loader cannot be opened: {}", error.what());
    }
    IcdLoader opened;
#define CL_OPTIONAL(name) bind(opened.name, *library);
#define CL_REQUIRED(name)             \
    if (!bind(opened.name, *library)) \
        fail(PI_ERROR_DEVICE_NOT_FOUND, "{} lacks " #name ", which OpenCL 1.2 has", path);
#include "opencl/functions.def"
    library->pin();
    cl = opened;
}

} // namespace pinion::opencl
