// Having the driver compile and link.
#pragma once

#include "core/programs/module.h"
#include "opencl/context.h"

namespace pinion::opencl {

/// A binary in `code` is the driver's own.
OwnedProgram build_program(const Context &context, cl_device_id device, const core::Code &code,
                           const std::string &options, core::BuildReport &report);
OwnedProgram compile_program(const Context &context, cl_device_id device, const core::Code &code,
                             const std::string &options, core::BuildReport &report);

std::string driver_binary(cl_program program, cl_device_id device);

} // namespace pinion::opencl
