// The commands on images.
#include "core/scheduling/map_commands.h"
#include "front/cl/memory_flags.h"
#include "front/images.h"

namespace pinion::front::cl {
namespace {

template <pi_command_type type>
void transfer_image(Queue &queue, Image &image, cl_bool blocking, Size3 origin, Size3 region,
                    size_t row_pitch, size_t slice_pitch,
                    HostPointer<type == PI_COMMAND_TYPE_IMAGE_READ> host, Ordering ordering) {
    Operation copy = checked_image_transfer(queue.context(), image, origin, region, row_pitch,
                                            slice_pitch, host);
    require_host_access(image, type == PI_COMMAND_TYPE_IMAGE_READ ? CL_MAP_READ : CL_MAP_WRITE);
    ordering.enqueue(queue, type, std::move(copy), blocking);
}

void clEnqueueCopyImage(Queue &queue, Image &source, Image &target, Size3 source_origin,
                        Size3 target_origin, Size3 region, Ordering ordering) {
    ordering.enqueue(
        queue, PI_COMMAND_TYPE_IMAGE_COPY,
        checked_image_copy(queue.context(), source, target, source_origin, target_origin, region));
}

void clEnqueueCopyImageToBuffer(Queue &queue, Image &image, Buffer &buffer, Size3 origin,
                                Size3 region, size_t offset, Ordering ordering) {
    ordering.enqueue(
        queue, PI_COMMAND_TYPE_COPY_IMAGE_TO_BUFFER,
        checked_copy_to_buffer(queue.context(), image, buffer, origin, region, offset));
}

void clEnqueueCopyBufferToImage(Queue &queue, Buffer &buffer, Image &image, size_t offset,
                                Size3 origin, Size3 region, Ordering ordering) {
    ordering.enqueue(queue, PI_COMMAND_TYPE_COPY_BUFFER_TO_IMAGE,
                     checked_copy_to_image(queue.context(), buffer, image, offset, origin, region));
}

void clEnqueueFillImage(Queue &queue, Image &image, NotNull<const void *> color, Size3 origin,
                        Size3 region, Ordering ordering) {
    ordering.enqueue(queue, PI_COMMAND_TYPE_FILL_IMAGE,
                     checked_image_fill(queue.context(), image, origin, region, color));
}

void *clEnqueueMapImage(Queue &queue, Image &image, cl_bool blocking, cl_map_flags flags,
                        Size3 origin, Size3 region, size_t &row_pitch, size_t *slice_pitch,
                        Ordering ordering) {
    const ImageLayout &layout = image.layout();
    if (!slice_pitch && layout.has_slice_pitch())
        fail(PI_ERROR_INVALID_VALUE, "image_slice_pitch is null, but the image is an {}",
             name_of_image_type(layout.parameter_type()));
    const Map map = checked_image_map(queue.context(), image, flags, origin, region);
    require_host_access(image, flags);
    ordering.give(enqueue_map(queue, image, map, ordering.options(blocking)));
    Mapping &mapping = *map.mapping;
    row_pitch = mapping.row_pitch;
    if (slice_pitch)
        *slice_pitch = layout.client_slice_pitch(mapping.row_pitch, mapping.slice_pitch);
    return mapping.pointer();
}

} // namespace

void bind_image_commands(Table &table) {
    PINION_CL_BIND_AS(clEnqueueReadImage, transfer_image<PI_COMMAND_TYPE_IMAGE_READ>, command_queue,
                      image, blocking_read, origin, region, row_pitch, slice_pitch, ptr,
                      PINION_CL_ORDERING);
    PINION_CL_BIND_AS(clEnqueueWriteImage, transfer_image<PI_COMMAND_TYPE_IMAGE_WRITE>,
                      command_queue, image, blocking_write, origin, region, input_row_pitch,
                      input_slice_pitch, ptr, PINION_CL_ORDERING);
    PINION_CL_BIND(clEnqueueCopyImage, command_queue, src_image, dst_image, src_origin, dst_origin,
                   region, PINION_CL_ORDERING);
    PINION_CL_BIND(clEnqueueCopyImageToBuffer, command_queue, src_image, dst_buffer, src_origin,
                   region, dst_offset, PINION_CL_ORDERING);
    PINION_CL_BIND(clEnqueueCopyBufferToImage, command_queue, src_buffer, dst_image, src_offset,
                   dst_origin, region, PINION_CL_ORDERING);
    PINION_CL_BIND(clEnqueueFillImage, command_queue, image, fill_color, origin, region,
                   PINION_CL_ORDERING);
    PINION_CL_BIND(clEnqueueMapImage, command_queue, image, blocking_map, map_flags, origin, region,
                   image_row_pitch, image_slice_pitch, PINION_CL_ORDERING, errcode_ret);
}

} // namespace pinion::front::cl
