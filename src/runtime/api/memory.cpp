// The C interface of a managed device's memory and budget.
#include "runtime/api/handles.h"
#include "runtime/memory/pinned_memory.h"
#include "runtime/memory/tiling.h"

#include <bit>

using namespace pinion;
using namespace pinion::runtime;

struct pinion_pinned {
    PinnedMemory memory;
};

namespace {

const Memory::Ptr &memory_of(const pinion_memory *handle, const char *name = "memory") {
    return required(handle, name).memory;
}

const Memory::Ptr &buffer_of(const pinion_memory *handle, const char *name) {
    memory_of(handle, name)->require_buffer(name);
    return handle->memory;
}

void read_or_record(const Memory::Ptr &memory, void *host, const pinion_part &part,
                    const Order &order = {}) {
    if (const Graph::Ptr graph = Graph::recording_on(memory->session(), order))
        graph->add_transfer(memory, true, host, part);
    else
        memory->read(host, part, order);
}

void write_or_record(const Memory::Ptr &memory, const void *host, const pinion_part &part,
                     const Order &order = {}) {
    if (const Graph::Ptr graph = Graph::recording_on(memory->session(), order))
        graph->add_transfer(memory, false, const_cast<void *>(host), part);
    else
        memory->write(host, part, order);
}

void copy_or_record(const Memory::Ptr &target, size_t target_offset, const Memory::Ptr &source,
                    size_t source_offset, size_t size, const char *tag, const Order &order) {
    if (const Graph::Ptr graph = Graph::recording_on(target->session(), order))
        graph->add_copy(target, target_offset, source, source_offset, size);
    else
        target->copy(target_offset, *source, source_offset, size, tag, order);
}

// A plugin takes patterns of a power of two up to 128 bytes. Any other is written once in such
// pieces, and then doubled by copies.
void fill_or_record(const Memory::Ptr &buffer, const void *pattern, size_t pattern_size,
                    const Order &order) {
    constexpr size_t longest = 128;
    const size_t total = buffer->shape().size();
    const Graph::Ptr graph = Graph::recording_on(buffer->session(), order);
    const auto fill = [&](const void *bytes, size_t length, size_t offset, size_t size,
                          const Order &step) {
        if (graph)
            graph->add_fill(buffer, bytes, length, offset, size);
        else
            buffer->fill(bytes, length, offset, size, step);
    };
    if (!pattern || pattern_size == 0 ||
        (std::has_single_bit(pattern_size) && pattern_size <= longest))
        return fill(pattern, pattern_size, 0, total, order);
    if (total % pattern_size != 0)
        fail(PI_ERROR_INVALID_VALUE, "the buffer's {} bytes are not a multiple of the pattern's {}",
             total, pattern_size);
    for (size_t done = 0, size = 0; done < total; done += size) {
        size = done < pattern_size ? std::bit_floor(std::min(pattern_size - done, longest))
                                   : std::min(done, total - done);
        const Order step{order.queue, order.waits.first(done == 0 ? order.waits.size() : 0),
                         done + size == total ? order.event : nullptr};
        if (done < pattern_size)
            fill(static_cast<const char *>(pattern) + done, size, done, size, step);
        else
            copy_or_record(buffer, done, buffer, 0, size, "fill", step);
    }
}

pi_result enqueue_copy(const char *call, const pinion_order *order, pinion_memory *target,
                       size_t target_offset, pinion_memory *source, size_t source_offset,
                       size_t size) {
    return guarded(call, [&] {
        const Memory::Ptr &to = buffer_of(target, "target");
        const Memory::Ptr &from = buffer_of(source, "source");
        with_order(order, to->session(), [&](const Order &checked) {
            copy_or_record(to, target_offset, from, source_offset, size, "copy", checked);
        });
    });
}

pi_result enqueue_fill(const char *call, const pinion_order *order, pinion_memory *memory,
                       const void *pattern, size_t pattern_size) {
    return guarded(call, [&] {
        const Memory::Ptr &buffer = buffer_of(memory, "memory");
        with_order(order, buffer->session(), [&](const Order &checked) {
            fill_or_record(buffer, pattern, pattern_size, checked);
        });
    });
}

pinion_part async_part(const Memory &memory, const pinion_part *given) {
    pinion_part part = given ? options_from(given) : memory.first(memory.shape().size());
    part.is_async = true;
    return part;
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

pi_result pinion_memory_view(pinion_memory *memory, size_t offset, size_t size,
                             pinion_memory **view) {
    return create(__func__, view, [&] {
        return std::make_shared<Memory>(buffer_of(memory, "memory"), offset, size);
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

pi_result pinion_enqueue_read(const pinion_order *order, pinion_memory *memory, void *host,
                              const pinion_part *part) {
    return guarded(__func__, [&] {
        const Memory::Ptr &source = memory_of(memory);
        with_order(order, source->session(), [&](const Order &checked) {
            read_or_record(source, host, async_part(*source, part), checked);
        });
    });
}

pi_result pinion_enqueue_write(const pinion_order *order, pinion_memory *memory, const void *host,
                               const pinion_part *part) {
    return guarded(__func__, [&] {
        const Memory::Ptr &target = memory_of(memory);
        with_order(order, target->session(), [&](const Order &checked) {
            write_or_record(target, host, async_part(*target, part), checked);
        });
    });
}

pi_result pinion_copy(pinion_memory *target, size_t target_offset, pinion_memory *source,
                      size_t source_offset, size_t size) {
    return enqueue_copy(__func__, nullptr, target, target_offset, source, source_offset, size);
}

pi_result pinion_enqueue_copy(const pinion_order *order, pinion_memory *target,
                              size_t target_offset, pinion_memory *source, size_t source_offset,
                              size_t size) {
    return enqueue_copy(__func__, order, target, target_offset, source, source_offset, size);
}

pi_result pinion_fill(pinion_memory *memory, const void *pattern, size_t pattern_size) {
    return enqueue_fill(__func__, nullptr, memory, pattern, pattern_size);
}

pi_result pinion_enqueue_fill(const pinion_order *order, pinion_memory *memory, const void *pattern,
                              size_t pattern_size) {
    return enqueue_fill(__func__, order, memory, pattern, pattern_size);
}

pi_result pinion_allocate_pinned(pinion_device *device, size_t size, pinion_pinned **pinned) {
    return create(__func__, pinned, [&] { return PinnedMemory(session_of(device), size); });
}

void *pinion_pinned_get_address(const pinion_pinned *pinned) {
    return pinned ? pinned->memory.address() : nullptr;
}

void pinion_pinned_release(pinion_pinned *pinned) {
    discard(pinned);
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
