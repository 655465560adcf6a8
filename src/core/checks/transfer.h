// The checks that buffers, images and USM share.
#pragma once

#include "core/scheduling/queue.h"

namespace pinion::core {

/// Checks creation flags against each other and the host pointer. Adds the default access.
pi_mem_flags checked_mem_flags(pi_mem_flags flags, const void *host);

/// Throws `code` for a size of 0, or one that no device of the context can allocate.
void check_allocation_size(const Context &context, size_t size, pi_result code);

/// Runs `create`. If memory is short, retires finished commands to free some, and tries again.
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

/// A box as the client gave it. A pitch of 0 means tightly packed.
struct Box {
    Size3 origin;
    size_t row_pitch = 0;
    size_t slice_pitch = 0;
};

/// These check that a box of `extent` lies within the memory, which the client knows as `name`.
Place place_in(Buffer &buffer, const char *name, const Queue &queue, const Box &box,
               const Size3 &extent);
/// If the pointer is into one of the context's allocations, the box must lie within that.
Place place_at(const void *pointer, const char *name, const Queue &queue, const Box &box,
               const Size3 &extent, pinion_access access = PINION_ACCESS_READ);
/// The same, for memory that is to be written.
inline Place place_at(void *pointer, const char *name, const Queue &queue, const Box &box,
                      const Size3 &extent) {
    return place_at(pointer, name, queue, box, extent, PINION_ACCESS_READ_WRITE);
}

/// These enqueue a marker in place of an operation on no bytes.
void enqueue_copy(Queue &queue, pi_command_type type, Copy &&copy, const Ordering &ordering,
                  bool blocking = false);
void enqueue_fill(Queue &queue, pi_command_type type, Place &&target, const Size3 &extent,
                  const void *pattern, size_t pattern_size, const Ordering &ordering);

} // namespace pinion::core
