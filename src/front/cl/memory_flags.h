// The flags of buffers and images. They are PI's, and three more that limit the host's access. A
// memory object keeps them as the client gave them.
#pragma once

#include "front/cl/table.h"

namespace pinion::front::cl {

inline constexpr cl_mem_flags kernel_access_flags =
    CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
inline constexpr cl_mem_flags host_access_flags =
    CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;

/// Checks creation flags against each other and the host pointer.
void check_flags(cl_mem_flags flags, const void *host);
/// The flags of a sub-buffer or an image that is a view of `parent`. `flags` may only narrow the
/// parent's access, and what they leave out is inherited.
cl_mem_flags inherited_flags(const Buffer &parent, cl_mem_flags flags);

/// Throws PI_ERROR_INVALID_OPERATION unless the host may use the object as a mapping with these
/// flags would. A read counts as CL_MAP_READ, and a write as CL_MAP_WRITE.
void require_host_access(const Mem &mem, cl_map_flags access);

void check_migration_flags(cl_mem_migration_flags flags);

} // namespace pinion::front::cl
