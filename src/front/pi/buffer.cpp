// Calls on buffers, and those that images share with them.
#include "core/checks/memory.h"
#include "core/scheduling/map_commands.h"
#include "front/buffers.h"
#include "front/pi/table.h"
#include "front/pi/transfers.h"

namespace pinion::front::pi {
namespace {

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
    check_partition(parent, flags);
    if (type != PI_BUFFER_CREATE_TYPE_REGION)
        fail(PI_ERROR_INVALID_VALUE, "type {:#x} is not PI_BUFFER_CREATE_TYPE_REGION",
             pi_uint32{type});
    const auto &region = *static_cast<const pi_buffer_region_struct *>(description.pointer);
    result.give(create_sub_buffer(parent, flags, region.origin, region.size));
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

template <pi_command_type type>
void transfer(Queue &queue, Buffer &buffer, pi_bool blocking, size_t offset, size_t size,
              HostPointer<type == PI_COMMAND_TYPE_MEM_BUFFER_READ> host, Ordering ordering) {
    ordering.enqueue(queue, type,
                     checked_transfer(queue.context(), buffer, {{offset}}, host, {}, {size, 1, 1}),
                     blocking);
}

template <pi_command_type type>
void transfer_rect(Queue &queue, Buffer &buffer, pi_bool blocking, Origin buffer_origin,
                   Origin host_origin, Region region, size_t buffer_row_pitch,
                   size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch,
                   HostPointer<type == PI_COMMAND_TYPE_MEM_BUFFER_READ_RECT> host,
                   Ordering ordering) {
    const Box in_buffer = box_of(buffer_origin, buffer_row_pitch, buffer_slice_pitch);
    const Box in_host = box_of(host_origin, host_row_pitch, host_slice_pitch);
    ordering.enqueue(
        queue, type,
        checked_transfer(queue.context(), buffer, in_buffer, host, in_host, extent_of(region)),
        blocking);
}

void piEnqueueMemBufferCopyRect(Queue &queue, Buffer &source, Buffer &target, Origin source_origin,
                                Origin target_origin, Region region, size_t source_row_pitch,
                                size_t source_slice_pitch, size_t target_row_pitch,
                                size_t target_slice_pitch, Ordering ordering) {
    const Size3 extent = extent_of(region);
    const Box from = box_of(source_origin, source_row_pitch, source_slice_pitch);
    const Box to = box_of(target_origin, target_row_pitch, target_slice_pitch);
    ordering.enqueue(queue, PI_COMMAND_TYPE_MEM_BUFFER_COPY_RECT,
                     checked_buffer_copy(queue.context(), source, from, target, to, extent));
}

void piEnqueueMemBufferMap(Queue &queue, Buffer &buffer, pi_bool blocking, pi_map_flags flags,
                           size_t offset, size_t size, Ordering ordering, void *&result) {
    const Map map = checked_map(queue.context(), buffer, flags, offset, size);
    ordering.give(enqueue_map(queue, buffer, map, ordering.options(blocking)));
    result = map.mapping->pointer();
}

void piEnqueueMemUnmap(Queue &queue, Buffer &buffer, void *pointer, Ordering ordering) {
    ordering.give(enqueue_unmap(queue, buffer, pointer, ordering.options()));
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
    PINION_BIND_AS(piEnqueueMemBufferRead, transfer<PI_COMMAND_TYPE_MEM_BUFFER_READ>);
    PINION_BIND_AS(piEnqueueMemBufferWrite, transfer<PI_COMMAND_TYPE_MEM_BUFFER_WRITE>);
    PINION_BIND_AS(piEnqueueMemBufferCopy, copy_buffer<Api>);
    PINION_BIND_AS(piEnqueueMemBufferReadRect, transfer_rect<PI_COMMAND_TYPE_MEM_BUFFER_READ_RECT>);
    PINION_BIND_AS(piEnqueueMemBufferWriteRect,
                   transfer_rect<PI_COMMAND_TYPE_MEM_BUFFER_WRITE_RECT>);
    PINION_BIND(piEnqueueMemBufferCopyRect);
    PINION_BIND_AS(piEnqueueMemBufferFill, fill_buffer<Api>);
    PINION_BIND(piEnqueueMemBufferMap);
    PINION_BIND(piEnqueueMemUnmap);
}

} // namespace pinion::front::pi
