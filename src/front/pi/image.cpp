// Calls on images and samplers.
#include "core/checks/memory.h"
#include "front/images.h"
#include "front/pi/table.h"

namespace pinion::front::pi {
namespace {

using ImageOrigin = const pi_image_offset_struct &;
using ImageRegion = const pi_image_region_struct &;

Size3 sizes_of(ImageOrigin origin) {
    return {origin.x, origin.y, origin.z};
}

Size3 sizes_of(ImageRegion region) {
    return {region.width, region.height, region.depth};
}

ImageLayout layout_of(const Context &context, const pi_image_format *format,
                      const pi_image_desc *desc) {
    if (!format)
        fail(PI_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR, "format is null");
    if (!desc)
        fail(PI_ERROR_INVALID_IMAGE_DESCRIPTOR, "desc is null");
    check_image_type(desc->image_type);
    if (desc->num_mip_levels != 0 || desc->num_samples != 0)
        fail(PI_ERROR_INVALID_IMAGE_DESCRIPTOR, "num_mip_levels and num_samples must be 0");
    if (desc->buffer && desc->image_type != PI_MEM_TYPE_IMAGE1D_BUFFER)
        fail(PI_ERROR_INVALID_IMAGE_DESCRIPTOR, "buffer must be null, except for IMAGE1D_BUFFER");
    return checked_layout(context,
                          {desc->image_type,
                           {desc->image_width, desc->image_height, desc->image_depth},
                           desc->image_array_size},
                          *format);
}

void piMemImageCreate(Context &context, pi_mem_flags flags, const pi_image_format *format,
                      const pi_image_desc *desc, void *host, Out<Mem> result) {
    const pi_mem_flags checked_flags = checked_mem_flags(flags, host);
    const ImageLayout layout = layout_of(context, format, desc);
    if (layout.type == PI_MEM_TYPE_IMAGE1D_BUFFER) {
        Buffer &buffer = checked_image_storage(context, object_of<Mem>(desc->buffer), layout);
        if (flags > PI_MEM_ACCESS_READ_ONLY)
            fail(PI_ERROR_INVALID_VALUE, "flags {:#x} must be 0 or one kind of access", flags);
        return result.give(
            context.create_image_over(buffer, flags != 0 ? flags : buffer.flags(), layout));
    }
    const HostPixels pixels{static_cast<std::byte *>(host), desc->image_row_pitch,
                            desc->image_slice_pitch};
    result.give(create_image(context, checked_flags, layout, pixels));
}

void piextMemImageCreateWithNativeHandle(pi_native_handle native, Context &context, bool owned,
                                         const pi_image_format *format, const pi_image_desc *desc,
                                         Out<Mem> result) {
    result.give(
        context.import_image(require_native(native), layout_of(context, format, desc), owned));
}

void piMemImageGetInfo(Image &image, pi_image_info query, Reply reply) {
    image.describe(query, reply);
}

template <pi_command_type type>
void transfer_image(Queue &queue, Image &image, pi_bool blocking, ImageOrigin origin,
                    ImageRegion region, size_t row_pitch, size_t slice_pitch,
                    HostPointer<type == PI_COMMAND_TYPE_IMAGE_READ> host, Ordering ordering) {
    ordering.enqueue(queue, type,
                     checked_image_transfer(queue.context(), image, sizes_of(origin),
                                            sizes_of(region), row_pitch, slice_pitch, host),
                     blocking);
}

void piEnqueueMemImageCopy(Queue &queue, Image &source, Image &target, ImageOrigin source_origin,
                           ImageOrigin target_origin, ImageRegion region, Ordering ordering) {
    ordering.enqueue(queue, PI_COMMAND_TYPE_IMAGE_COPY,
                     checked_image_copy(queue.context(), source, target, sizes_of(source_origin),
                                        sizes_of(target_origin), sizes_of(region)));
}

void piEnqueueMemImageFill(Queue &queue, Image &image, NotNull<const void *> color,
                           NotNull<const size_t *> origin, NotNull<const size_t *> region,
                           Ordering ordering) {
    const size_t *at = origin;
    const size_t *size = region;
    ordering.enqueue(queue, PI_COMMAND_TYPE_FILL_IMAGE,
                     checked_image_fill(queue.context(), image, {at[0], at[1], at[2]},
                                        {size[0], size[1], size[2]}, color));
}

void piSamplerCreate(Context &context, const pi_sampler_properties *properties,
                     Out<Sampler> result) {
    require_images(context);
    SamplerState state = default_sampler_state;
    for (; properties && properties[0] != 0; properties += 2)
        if (!set_sampler_property(state, properties[0], properties[1]))
            fail(PI_ERROR_INVALID_VALUE, "{:#x} is not a supported sampler property",
                 properties[0]);
    result.give(create_sampler(context, state));
}

} // namespace

void bind_images(Table &table) {
    PINION_BIND(piMemImageCreate);
    PINION_BIND(piextMemImageCreateWithNativeHandle);
    PINION_BIND(piMemImageGetInfo);
    PINION_BIND_AS(piEnqueueMemImageRead, transfer_image<PI_COMMAND_TYPE_IMAGE_READ>);
    PINION_BIND_AS(piEnqueueMemImageWrite, transfer_image<PI_COMMAND_TYPE_IMAGE_WRITE>);
    PINION_BIND(piEnqueueMemImageCopy);
    PINION_BIND(piEnqueueMemImageFill);
    PINION_BIND(piSamplerCreate);
    PINION_BIND_AS(piSamplerGetInfo, describe_sampler<Api>);
    PINION_BIND_AS(piSamplerRetain, retain<Sampler>);
    PINION_BIND_AS(piSamplerRelease, release<Sampler>);
}

} // namespace pinion::front::pi
