// Creating and freeing memory: the checks of each call, and then the call to the backend.
#pragma once

#include "core/memory/memory.h"

namespace pinion::core {

/// Checks creation flags against each other and the host pointer. Adds the default access.
pi_mem_flags checked_mem_flags(pi_mem_flags flags, const void *host);

/// Throws `code` for a size of 0, or one that no device of the context can allocate.
void check_allocation_size(const Context &context, size_t size, pi_result code);

/// Runs `create`. If the device is out of memory, retires finished commands, which may hold the
/// last reference to some, and tries once more.
template <class Create>
auto retry_after_retiring(Context &context, Create create) {
    try {
        return create();
    } catch (const Error &error) {
        if (error.code() != PI_ERROR_MEM_OBJECT_ALLOCATION_FAILURE)
            throw;
    }
    context.retire();
    return create();
}

/// Checks the arguments that come before a sub-buffer's region.
void check_partition(const Buffer &parent, pi_mem_flags flags);
/// With no flags, the sub-buffer inherits its parent's.
Ref<Buffer> create_sub_buffer(Buffer &parent, pi_mem_flags flags, size_t origin, size_t size);

/// Throws unless the device has USM of that type. A null `device` means the context's first.
void require_usm(const Context &context, const Device *device, pi_usm_type type);
/// `require_usm` has passed. The context holds the allocation until `free_usm`.
void *allocate_usm(Context &context, Device *device, pi_usm_type type, size_t size,
                   pi_uint32 alignment);
/// The same for Context::allocate_svm.
void *allocate_svm(Context &context, size_t size, pi_uint32 alignment);
/// Throws unless `pointer` is the start of USM or SVM that the client may free.
Ref<Allocation> allocation_to_free(Context &context, void *pointer);
/// Does nothing for null. The memory lasts until the commands enqueued so far are done.
void free_usm(Context &context, void *pointer);

} // namespace pinion::core
