#include "opencl/memory.h"

namespace pinion::opencl {

pi_native_handle Buffer::native() {
    const std::lock_guard lock(mutex_);
    if (!mem_.get()) {
        const cl_buffer_region region{origin(), size()};
        try {
            mem_ = OwnedMem(cl.clCreateSubBuffer.make(
                root_mem(), cl_mem_flags{0}, cl_uint{CL_BUFFER_CREATE_TYPE_REGION}, &region));
        } catch (const Error &error) {
            fail(error.code(),
                 "the driver takes no sub-buffer at origin {} (see "
                 "PI_DEVICE_INFO_MEM_BASE_ADDR_ALIGN): {}",
                 origin(), error.what());
        }
    }
    return mem_.native();
}

} // namespace pinion::opencl
