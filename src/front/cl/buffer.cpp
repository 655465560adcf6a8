// Calls on buffers.
#include "front/cl/buffer.h"

#include "core/checks/memory.h"
#include "core/scheduling/map_commands.h"
#include "front/cl/memory_flags.h"
#include "front/cl/properties.h"

namespace pinion::front::cl {
namespace {

// A buffer that is to use SVM, or USM that the host can reach, has that very memory as its storage.
Ref<Buffer> create_buffer(Context &context, cl_mem_flags flags, size_t size, std::byte *host) {
    const Ref<Allocation> shared =
        flags & CL_MEM_USE_HOST_PTR ? context.allocations().find(host) : Ref<Allocation>();
    if (!shared)
        return retry_after_retiring(context,
                                    [&] { return context.create_buffer(flags, size, host); });
    if (shared->type() == PI_MEM_TYPE_DEVICE)
        fail(PI_ERROR_INVALID_HOST_PTR, "host_ptr is device USM, which the host cannot reach");
    if (const size_t room = shared->size_from(host, PINION_ACCESS_READ_WRITE); size > room)
        fail(PI_ERROR_INVALID_BUFFER_SIZE,
             "the size is {} bytes, but the allocation has {} from host_ptr", size, room);
    return make<StoredBuffer>(context, flags, size, host, host, Storage{shared});
}

Ref<Buffer> clCreateBufferWithProperties(Context &context, const cl_mem_properties *properties,
                                         cl_mem_flags flags, size_t size, void *host) {
    PropertyList list = read_no_properties(properties);
    check_flags(flags, host);
    check_allocation_size(context, size, PI_ERROR_INVALID_BUFFER_SIZE);
    Ref<Buffer> buffer = create_buffer(context, flags, size, static_cast<std::byte *>(host));
    buffer->creation_properties = std::move(list);
    buffer->client_memory = flags & CL_MEM_USE_HOST_PTR ? host : nullptr;
    return buffer;
}

Ref<Buffer> clCreateBuffer(Context &context, cl_mem_flags flags, size_t size, void *host) {
    return clCreateBufferWithProperties(context, nullptr, flags, size, host);
}

Ref<Buffer> clCreateSubBuffer(Buffer &parent, cl_mem_flags flags, cl_buffer_create_type type,
                              NotNull<const void *> description) {
    check_partition(parent, 0);
    flags = inherited_flags(parent, flags);
    if (type != CL_BUFFER_CREATE_TYPE_REGION)
        fail(PI_ERROR_INVALID_VALUE, "buffer_create_type {:#x} is not CL_BUFFER_CREATE_TYPE_REGION",
             type);
    const auto [origin, size] = *static_cast<const cl_buffer_region *>(description.pointer);
    if (saturating_add(origin, size) > parent.size())
        fail(PI_ERROR_INVALID_VALUE,
             "{} bytes at origin {} run past the end of the buffer, which has {} bytes", size,
             origin, parent.size());
    if (size != 0 && origin % PINION_KERNEL_ALIGNMENT != 0)
        fail(PI_ERROR_MISALIGNED_SUB_BUFFER_OFFSET,
             "the origin is {}, but must be a multiple of {}", origin, PINION_KERNEL_ALIGNMENT);
    Ref<Buffer> part = create_sub_buffer(parent, flags, origin, size);
    if (parent.client_memory)
        part->client_memory = static_cast<std::byte *>(parent.client_memory) + origin;
    return part;
}

template <pi_command_type type>
void transfer(Queue &queue, Buffer &buffer, cl_bool blocking, size_t offset, size_t size,
              HostPointer<type == PI_COMMAND_TYPE_MEM_BUFFER_READ> host, Ordering ordering) {
    Operation copy = checked_transfer(queue.context(), buffer, {{offset}}, host, {}, {size, 1, 1});
    require_host_access(buffer,
                        type == PI_COMMAND_TYPE_MEM_BUFFER_READ ? CL_MAP_READ : CL_MAP_WRITE);
    ordering.enqueue(queue, type, std::move(copy), blocking);
}

// Fills in the default pitches. Unlike PI, OpenCL wants slices that are whole rows apart.
Box checked_box(const Size3 &origin, size_t row_pitch, size_t slice_pitch, const Size3 &region) {
    checked_region(region);
    const size_t row = row_pitch != 0 ? row_pitch : region[0];
    if (slice_pitch % row != 0)
        fail(PI_ERROR_INVALID_VALUE, "a slice pitch of {} is not a multiple of the row pitch {}",
             slice_pitch, row);
    return {origin, row, slice_pitch != 0 ? slice_pitch : saturating_multiply(row, region[1])};
}

template <pi_command_type type>
void transfer_rect(Queue &queue, Buffer &buffer, cl_bool blocking, Size3 buffer_origin,
                   Size3 host_origin, Size3 region, size_t buffer_row_pitch,
                   size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch,
                   HostPointer<type == PI_COMMAND_TYPE_MEM_BUFFER_READ_RECT> host,
                   Ordering ordering) {
    const Box in_buffer = checked_box(buffer_origin, buffer_row_pitch, buffer_slice_pitch, region);
    const Box in_host = checked_box(host_origin, host_row_pitch, host_slice_pitch, region);
    Operation copy = checked_transfer(queue.context(), buffer, in_buffer, host, in_host, region);
    require_host_access(buffer,
                        type == PI_COMMAND_TYPE_MEM_BUFFER_READ_RECT ? CL_MAP_READ : CL_MAP_WRITE);
    ordering.enqueue(queue, type, std::move(copy), blocking);
}

void clEnqueueCopyBufferRect(Queue &queue, Buffer &source, Buffer &target, Size3 source_origin,
                             Size3 target_origin, Size3 region, size_t source_row_pitch,
                             size_t source_slice_pitch, size_t target_row_pitch,
                             size_t target_slice_pitch, Ordering ordering) {
    const Box from{source_origin, source_row_pitch, source_slice_pitch};
    const Box to{target_origin, target_row_pitch, target_slice_pitch};
    ordering.enqueue(queue, PI_COMMAND_TYPE_MEM_BUFFER_COPY_RECT,
                     checked_rect_copy(queue.context(), source, from, target, to, region));
}

void *clEnqueueMapBuffer(Queue &queue, Buffer &buffer, cl_bool blocking, cl_map_flags flags,
                         size_t offset, size_t size, Ordering ordering) {
    const Map map = checked_map(queue.context(), buffer, flags, offset, size);
    require_host_access(buffer, flags);
    ordering.give(enqueue_map(queue, buffer, map, ordering.options(blocking)));
    return map.mapping->pointer();
}

} // namespace

Operation checked_rect_copy(const Context &context, Buffer &source, const Box &in_source,
                            Buffer &target, const Box &in_target, const Size3 &region) {
    const Box from =
        checked_box(in_source.origin, in_source.row_pitch, in_source.slice_pitch, region);
    const Box to =
        checked_box(in_target.origin, in_target.row_pitch, in_target.slice_pitch, region);
    if (&source == &target &&
        (from.row_pitch != to.row_pitch || from.slice_pitch != to.slice_pitch))
        fail(PI_ERROR_INVALID_VALUE,
             "a copy within one buffer has row pitches {} and {}, and slice pitches {} and {}",
             from.row_pitch, to.row_pitch, from.slice_pitch, to.slice_pitch);
    return checked_buffer_copy(context, source, from, target, to, region);
}

void bind_buffers(Table &table) {
    PINION_CL_BIND(clCreateBuffer, context, flags, size, host_ptr, errcode_ret);
    PINION_CL_BIND(clCreateBufferWithProperties, context, properties, flags, size, host_ptr,
                   errcode_ret);
    PINION_CL_BIND(clCreateSubBuffer, buffer, flags, buffer_create_type, buffer_create_info,
                   errcode_ret);
    PINION_CL_BIND_AS(clEnqueueReadBuffer, transfer<PI_COMMAND_TYPE_MEM_BUFFER_READ>, command_queue,
                      buffer, blocking_read, offset, size, ptr, PINION_CL_ORDERING);
    PINION_CL_BIND_AS(clEnqueueWriteBuffer, transfer<PI_COMMAND_TYPE_MEM_BUFFER_WRITE>,
                      command_queue, buffer, blocking_write, offset, size, ptr, PINION_CL_ORDERING);
    PINION_CL_BIND_AS(clEnqueueReadBufferRect, transfer_rect<PI_COMMAND_TYPE_MEM_BUFFER_READ_RECT>,
                      command_queue, buffer, blocking_read, buffer_origin, host_origin, region,
                      buffer_row_pitch, buffer_slice_pitch, host_row_pitch, host_slice_pitch, ptr,
                      PINION_CL_ORDERING);
    PINION_CL_BIND_AS(
        clEnqueueWriteBufferRect, transfer_rect<PI_COMMAND_TYPE_MEM_BUFFER_WRITE_RECT>,
        command_queue, buffer, blocking_write, buffer_origin, host_origin, region, buffer_row_pitch,
        buffer_slice_pitch, host_row_pitch, host_slice_pitch, ptr, PINION_CL_ORDERING);
    PINION_CL_BIND_AS(clEnqueueCopyBuffer, copy_buffer<Api>, command_queue, src_buffer, dst_buffer,
                      src_offset, dst_offset, size, PINION_CL_ORDERING);
    PINION_CL_BIND(clEnqueueCopyBufferRect, command_queue, src_buffer, dst_buffer, src_origin,
                   dst_origin, region, src_row_pitch, src_slice_pitch, dst_row_pitch,
                   dst_slice_pitch, PINION_CL_ORDERING);
    PINION_CL_BIND_AS(clEnqueueFillBuffer, fill_buffer<Api>, command_queue, buffer, pattern,
                      pattern_size, offset, size, PINION_CL_ORDERING);
    PINION_CL_BIND(clEnqueueMapBuffer, command_queue, buffer, blocking_map, map_flags, offset, size,
                   PINION_CL_ORDERING, errcode_ret);
}

} // namespace pinion::front::cl
