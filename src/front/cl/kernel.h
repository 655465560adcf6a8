// What a launch has in common whether it is enqueued, recorded or updated.
#pragma once

#include "core/checks/launch.h"
#include "front/cl/table.h"

namespace pinion::front::cl {

void clSetKernelArg(Kernel &kernel, cl_uint index, size_t size, const void *value);
void clSetKernelExecInfo(Kernel &kernel, cl_kernel_exec_info hint, size_t size, const void *value);

inline NdRange range_of(cl_uint dimensions, const size_t *offset, const size_t *global_size,
                        const size_t *local_size) {
    static constexpr Size3 empty{}; // which is what a null size means
    return {dimensions, offset, global_size ? global_size : empty.data(), local_size};
}

} // namespace pinion::front::cl
