#include "opencl/signatures.h"

#include "formats/parameter_type.h"
#include "formats/spirv_types.h"
#include "opencl/type_probe.h"

#include <algorithm>

namespace pinion::opencl {
namespace {

using core::Parameter;

Parameter declared_parameter(cl_kernel kernel, cl_uint index) {
    const auto &info = cl.clGetKernelArgInfo;
    size_t size = 0;
    if (info.raw(kernel, index, CL_KERNEL_ARG_TYPE_NAME, 0, nullptr, &size) != CL_SUCCESS ||
        size <= 1)
        return {};
    const std::string type = info.text(kernel, index, CL_KERNEL_ARG_TYPE_NAME);
    const auto space = info.get<cl_uint>(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    const auto access = info.get<cl_uint>(kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER);
    const bool is_image = access != CL_KERNEL_ARG_ACCESS_NONE && !type.ends_with('*');
    return parameter_named(info.text(kernel, index, CL_KERNEL_ARG_NAME), type,
                           is_image                                  ? PINION_PARAMETER_IMAGE
                           : type == "sampler_t"                     ? PINION_PARAMETER_SAMPLER
                           : space == CL_KERNEL_ARG_ADDRESS_GLOBAL   ? PINION_PARAMETER_GLOBAL
                           : space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? PINION_PARAMETER_CONSTANT
                           : space == CL_KERNEL_ARG_ADDRESS_LOCAL    ? PINION_PARAMETER_LOCAL
                                                                     : PINION_PARAMETER_VALUE);
}

// For SPIR-V a driver may report no argument information, or guess the signs of integers. So the
// module itself is read.
void read_from_spirv(Signatures &signatures, std::string_view bytes) {
    for (const auto &[kernel, parameters] : spirv::kernel_parameters(spirv::Module(bytes))) {
        core::Signature signature;
        for (const auto &[name, type, kind] : parameters) {
            const bool can_be_stored =
                std::ranges::none_of(name, [](char c) { return c >= 0 && c < ' '; });
            signature.push_back(
                {can_be_stored ? name : "", type, kind, size_of_type(without_notes(type))});
        }
        if (is_known(signature))
            signatures[kernel] = std::move(signature);
    }
}

} // namespace

std::vector<std::string> kernel_names_of(cl_program program) {
    const std::string all = cl.clGetProgramInfo.text(program, CL_PROGRAM_KERNEL_NAMES);
    const std::vector<std::string_view> names = split(all, ';');
    return {names.begin(), names.end()};
}

core::Signature declared_signature(cl_kernel kernel) {
    const auto count = cl.clGetKernelInfo.get<cl_uint>(kernel, CL_KERNEL_NUM_ARGS);
    core::Signature signature;
    for (cl_uint i = 0; i < count; ++i)
        signature.push_back(declared_parameter(kernel, i));
    return signature;
}

Signatures learn_signatures(const Context &context, cl_device_id device, cl_program program,
                            const core::Code &code, const std::string &options) {
    Signatures signatures;
    for (const std::string &name : kernel_names_of(program)) {
        // A kernel that cannot be created is skipped. The client gets the error on creating it.
        const OwnedKernel kernel(cl.clCreateKernel.raw(program, name.c_str(), nullptr));
        if (!kernel.get())
            continue;
        if (core::Signature signature = declared_signature(kernel.get()); is_known(signature))
            signatures.emplace(name, std::move(signature));
    }
    if (code.form == core::Code::Form::spirv)
        read_from_spirv(signatures, code.bytes);
    else if (code.form == core::Code::Form::source)
        resolve_types(signatures, context, device, code.bytes, options);
    return signatures;
}

} // namespace pinion::opencl
