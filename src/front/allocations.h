// The queries about a pointer into USM, which every front has.
#pragma once

#include "front/binding.h"

namespace pinion::front {

/// `found` is null for a pointer that is in no allocation.
template <class Api>
void describe_allocation(const Allocation *found, pi_uint32 query, const Reply &reply) {
    switch (query) {
    case PI_MEM_ALLOC_TYPE:
        return reply.set<pi_usm_type>(found ? found->type() : PI_MEM_TYPE_UNKNOWN);
    case PI_MEM_ALLOC_BASE_PTR: return reply.set<void *>(found ? found->address() : nullptr);
    case PI_MEM_ALLOC_SIZE: return reply.set<size_t>(found ? found->size() : 0);
    case PI_MEM_ALLOC_DEVICE:
        return reply.set<Handle<Api, Device>>(
            found && found->device() ? to_handle<Api>(*found->device()) : nullptr);
    default: unknown_query(query);
    }
}

} // namespace pinion::front
