// Calls on buffers, and those that images share with them.
#include "core/checks/transfer.h"
#include "front/binding.h"
#include "support/arithmetic.h"

#include <bit>

namespace pinion::front::pi {
namespace {

using Origin = const pi_buff_rect_offset_struct &;
using Region = const pi_buff_rect_region_struct &;

void piMemBufferCreate(Context &context, pi_mem_flags flags, size_t size, void *host,
                       Out<Mem> result, const pi_mem_properties *properties) {
    flags = checked_mem_flags(flags, host);
    check_allocation_size(context, size, PI_ERROR_INVALID_BUFFER_SIZE);
    // Both properties are hints for FPGAs.
    for (; properties && properties[0] != 0; properties += 2)
        if (properties[0] != PI_MEM_PROPERTIES_CHANNEL &&
            properties[0] != PI_MEM_PROPERTIES_ALLOC_BUFFER_LOCATION)
            fail(PI_ERROR_INVALID_PROPERTY, "{:#x} is not a buffer property", properties[0]);
    result.give(retry_after_retiring(context, [&] {
        return context.create_buffer(flags, size, static_cast<std::byte *>(host));
    }));
}

void piMemGetInfo(Mem &mem, pi_mem_info query, Reply reply) {
    switch (query) {
    case PI_MEM_SIZE: return reply.set<size_t>(mem.size());
    case PI_MEM_CONTEXT: return reply.set<pi_context>(handle_of(mem.context()));
    }
    unknown_query(query);
}

void piMemBufferPartition(Buffer &parent, pi_mem_flags flags, pi_buffer_create_type type,
                          NotNull<void *> description, Out<Mem> result) {
    if (parent.is_sub_buffer())
        fail(PI_ERROR_INVALID_MEM_OBJECT, "buffer is itself a sub-buffer");
    if (flags > PI_MEM_ACCESS_READ_ONLY || std::popcount(flags) > 1)
        fail(PI_ERROR_INVALID_VALUE, "flags {:#x} must be 0 or one kind of access", flags);
    if (type != PI_BUFFER_CREATE_TYPE_REGION)
        fail(PI_ERROR_INVALID_VALUE, "type {:#x} is not PI_BUFFER_CREATE_TYPE_REGION",
             pi_uint32{type});
    const auto &region = *static_cast<const pi_buffer_region_struct *>(description.pointer);
    if (region.size == 0 || saturating_add(region.origin, region.size) > parent.size())
        fail(PI_ERROR_INVALID_BUFFER_SIZE,
             "{} bytes at origin {} are not a part of the buffer, which has {} bytes", region.size,
             region.origin, parent.size());
    result.give(parent.partition(flags != 0 ? flags : parent.flags(), region.origin, region.size));
}

void piextMemGetNativeHandle(Mem &mem, Device *device, pi_native_handle &native) {
    if (device)
        mem.context().require_device(*device);
    native = mem.native();
}

void piextMemCreateWithNativeHandle(pi_native_handle native, Context &context, bool owned,
                                    Out<Mem> result) {
    result.give(context.import_buffer(require_native(native), owned));
}

void piEnqueueMemBufferRead(Queue &queue, Buffer &buffer, pi_bool blocking, size_t offset,
                            size_t size, void *host, Ordering ordering) {
    const Size3 extent{size, 1, 1};
    enqueue_copy(queue, PI_COMMAND_TYPE_MEM_BUFFER_READ,
                 {place_in(buffer, "buffer", queue, {{offset}}, extent),
                  place_at(host, "host", queue, {}, extent), extent},
                 ordering, blocking);
}

void piEnqueueMemBufferWrite(Queue &queue, Buffer &buffer, pi_bool blocking, size_t offset,
                             size_t size, const void *host, Ordering ordering) {
    const Size3 extent{size, 1, 1};
    Place target = place_in(buffer, "buffer", queue, {{offset}}, extent);
    enqueue_copy(queue, PI_COMMAND_TYPE_MEM_BUFFER_WRITE,
                 {place_at(host, "host", queue, {}, extent), std::move(target), extent}, ordering,
                 blocking);
}

void piEnqueueMemBufferCopy(Queue &queue, Buffer &source, Buffer &target, size_t source_offset,
                            size_t target_offset, size_t size, Ordering ordering) {
    const Size3 extent{size, 1, 1};
    enqueue_copy(queue, PI_COMMAND_TYPE_MEM_BUFFER_COPY,
                 {place_in(source, "source", queue, {{source_offset}}, extent),
                  place_in(target, "target", queue, {{target_offset}}, extent), extent},
                 ordering);
}

Size3 extent_of(Region region) {
    if (region.width_bytes == 0 || region.height_scalar == 0 || region.depth_scalar == 0)
        fail(PI_ERROR_INVALID_VALUE, "region {}x{}x{} is empty", region.width_bytes,
             region.height_scalar, region.depth_scalar);
    return {region.width_bytes, region.height_scalar, region.depth_scalar};
}

Box box_of(Origin origin, size_t row_pitch, size_t slice_pitch) {
    return {{origin.x_bytes, origin.y_scalar, origin.z_scalar}, row_pitch, slice_pitch};
}

template <pi_command_type type>
void transfer_rect(Queue &queue, Buffer &buffer, pi_bool blocking, Origin buffer_origin,
                   Origin host_origin, Region region, size_t buffer_row_pitch,
                   size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch,
                   const void *host, Ordering ordering) {
    const Size3 extent = extent_of(region);
    Copy copy{place_in(buffer, "buffer", queue,
                       box_of(buffer_origin, buffer_row_pitch, buffer_slice_pitch), extent),
              place_at(host, "host", queue, box_of(host_origin, host_row_pitch, host_slice_pitch),
                       extent),
              extent};
    if (type == PI_COMMAND_TYPE_MEM_BUFFER_WRITE_RECT)
        std::swap(copy.source, copy.target);
    enqueue_copy(queue, type, std::move(copy), ordering, blocking);
}

void piEnqueueMemBufferCopyRect(Queue &queue, Buffer &source, Buffer &target, Origin source_origin,
                                Origin target_origin, Region region, size_t source_row_pitch,
                                size_t source_slice_pitch, size_t target_row_pitch,
                                size_t target_slice_pitch, Ordering ordering) {
    const Size3 extent = extent_of(region);
    const Box from = box_of(source_origin, source_row_pitch, source_slice_pitch);
    const Box to = box_of(target_origin, target_row_pitch, target_slice_pitch);
    enqueue_copy(queue, PI_COMMAND_TYPE_MEM_BUFFER_COPY_RECT,
                 {place_in(source, "source", queue, from, extent),
                  place_in(target, "target", queue, to, extent), extent},
                 ordering);
}

void piEnqueueMemBufferFill(Queue &queue, Buffer &buffer, NotNull<const void *> pattern,
                            size_t pattern_size, size_t offset, size_t size, Ordering ordering) {
    if (!std::has_single_bit(pattern_size))
        fail(PI_ERROR_INVALID_VALUE, "pattern_size is {}, but must be a power of two",
             pattern_size);
    if (offset % pattern_size != 0)
        fail(PI_ERROR_INVALID_VALUE, "offset {} is not a multiple of the pattern's {} bytes",
             offset, pattern_size);
    const Size3 extent{size, 1, 1};
    enqueue_fill(queue, PI_COMMAND_TYPE_MEM_BUFFER_FILL,
                 place_in(buffer, "buffer", queue, {{offset}}, extent), extent, pattern,
                 pattern_size, ordering);
}

void piEnqueueMemBufferMap(Queue &queue, Buffer &buffer, pi_bool blocking, pi_map_flags flags,
                           size_t offset, size_t size, Ordering ordering, void *&result) {
    if (flags > PI_MAP_WRITE_INVALIDATE_REGION)
        fail(PI_ERROR_INVALID_VALUE,
             "flags {:#x} must be READ, WRITE, both, or WRITE_INVALIDATE_REGION alone", flags);
    if (size == 0)
        fail(PI_ERROR_INVALID_VALUE, "size is 0");
    place_in(buffer, "buffer", queue, {{offset}}, {size, 1, 1});

    const auto mapping = std::make_shared<Mapping>(buffer.origin() + offset, size,
                                                   flags != 0 ? flags : PI_MAP_READ | PI_MAP_WRITE,
                                                   buffer.host(offset));
    Mappings &mappings = buffer.mappings();
    mappings.reserve(mapping);
    pi_event event = nullptr;
    try {
        queue.enqueue(PI_COMMAND_TYPE_MEM_BUFFER_MAP, Map{buffer.root(), mapping},
                      {ordering.waits, ordering.event ? &event : nullptr}, blocking);
        mappings.publish(mapping, &buffer, mapping->pointer());
    } catch (...) {
        mappings.release(*mapping);
        if (event)
            object_of<Event>(event)->release();
        throw;
    }
    if (ordering.event)
        *ordering.event = event;
    result = mapping->pointer();
}

void piEnqueueMemUnmap(Queue &queue, Buffer &buffer, void *pointer, Ordering ordering) {
    buffer.require_context(queue.context(), "buffer");
    Mappings &mappings = buffer.mappings();
    const std::shared_ptr<Mapping> mapping = mappings.withdraw(&buffer, pointer);
    try {
        queue.enqueue(PI_COMMAND_TYPE_MEM_BUFFER_UNMAP, Unmap{{buffer.root(), mapping}}, ordering);
    } catch (...) {
        mappings.publish(mapping, &buffer, pointer);
        throw;
    }
    mappings.release(*mapping);
}

} // namespace

void bind_buffers(Table &table) {
    PINION_BIND(piMemBufferCreate);
    PINION_BIND(piMemGetInfo);
    PINION_BIND_AS(piMemRetain, retain<Mem>);
    PINION_BIND_AS(piMemRelease, release<Mem>);
    PINION_BIND(piMemBufferPartition);
    PINION_BIND(piextMemGetNativeHandle);
    PINION_BIND(piextMemCreateWithNativeHandle);
    PINION_BIND(piEnqueueMemBufferRead);
    PINION_BIND(piEnqueueMemBufferWrite);
    PINION_BIND(piEnqueueMemBufferCopy);
    PINION_BIND_AS(piEnqueueMemBufferReadRect, transfer_rect<PI_COMMAND_TYPE_MEM_BUFFER_READ_RECT>);
    PINION_BIND_AS(piEnqueueMemBufferWriteRect,
                   transfer_rect<PI_COMMAND_TYPE_MEM_BUFFER_WRITE_RECT>);
    PINION_BIND(piEnqueueMemBufferCopyRect);
    PINION_BIND(piEnqueueMemBufferFill);
    PINION_BIND(piEnqueueMemBufferMap);
    PINION_BIND(piEnqueueMemUnmap);
}

} // namespace pinion::front::pi
