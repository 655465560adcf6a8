#include "front/cl/memory_flags.h"

#include "core/checks/memory.h"

#include <bit>

namespace pinion::front::cl {

void check_flags(cl_mem_flags flags, const void *host) {
    if (std::popcount(flags & host_access_flags) > 1)
        fail(PI_ERROR_INVALID_VALUE, "flags {:#x} name more than one kind of access for the host",
             flags);
    checked_mem_flags(flags & ~host_access_flags, host);
}

cl_mem_flags inherited_flags(const Buffer &parent, cl_mem_flags flags) {
    if (flags & ~(kernel_access_flags | host_access_flags))
        fail(PI_ERROR_INVALID_VALUE,
             "flags {:#x} may name only kinds of access, since the rest is the buffer's", flags);
    check_flags(flags, nullptr);

    cl_mem_flags result = parent.flags();
    // `always` are the flags that go with any of the parent's.
    const auto narrow = [&](cl_mem_flags group, cl_mem_flags always) {
        const cl_mem_flags own = flags & group;
        const cl_mem_flags limit = parent.flags() & group & ~cl_mem_flags{CL_MEM_READ_WRITE};
        if (own != 0 && limit != 0 && own != limit && own != always)
            fail(PI_ERROR_INVALID_VALUE,
                 "flags {:#x} allow access that the buffer's flags {:#x} do not", flags,
                 parent.flags());
        result = own != 0 ? (result & ~group) | own : result;
    };
    narrow(kernel_access_flags, 0);
    narrow(host_access_flags, CL_MEM_HOST_NO_ACCESS);
    return result;
}

void require_host_access(const Mem &mem, cl_map_flags access) {
    const bool reads = access & CL_MAP_READ;
    const bool writes = access & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION);
    const char *obstacle = mem.flags() & CL_MEM_HOST_NO_ACCESS ? "CL_MEM_HOST_NO_ACCESS"
                           : reads && mem.flags() & CL_MEM_HOST_WRITE_ONLY
                               ? "CL_MEM_HOST_WRITE_ONLY"
                           : writes && mem.flags() & CL_MEM_HOST_READ_ONLY ? "CL_MEM_HOST_READ_ONLY"
                                                                           : nullptr;
    if (obstacle)
        fail(PI_ERROR_INVALID_OPERATION, "the {} was created with {}",
             mem.is_image() ? "image" : "buffer", obstacle);
}

void check_migration_flags(cl_mem_migration_flags flags) {
    if (flags > (CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED))
        fail(PI_ERROR_INVALID_VALUE, "flags {:#x} have unknown bits", flags);
}

} // namespace pinion::front::cl
