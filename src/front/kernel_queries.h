// The queries about kernels that every front has.
#pragma once

#include "front/binding.h"

namespace pinion::front {

template <class Api>
void describe_kernel(Kernel &kernel, pi_uint32 query, Reply reply) {
    switch (query) {
    case PI_KERNEL_INFO_FUNCTION_NAME: return reply.set_text(kernel.name());
    case PI_KERNEL_INFO_NUM_ARGS:
        return reply.set<pi_uint32>(static_cast<pi_uint32>(kernel.parameters().size()));
    case PI_KERNEL_INFO_REFERENCE_COUNT: return reply.set<pi_uint32>(kernel.reference_count());
    case PI_KERNEL_INFO_CONTEXT:
        return reply.set<Handle<Api, Context>>(to_handle<Api>(kernel.context()));
    case PI_KERNEL_INFO_PROGRAM:
        return reply.set<Handle<Api, Program>>(to_handle<Api>(kernel.program()));
    default: unknown_query(query);
    }
}

inline void describe_work_group(const Kernel &kernel, const Function &function, pi_uint32 query,
                                const Reply &reply) {
    const FunctionProperties &properties = function.properties();
    switch (query) {
    case PI_KERNEL_GROUP_INFO_WORK_GROUP_SIZE: return reply.set<size_t>(properties.max_group_size);
    case PI_KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE:
        return reply.set<Size3>(properties.required_local_size);
    case PI_KERNEL_GROUP_INFO_LOCAL_MEM_SIZE:
        return reply.set<pi_uint64>(kernel.local_memory_size(function));
    case PI_KERNEL_GROUP_INFO_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return reply.set<size_t>(properties.preferred_multiple);
    case PI_KERNEL_GROUP_INFO_PRIVATE_MEM_SIZE:
        return reply.set<pi_uint64>(properties.private_memory_size);
    default: unknown_query(query);
    }
}

} // namespace pinion::front
