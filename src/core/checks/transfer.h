// The checks of commands that copy, fill or map memory.
//
// A front first turns each side of a transfer into a Place, which checks its bounds, and then asks
// for the Operation. Nothing here enqueues, so the result can go to a queue or be recorded. A
// `name` is what messages call the client's parameter.
#pragma once

#include "core/scheduling/operation.h"

#include <span>

namespace pinion::core {

/// The position of a box, as the client gave it. A pitch of 0 means tightly packed.
struct Box {
    Size3 origin;
    size_t row_pitch = 0;
    size_t slice_pitch = 0;
};

/// Returns the extent of a rectangular transfer. Unlike a linear one, it may not be empty.
Size3 checked_region(const Size3 &region);

/// A box of `extent`, in bytes, rows and slices, that lies within a buffer of `context`.
Place place_in(Buffer &buffer, const char *name, const Context &context, const Box &box,
               const Size3 &extent);
/// The same for memory that is to be read through a pointer. The bounds are known, and so checked,
/// only if the pointer is into one of the context's allocations.
Place place_at(const void *pointer, const char *name, Context &context, const Box &box,
               const Size3 &extent, pinion_access access = PINION_ACCESS_READ);
/// The same for memory that is to be written.
inline Place place_at(void *pointer, const char *name, Context &context, const Box &box,
                      const Size3 &extent) {
    return place_at(pointer, name, context, box, extent, PINION_ACCESS_READ_WRITE);
}
/// `size` bytes at `offset` in a program-scope variable. The place keeps the module alive.
Place place_in_variable(const std::shared_ptr<Module> &module, const std::string &symbol,
                        size_t offset, size_t size, pinion_access access);

// A copy or fill of no bytes becomes a Marker, which still orders the commands around it.

Operation checked_copy(Copy &&copy);

Operation checked_fill(Place &&target, const Size3 &extent, const void *pattern,
                       size_t pattern_size);
Operation checked_buffer_fill(const Context &context, Buffer &buffer, size_t offset, size_t size,
                              const void *pattern, size_t pattern_size);

/// With no flags, a mapping is for reading and writing.
pi_map_flags checked_map_flags(pi_map_flags flags);
/// The range is not reserved until `enqueue_map` gets the result.
Map checked_map(const Context &context, Buffer &buffer, pi_map_flags flags, size_t offset,
                size_t size);

Operation checked_hint(Context &context, const Hint &hint);
Operation checked_native_command(const Context &context, pinion_native_command function,
                                 void *user_data, std::span<Mem *const> uses);

} // namespace pinion::core
