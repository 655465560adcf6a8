// Learning kernels' signatures from a driver, which names each type only as it was written.
#pragma once

#include "opencl/context.h"
#include "opencl/stored_binary.h"

namespace pinion::opencl {

std::vector<std::string> kernel_names_of(cl_program program);

/// The signature that the driver reports, with typedefs unresolved. If the driver reports nothing
/// about a parameter, that one has no kind.
core::Signature declared_signature(cl_kernel kernel);

/// The signatures of a program just built from `code`, with typedefs resolved where the code
/// allows.
Signatures learn_signatures(const Context &context, cl_device_id device, cl_program program,
                            const core::Code &code, const std::string &options);

} // namespace pinion::opencl
