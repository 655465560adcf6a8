// The C interface of a managed device's memory and budget.
#include "runtime/api/handles.h"
#include "runtime/memory/tiling.h"

using namespace pinion;
using namespace pinion::runtime;

namespace {

const Memory::Ptr &memory_of(const pinion_memory *handle, const char *name = "memory") {
    return required(handle, name).memory;
}

const Memory::Ptr &buffer_of(const pinion_memory *handle, const char *name) {
    memory_of(handle, name)->require_buffer(name);
    return handle->memory;
}

void read_or_record(const Memory::Ptr &memory, void *host, const pinion_part &part) {
    if (const Graph::Ptr graph = Graph::recording_on(memory->session()))
        graph->add_transfer(memory, true, host, part);
    else
        memory->read(host, part);
}

void write_or_record(const Memory::Ptr &memory, const void *host, const pinion_part &part) {
    if (const Graph::Ptr graph = Graph::recording_on(memory->session()))
        graph->add_transfer(memory, false, const_cast<void *>(host), part);
    else
        memory->write(host, part);
}

pinion_budget budget_of(const pinion_device *device) {
    Session &session = *session_of(device);
    return session.with_health_check([&] { return session.pool().budget(); });
}

} // namespace

pi_result pinion_allocate(pinion_device *device, size_t size, const void *contents,
                          pinion_memory **memory) {
    return create(__func__, memory, [&] {
        return std::make_shared<Memory>(session_of(device), Shape::of_buffer(size), contents);
    });
}

pi_result pinion_allocate_image(pinion_device *device, pi_image_format format, size_t width,
                                size_t height, size_t depth, const void *contents,
                                pinion_memory **memory) {
    return create(__func__, memory, [&] {
        return std::make_shared<Memory>(session_of(device),
                                        Shape::of_image(format, {width, height, depth}), contents);
    });
}

void pinion_memory_release(pinion_memory *memory) {
    discard(memory);
}

size_t pinion_memory_get_size(const pinion_memory *memory) {
    return memory ? memory->memory->shape().size() : 0;
}

pi_mem pinion_memory_get_handle(pinion_memory *memory) {
    return memory ? memory->memory->export_handle() : nullptr;
}

pi_result pinion_read(pinion_memory *memory, void *host, size_t size) {
    return guarded(
        __func__, [&] { read_or_record(memory_of(memory), host, memory_of(memory)->first(size)); });
}

pi_result pinion_write(pinion_memory *memory, const void *host, size_t size) {
    return guarded(__func__, [&] {
        write_or_record(memory_of(memory), host, memory_of(memory)->first(size));
    });
}

pi_result pinion_read_part(pinion_memory *memory, void *host, const pinion_part *part) {
    return guarded(__func__, [&] {
        read_or_record(memory_of(memory), host, options_from(&required(part, "part")));
    });
}

pi_result pinion_write_part(pinion_memory *memory, const void *host, const pinion_part *part) {
    return guarded(__func__, [&] {
        write_or_record(memory_of(memory), host, options_from(&required(part, "part")));
    });
}

pi_result pinion_copy(pinion_memory *target, size_t target_offset, pinion_memory *source,
                      size_t source_offset, size_t size) {
    return guarded(__func__, [&] {
        const Memory::Ptr &to = buffer_of(target, "target");
        const Memory::Ptr &from = buffer_of(source, "source");
        if (const Graph::Ptr graph = Graph::recording_on(to->session()))
            graph->add_copy(to, target_offset, from, source_offset, size);
        else
            to->copy(target_offset, *from, source_offset, size, "copy");
    });
}

pi_result pinion_fill(pinion_memory *memory, const void *pattern, size_t pattern_size) {
    return guarded(__func__, [&] {
        const Memory::Ptr &buffer = buffer_of(memory, "memory");
        if (const Graph::Ptr graph = Graph::recording_on(buffer->session()))
            graph->add_fill(buffer, pattern, pattern_size);
        else
            buffer->fill(pattern, pattern_size);
    });
}

pi_result pinion_device_get_budget(pinion_device *device, pinion_budget *budget) {
    return guarded(__func__, [&] { give_struct(budget_of(device), budget); });
}

pi_result pinion_device_trim(pinion_device *device) {
    return guarded(__func__, [&] { session_of(device)->pool().trim(); });
}

pi_result pinion_picture_fits(pinion_device *device, const pinion_picture *picture) {
    return guarded(__func__, [&] {
        require_fit(options_from(&required(picture, "picture")), session_of(device)->view().info,
                    budget_of(device).available);
    });
}

pi_result pinion_plan_tiles(pinion_device *device, const pinion_picture *picture,
                            pinion_tile_plan *plan) {
    return guarded(__func__, [&] {
        give_struct(plan_tiles(options_from(&required(picture, "picture")),
                               session_of(device)->view().info, budget_of(device).available),
                    plan);
    });
}

pinion_tile pinion_plan_get_tile(const pinion_tile_plan *plan, size_t index) {
    return plan ? tile_of(*plan, index) : pinion_tile{};
}
