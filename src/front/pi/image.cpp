// Calls on images and samplers.
#include "core/checks/transfer.h"
#include "core/memory/sampler.h"
#include "front/binding.h"
#include "support/arithmetic.h"

#include <algorithm>

namespace pinion::front::pi {
namespace {

using Origin = const pi_image_offset_struct &;
using Region = const pi_image_region_struct &;

// The largest image of that many dimensions that some device of the context takes.
Size3 max_extent(const Context &context, unsigned dimensions) {
    Size3 most{};
    for (const Device *device : context.devices()) {
        const DeviceProperties &properties = device->properties();
        for (size_t d = 0; d < 3 && properties.has_images(); ++d)
            most[d] = std::max(most[d], d >= dimensions   ? 1
                                        : dimensions == 3 ? properties.max_image_3d[d]
                                                          : properties.max_image_2d[d]);
    }
    if (most[0] == 0)
        fail(PI_ERROR_UNSUPPORTED_FEATURE, "no device of the context has images");
    return most;
}

ImageLayout checked_layout(const Context &context, const pi_image_format *format,
                           const pi_image_desc *desc) {
    if (!format)
        fail(PI_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR, "format is null");
    if (!desc)
        fail(PI_ERROR_INVALID_IMAGE_DESCRIPTOR, "desc is null");
    const pi_mem_type type = desc->image_type;
    if (type != PI_MEM_TYPE_IMAGE1D && type != PI_MEM_TYPE_IMAGE2D && type != PI_MEM_TYPE_IMAGE3D)
        fail(type > PI_MEM_TYPE_BUFFER && type <= PI_MEM_TYPE_IMAGE_CUBEMAP
                 ? PI_ERROR_UNSUPPORTED_FEATURE
                 : PI_ERROR_INVALID_IMAGE_DESCRIPTOR,
             "image_type {:#x} is none of IMAGE1D, IMAGE2D and IMAGE3D", pi_uint32{type});
    if (desc->num_mip_levels != 0 || desc->num_samples != 0 || desc->buffer)
        fail(PI_ERROR_INVALID_IMAGE_DESCRIPTOR, "num_mip_levels, num_samples and buffer must be 0");

    ImageLayout layout{type,
                       *format,
                       pixel_size(*format),
                       {desc->image_width, desc->image_height, desc->image_depth}};
    std::fill(layout.extent.begin() + layout.dimensions(), layout.extent.end(), 1);
    const Size3 most = max_extent(context, layout.dimensions());
    for (size_t d = 0; d < 3; ++d)
        if (layout.extent[d] == 0 || layout.extent[d] > most[d])
            fail(PI_ERROR_INVALID_IMAGE_SIZE, "the {} is {}, but must be from 1 to {}",
                 std::array{"width", "height", "depth"}[d], layout.extent[d], most[d]);
    return layout;
}

HostPixels checked_host_pixels(void *host, const pi_image_desc &desc, const ImageLayout &layout) {
    HostPixels pixels{static_cast<std::byte *>(host), layout.row_size(), 0};
    if (host && desc.image_row_pitch != 0)
        pixels.row_pitch = desc.image_row_pitch;
    const size_t slice_size = saturating_multiply(pixels.row_pitch, layout.extent[1]);
    const bool has_slices = host && desc.image_slice_pitch != 0 && layout.dimensions() == 3;
    pixels.slice_pitch = has_slices ? desc.image_slice_pitch : slice_size;
    if (pixels.row_pitch < layout.row_size() || pixels.row_pitch % layout.pixel_size != 0)
        fail(
            PI_ERROR_INVALID_IMAGE_DESCRIPTOR,
            "image_row_pitch is {}, but must be at least {} and a multiple of the pixel's {} bytes",
            pixels.row_pitch, layout.row_size(), layout.pixel_size);
    if (pixels.slice_pitch < slice_size || pixels.slice_pitch % pixels.row_pitch != 0 ||
        saturating_multiply(pixels.slice_pitch, layout.extent[2]) > PTRDIFF_MAX)
        fail(PI_ERROR_INVALID_IMAGE_DESCRIPTOR,
             "the slice pitch is {}, but must be at least {} and a multiple of the row pitch {}, "
             "within the address space",
             pixels.slice_pitch, slice_size, pixels.row_pitch);
    return pixels;
}

void piMemImageCreate(Context &context, pi_mem_flags flags, const pi_image_format *format,
                      const pi_image_desc *desc, void *host, Out<Mem> result) {
    flags = checked_mem_flags(flags, host);
    const ImageLayout layout = checked_layout(context, format, desc);
    check_allocation_size(context, layout.size(), PI_ERROR_INVALID_IMAGE_SIZE);
    const HostPixels pixels = checked_host_pixels(host, *desc, layout);
    result.give(
        retry_after_retiring(context, [&] { return context.create_image(flags, layout, pixels); }));
}

void piextMemImageCreateWithNativeHandle(pi_native_handle native, Context &context, bool owned,
                                         const pi_image_format *format, const pi_image_desc *desc,
                                         Out<Mem> result) {
    result.give(
        context.import_image(require_native(native), checked_layout(context, format, desc), owned));
}

void piMemImageGetInfo(Image &image, pi_image_info query, Reply reply) {
    const ImageLayout &layout = image.layout();
    const auto from_dimension = [&](unsigned dimension, size_t value) {
        reply.set<size_t>(layout.dimensions() >= dimension ? value : 0);
    };
    switch (query) {
    case PI_IMAGE_INFO_FORMAT: return reply.set<pi_image_format>(layout.format);
    case PI_IMAGE_INFO_ELEMENT_SIZE: return reply.set<size_t>(layout.pixel_size);
    case PI_IMAGE_INFO_ROW_PITCH: return reply.set<size_t>(image.row_pitch());
    case PI_IMAGE_INFO_SLICE_PITCH: return from_dimension(3, image.slice_pitch());
    case PI_IMAGE_INFO_WIDTH: return from_dimension(1, layout.extent[0]);
    case PI_IMAGE_INFO_HEIGHT: return from_dimension(2, layout.extent[1]);
    case PI_IMAGE_INFO_DEPTH: return from_dimension(3, layout.extent[2]);
    }
    unknown_query(query);
}

Place place_in(Image &image, const char *name, const Queue &queue, const Size3 &origin,
               const Size3 &region) {
    image.require_context(queue.context(), name);
    const ImageLayout &layout = image.layout();
    for (size_t d = 0; d < 3; ++d)
        if (region[d] == 0 || saturating_add(origin[d], region[d]) > layout.extent[d])
            fail(PI_ERROR_INVALID_VALUE,
                 "{}x{}x{} pixels at ({}, {}, {}) are not a part of {}, which has {}x{}x{}",
                 region[0], region[1], region[2], origin[0], origin[1], origin[2], name,
                 layout.extent[0], layout.extent[1], layout.extent[2]);
    return {Ref<Mem>(image),
            image.address(),
            {origin[0] * layout.pixel_size, origin[1], origin[2]},
            image.row_pitch(),
            image.slice_pitch()};
}

Place place_in(Image &image, const char *name, const Queue &queue, Origin origin, Region region) {
    return place_in(image, name, queue, Size3{origin.x, origin.y, origin.z},
                    Size3{region.width, region.height, region.depth});
}

Size3 extent_in_bytes(const Image &image, Region region) {
    return {region.width * image.layout().pixel_size, region.height, region.depth};
}

template <pi_command_type type>
void transfer(Queue &queue, Image &image, pi_bool blocking, Origin origin, Region region,
              size_t row_pitch, size_t slice_pitch, const void *host, Ordering ordering) {
    const Size3 extent = extent_in_bytes(image, region);
    const Box box{{}, row_pitch, image.layout().dimensions() == 3 ? slice_pitch : 0};
    Copy copy{place_in(image, "image", queue, origin, region),
              place_at(host, "host", queue, box, extent), extent};
    if (type == PI_COMMAND_TYPE_IMAGE_WRITE)
        std::swap(copy.source, copy.target);
    enqueue_copy(queue, type, std::move(copy), ordering, blocking);
}

void piEnqueueMemImageCopy(Queue &queue, Image &source, Image &target, Origin source_origin,
                           Origin target_origin, Region region, Ordering ordering) {
    const pi_image_format &from = source.layout().format;
    const pi_image_format &to = target.layout().format;
    if (from.image_channel_order != to.image_channel_order ||
        from.image_channel_data_type != to.image_channel_data_type)
        fail(PI_ERROR_IMAGE_FORMAT_MISMATCH,
             "source has order {:#x} and type {:#x}, but target has {:#x} and {:#x}",
             pi_uint32{from.image_channel_order}, pi_uint32{from.image_channel_data_type},
             pi_uint32{to.image_channel_order}, pi_uint32{to.image_channel_data_type});
    enqueue_copy(queue, PI_COMMAND_TYPE_IMAGE_COPY,
                 {place_in(source, "source", queue, source_origin, region),
                  place_in(target, "target", queue, target_origin, region),
                  extent_in_bytes(source, region)},
                 ordering);
}

void piEnqueueMemImageFill(Queue &queue, Image &image, NotNull<const void *> color,
                           NotNull<const size_t *> origin, NotNull<const size_t *> region,
                           Ordering ordering) {
    const size_t pixel = image.layout().pixel_size;
    const size_t *at = origin;
    const size_t *size = region;
    Fill fill{place_in(image, "image", queue, Size3{at[0], at[1], at[2]},
                       Size3{size[0], size[1], size[2]}),
              {size[0] * pixel, size[1], size[2]},
              pixel};
    std::memcpy(fill.color.data(), color, sizeof fill.color);
    encode_pixel(image.layout().format, fill.color, fill.pattern.data());
    queue.enqueue(PI_COMMAND_TYPE_FILL_IMAGE, std::move(fill), ordering);
}

void piSamplerCreate(Context &context, const pi_sampler_properties *properties,
                     Out<Sampler> result) {
    max_extent(context, 1);
    SamplerState state{{PI_TRUE, PI_SAMPLER_ADDRESSING_MODE_CLAMP, PI_SAMPLER_FILTER_MODE_NEAREST}};
    for (; properties && properties[0] != 0; properties += 2) {
        const auto value = [&](const char *what, uint32_t least, uint32_t most) {
            if (properties[1] < least || properties[1] > most)
                fail(PI_ERROR_INVALID_VALUE, "{:#x} is not {}", properties[1], what);
            return static_cast<uint32_t>(properties[1]);
        };
        if (properties[0] == PI_SAMPLER_PROPERTIES_NORMALIZED_COORDS)
            state.normalized = value("a pi_bool", PI_FALSE, PI_TRUE);
        else if (properties[0] == PI_SAMPLER_PROPERTIES_ADDRESSING_MODE)
            state.addressing = value("an addressing mode", PI_SAMPLER_ADDRESSING_MODE_NONE,
                                     PI_SAMPLER_ADDRESSING_MODE_MIRRORED_REPEAT);
        else if (properties[0] == PI_SAMPLER_PROPERTIES_FILTER_MODE)
            state.filter = value("a filter mode", PI_SAMPLER_FILTER_MODE_NEAREST,
                                 PI_SAMPLER_FILTER_MODE_LINEAR);
        else
            fail(PI_ERROR_INVALID_VALUE, "{:#x} is not a supported sampler property",
                 properties[0]);
    }
    if (!state.normalized && state.addressing >= PI_SAMPLER_ADDRESSING_MODE_REPEAT)
        fail(PI_ERROR_INVALID_VALUE, "the repeating modes need normalised coordinates");
    result.give(context.create_sampler(state));
}

void piSamplerGetInfo(Sampler &sampler, pi_sampler_info query, Reply reply) {
    switch (query) {
    case PI_SAMPLER_INFO_REFERENCE_COUNT: return reply.set<pi_uint32>(sampler.reference_count());
    case PI_SAMPLER_INFO_CONTEXT: return reply.set<pi_context>(handle_of(sampler.context()));
    case PI_SAMPLER_INFO_NORMALIZED_COORDS: return reply.set<pi_bool>(sampler.state().normalized);
    case PI_SAMPLER_INFO_ADDRESSING_MODE: return reply.set<pi_uint32>(sampler.state().addressing);
    case PI_SAMPLER_INFO_FILTER_MODE: return reply.set<pi_uint32>(sampler.state().filter);
    default: unknown_query(query);
    }
}

} // namespace

void bind_images(Table &table) {
    PINION_BIND(piMemImageCreate);
    PINION_BIND(piextMemImageCreateWithNativeHandle);
    PINION_BIND(piMemImageGetInfo);
    PINION_BIND_AS(piEnqueueMemImageRead, transfer<PI_COMMAND_TYPE_IMAGE_READ>);
    PINION_BIND_AS(piEnqueueMemImageWrite, transfer<PI_COMMAND_TYPE_IMAGE_WRITE>);
    PINION_BIND(piEnqueueMemImageCopy);
    PINION_BIND(piEnqueueMemImageFill);
    PINION_BIND(piSamplerCreate);
    PINION_BIND(piSamplerGetInfo);
    PINION_BIND_AS(piSamplerRetain, retain<Sampler>);
    PINION_BIND_AS(piSamplerRelease, release<Sampler>);
}

} // namespace pinion::front::pi
