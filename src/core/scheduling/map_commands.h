// Enqueueing a map or an unmap, together with the change to the buffer's table of mappings.
#pragma once

#include "core/scheduling/queue.h"

namespace pinion::core {

// These return what Queue::enqueue returns. If they throw, the table is as it was.

/// `map` is from `checked_map` on `buffer`. The client's pointer is then `map.mapping->pointer()`.
Ref<Event> enqueue_map(Queue &queue, Buffer &buffer, const Map &map, const EnqueueOptions &options);
Ref<Event> enqueue_unmap(Queue &queue, Buffer &buffer, void *pointer,
                         const EnqueueOptions &options);

} // namespace pinion::core
