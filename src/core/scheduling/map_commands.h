// Enqueueing a map or an unmap, together with the change to the object's table of mappings.
#pragma once

#include "core/scheduling/queue.h"

namespace pinion::core {

// These return what Queue::enqueue returns. If they throw, the table is as it was.

/// `map` is from `checked_map` or `checked_image_map` on `mem`. The client's pointer is then
/// `map.mapping->pointer()`.
Ref<Event> enqueue_map(Queue &queue, Mem &mem, const Map &map, const EnqueueOptions &options);
Ref<Event> enqueue_unmap(Queue &queue, Mem &mem, void *pointer, const EnqueueOptions &options);

/// How many mappings the client has made of `mem` and has not unmapped.
pi_uint32 map_count(Mem &mem);

} // namespace pinion::core
