#include "front/opencl_handle.h"

void *pinion::front::opencl_handle_of(core::Object & /*object*/) {
    fail(PI_ERROR_UNSUPPORTED_FEATURE,
         "this plugin is no OpenCL driver; on the OpenCL plugin, a native handle is an OpenCL one");
}
