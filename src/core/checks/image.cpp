#include "core/checks/image.h"

#include "core/checks/memory.h"
#include "support/arithmetic.h"

#include <algorithm>

namespace pinion::core {
namespace {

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

HostPixels checked_host_pixels(const HostPixels &host, const ImageLayout &layout) {
    HostPixels pixels{host.pixels, layout.row_size(), 0};
    if (host.pixels && host.row_pitch != 0)
        pixels.row_pitch = host.row_pitch;
    const size_t slice_size = saturating_multiply(pixels.row_pitch, layout.extent[1]);
    const bool has_slices = host.pixels && host.slice_pitch != 0 && layout.dimensions() == 3;
    pixels.slice_pitch = has_slices ? host.slice_pitch : slice_size;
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

} // namespace

void check_image_type(pi_mem_type type) {
    if (type != PI_MEM_TYPE_IMAGE1D && type != PI_MEM_TYPE_IMAGE2D && type != PI_MEM_TYPE_IMAGE3D)
        fail(type > PI_MEM_TYPE_BUFFER && type <= PI_MEM_TYPE_IMAGE_CUBEMAP
                 ? PI_ERROR_UNSUPPORTED_FEATURE
                 : PI_ERROR_INVALID_IMAGE_DESCRIPTOR,
             "image_type {:#x} is none of IMAGE1D, IMAGE2D and IMAGE3D", pi_uint32{type});
}

ImageLayout checked_layout(const Context &context, pi_mem_type type, const pi_image_format &format,
                           const Size3 &extent) {
    ImageLayout layout{type, format, pixel_size(format), extent};
    std::fill(layout.extent.begin() + layout.dimensions(), layout.extent.end(), 1);
    const Size3 most = max_extent(context, layout.dimensions());
    for (size_t d = 0; d < 3; ++d)
        if (layout.extent[d] == 0 || layout.extent[d] > most[d])
            fail(PI_ERROR_INVALID_IMAGE_SIZE, "the {} is {}, but must be from 1 to {}",
                 std::array{"width", "height", "depth"}[d], layout.extent[d], most[d]);
    return layout;
}

Ref<Image> create_image(Context &context, pi_mem_flags flags, const ImageLayout &layout,
                        const HostPixels &host) {
    check_allocation_size(context, layout.size(), PI_ERROR_INVALID_IMAGE_SIZE);
    const HostPixels pixels = checked_host_pixels(host, layout);
    return retry_after_retiring(context,
                                [&] { return context.create_image(flags, layout, pixels); });
}

void require_images(const Context &context) {
    max_extent(context, 1);
}

Ref<Sampler> create_sampler(Context &context, const SamplerState &state) {
    if (!state.normalized && state.addressing >= PI_SAMPLER_ADDRESSING_MODE_REPEAT)
        fail(PI_ERROR_INVALID_VALUE, "the repeating modes need normalised coordinates");
    return context.create_sampler(state);
}

Place place_in(Image &image, const char *name, const Context &context, const Size3 &origin,
               const Size3 &region) {
    image.require_context(context, name);
    const ImageLayout &layout = image.layout();
    for (size_t d = 0; d < 3; ++d)
        if (region[d] == 0 || saturating_add(origin[d], region[d]) > layout.extent[d])
            fail(PI_ERROR_INVALID_VALUE,
                 "{}x{}x{} pixels at ({}, {}, {}) are not a part of {}, which has {}x{}x{}",
                 region[0], region[1], region[2], origin[0], origin[1], origin[2], name,
                 layout.extent[0], layout.extent[1], layout.extent[2]);
    return {Ref<Mem>(image), image.address(), layout.in_bytes(origin), image.row_pitch(),
            image.slice_pitch()};
}

Operation checked_image_copy(const Context &context, Image &source, Image &target,
                             const Size3 &source_origin, const Size3 &target_origin,
                             const Size3 &region) {
    const pi_image_format &from = source.layout().format;
    const pi_image_format &to = target.layout().format;
    if (from.image_channel_order != to.image_channel_order ||
        from.image_channel_data_type != to.image_channel_data_type)
        fail(PI_ERROR_IMAGE_FORMAT_MISMATCH,
             "source has order {:#x} and type {:#x}, but target has {:#x} and {:#x}",
             pi_uint32{from.image_channel_order}, pi_uint32{from.image_channel_data_type},
             pi_uint32{to.image_channel_order}, pi_uint32{to.image_channel_data_type});
    return checked_copy({place_in(source, "source", context, source_origin, region),
                         place_in(target, "target", context, target_origin, region),
                         source.layout().in_bytes(region)});
}

Operation checked_image_fill(const Context &context, Image &image, const Size3 &origin,
                             const Size3 &region, const void *color) {
    const ImageLayout &layout = image.layout();
    Fill fill{place_in(image, "image", context, origin, region), layout.in_bytes(region),
              layout.pixel_size};
    std::memcpy(fill.color.data(), color, sizeof fill.color);
    encode_pixel(layout.format, fill.color, fill.pattern.data());
    return fill;
}

} // namespace pinion::core
