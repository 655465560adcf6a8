// The way from an object of any front to its OpenCL handle.
#pragma once

#include "core/objects/object.h"

namespace pinion::front {

/// Adds no reference. cl/icd.cpp defines this in a plugin that is an OpenCL driver, and no_icd.cpp,
/// which throws, in any other.
void *opencl_handle_of(core::Object &object);

} // namespace pinion::front
