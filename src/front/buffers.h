// The transfers of buffers, which take the same arguments in every front.
#pragma once

#include "core/checks/transfer.h"
#include "front/binding.h"

namespace pinion::front {

/// A read or a write of a box of a buffer. `Host` is `void *` for a read, and else `const void *`.
template <class Host>
Operation checked_transfer(Context &context, Buffer &buffer, const Box &in_buffer, Host host,
                           const Box &in_host, const Size3 &extent) {
    Copy copy{place_in(buffer, "buffer", context, in_buffer, extent),
              place_at(host, "host", context, in_host, extent), extent};
    if (std::same_as<Host, const void *>)
        std::swap(copy.source, copy.target);
    return checked_copy(std::move(copy));
}

inline Operation checked_buffer_copy(const Context &context, Buffer &source, const Box &from,
                                     Buffer &target, const Box &to, const Size3 &extent) {
    return checked_copy({place_in(source, "source", context, from, extent),
                         place_in(target, "target", context, to, extent), extent});
}

template <class Api>
void copy_buffer(Queue &queue, Buffer &source, Buffer &target, size_t source_offset,
                 size_t target_offset, size_t size, Ordering<Api> ordering) {
    ordering.enqueue(queue, PI_COMMAND_TYPE_MEM_BUFFER_COPY,
                     checked_buffer_copy(queue.context(), source, {{source_offset}}, target,
                                         {{target_offset}}, {size, 1, 1}));
}

template <class Api>
void fill_buffer(Queue &queue, Buffer &buffer, NotNull<const void *> pattern, size_t pattern_size,
                 size_t offset, size_t size, Ordering<Api> ordering) {
    ordering.enqueue(
        queue, PI_COMMAND_TYPE_MEM_BUFFER_FILL,
        checked_buffer_fill(queue.context(), buffer, offset, size, pattern, pattern_size));
}

} // namespace pinion::front
