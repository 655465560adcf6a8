#include "core/scheduling/map_commands.h"

namespace pinion::core {

Ref<Event> enqueue_map(Queue &queue, Buffer &buffer, const Map &map,
                       const EnqueueOptions &options) {
    Mappings &mappings = buffer.mappings();
    mappings.reserve(map.mapping);
    try {
        Ref<Event> event = queue.enqueue(PI_COMMAND_TYPE_MEM_BUFFER_MAP, map, options);
        mappings.publish(map.mapping, &buffer, map.mapping->pointer());
        return event;
    } catch (...) {
        mappings.release(*map.mapping);
        throw;
    }
}

Ref<Event> enqueue_unmap(Queue &queue, Buffer &buffer, void *pointer,
                         const EnqueueOptions &options) {
    buffer.require_context(queue.context(), "buffer");
    Mappings &mappings = buffer.mappings();
    const std::shared_ptr<Mapping> mapping = mappings.withdraw(&buffer, pointer);
    Ref<Event> event;
    try {
        event = queue.enqueue(PI_COMMAND_TYPE_MEM_BUFFER_UNMAP, Unmap{{buffer.root(), mapping}},
                              options);
    } catch (...) {
        mappings.publish(mapping, &buffer, pointer);
        throw;
    }
    mappings.release(*mapping);
    return event;
}

} // namespace pinion::core
