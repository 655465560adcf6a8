// Finding out what the typedefs in a program's signatures stand for.
//
// Only the driver's own compiler knows, with its macros and its headers. So the source is built
// once more, with an empty kernel added for each type. That kernel's required work-group size is a
// constant expression that classifies the type, and a query gives it back with nothing run.
#pragma once

#include "opencl/context.h"
#include "opencl/stored_binary.h"

namespace pinion::opencl {

/// Does nothing if no type is unresolved. The types stay unresolved if the probes fail to build.
void resolve_types(Signatures &signatures, const Context &context, cl_device_id device,
                   const std::string &source, const std::string &options);

} // namespace pinion::opencl
