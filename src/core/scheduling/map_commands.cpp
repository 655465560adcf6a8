#include "core/scheduling/map_commands.h"

namespace pinion::core {
namespace {

Mappings &mappings_of(Mem &mem) {
    return mem.is_image() ? static_cast<Image &>(mem).mappings()
                          : static_cast<Buffer &>(mem).mappings();
}

Mem &owner_of_storage(Mem &mem) {
    return mem.parent() ? mem.parent()->root() : mem;
}

} // namespace

Ref<Event> enqueue_map(Queue &queue, Mem &mem, const Map &map, const EnqueueOptions &options) {
    Mappings &mappings = mappings_of(mem);
    mappings.reserve(map.mapping);
    try {
        Ref<Event> event = queue.enqueue(mem.is_image() ? PI_COMMAND_TYPE_MAP_IMAGE
                                                        : PI_COMMAND_TYPE_MEM_BUFFER_MAP,
                                         map, options);
        mappings.publish(map.mapping, &mem, map.mapping->pointer());
        return event;
    } catch (...) {
        mappings.release(*map.mapping);
        throw;
    }
}

Ref<Event> enqueue_unmap(Queue &queue, Mem &mem, void *pointer, const EnqueueOptions &options) {
    mem.require_context(queue.context(), mem.is_image() ? "image" : "buffer");
    Mappings &mappings = mappings_of(mem);
    const std::shared_ptr<Mapping> mapping = mappings.withdraw(&mem, pointer);
    Ref<Event> event;
    try {
        event = queue.enqueue(PI_COMMAND_TYPE_MEM_BUFFER_UNMAP,
                              Unmap{{owner_of_storage(mem), mapping}}, options);
    } catch (...) {
        mappings.publish(mapping, &mem, pointer);
        throw;
    }
    mappings.release(*mapping);
    return event;
}

pi_uint32 map_count(Mem &mem) {
    return mappings_of(mem).count(&mem);
}

} // namespace pinion::core
