// Learning kernels' signatures from a driver, which names each type only as it was written.
#pragma once

#include "opencl/context.h"
#include "opencl/stored_binary.h"

namespace pinion::opencl {

std::vector<std::string> kernel_names_of(cl_program program);

/// As the driver tells it, so that a typedef is unresolved. With no answer a parameter has no kind.
core::Signature declared_signature(cl_kernel kernel);

/// Of a program that has just been built from `code`, with the types that the code shows.
Signatures learn_signatures(const Context &context, cl_device_id device, cl_program program,
                            const core::Code &code, const std::string &options);

} // namespace pinion::opencl
