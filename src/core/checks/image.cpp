#include "core/checks/image.h"

#include "core/checks/memory.h"
#include "support/arithmetic.h"

#include <algorithm>

namespace pinion::core {
namespace {

// The largest extent of an image of that type.
Size3 max_extent(const DeviceProperties &properties, ImageType type) {
    Size3 most = type.dimensions == 3 ? properties.max_image_3d : properties.max_image_2d;
    std::fill(most.begin() + type.dimensions, most.end(), 1);
    if (type.flags & ImageType::array)
        most[type.dimensions] = properties.max_image_array_size;
    if (type.flags & ImageType::buffer)
        most[0] = properties.max_image_buffer_size;
    return most;
}

// What some device of the context takes in each dimension.
Size3 max_extent(const Context &context, ImageType type) {
    require_images(context);
    Size3 most{};
    for (const Device *device : context.devices())
        for (size_t d = 0; d < 3 && device->properties().has_images(); ++d)
            most[d] = std::max(most[d], max_extent(device->properties(), type)[d]);
    return most;
}

// A client steps between the layers of a 1D array by its slice pitch, but here they are rows.
HostPixels checked_host_pixels(const HostPixels &host, const ImageLayout &layout) {
    if (!host.pixels)
        return layout.packed_at(nullptr);
    const size_t row_pitch = host.row_pitch != 0 ? host.row_pitch : layout.row_size();
    if (row_pitch < layout.row_size() || row_pitch % layout.pixel_size != 0)
        fail(
            PI_ERROR_INVALID_IMAGE_DESCRIPTOR,
            "image_row_pitch is {}, but must be at least {} and a multiple of the pixel's {} bytes",
            row_pitch, layout.row_size(), layout.pixel_size);

    const size_t rows = std::max<size_t>(layout.size_in(1), 1);
    const size_t slices = layout.extent[1] / rows * layout.extent[2];
    const size_t slice_size = saturating_multiply(row_pitch, rows);
    const size_t slice_pitch =
        host.slice_pitch != 0 && layout.has_slice_pitch() ? host.slice_pitch : slice_size;
    if (slice_pitch < slice_size || slice_pitch % row_pitch != 0 ||
        saturating_multiply(slice_pitch, slices) > PTRDIFF_MAX)
        fail(PI_ERROR_INVALID_IMAGE_DESCRIPTOR,
             "the slice pitch is {}, but must be at least {} and a multiple of the row pitch {}, "
             "within the address space",
             slice_pitch, slice_size, row_pitch);
    if (layout.type == PI_MEM_TYPE_IMAGE1D_ARRAY)
        return {host.pixels, slice_pitch, slice_pitch * slices};
    return {host.pixels, row_pitch, slice_pitch};
}

Copy copy_from_image(const Context &context, Image &image, Buffer &buffer, const Size3 &origin,
                     const Size3 &region, size_t offset) {
    if (image.parent() == &buffer)
        fail(PI_ERROR_INVALID_MEM_OBJECT, "the image was made of that buffer");
    const Size3 extent = image.layout().in_bytes(region);
    return {place_in(image, "image", context, origin, region),
            place_in(buffer, "buffer", context, {{offset}}, extent), extent};
}

} // namespace

void check_image_type(pi_mem_type type) {
    if (type == PI_MEM_TYPE_IMAGE_CUBEMAP)
        fail(PI_ERROR_UNSUPPORTED_FEATURE, "image_type {:#x} is that of a cube map",
             pi_uint32{type});
    if (parameter_type_of(type).dimensions == 0)
        fail(PI_ERROR_INVALID_IMAGE_DESCRIPTOR, "image_type {:#x} is not a type of image",
             pi_uint32{type});
}

ImageLayout checked_layout(const Context &context, const ImageShape &shape,
                           const pi_image_format &format) {
    ImageLayout layout{shape.type, format, pixel_size(format), shape.size};
    std::array names{"width", "height", "depth"};
    std::fill(layout.extent.begin() + layout.dimensions(), layout.extent.end(), 1);
    if (layout.is_array()) {
        layout.extent[layout.dimensions()] = shape.array_size;
        names[layout.dimensions()] = "array size";
    }
    const Size3 most = max_extent(context, layout.parameter_type());
    for (size_t d = 0; d < 3; ++d)
        if (layout.extent[d] == 0 || layout.extent[d] > most[d])
            fail(PI_ERROR_INVALID_IMAGE_SIZE, "the {} is {}, but must be from 1 to {}", names[d],
                 layout.extent[d], most[d]);
    return layout;
}

Ref<Image> create_image(Context &context, pi_mem_flags flags, const ImageLayout &layout,
                        const HostPixels &host) {
    check_allocation_size(context, layout.size(), PI_ERROR_INVALID_IMAGE_SIZE);
    const HostPixels pixels = checked_host_pixels(host, layout);
    return retry_after_retiring(context,
                                [&] { return context.create_image(flags, layout, pixels); });
}

Buffer &checked_image_storage(const Context &context, Mem *mem, const ImageLayout &layout) {
    if (!mem || mem->is_image() || &mem->context() != &context)
        fail(PI_ERROR_INVALID_IMAGE_DESCRIPTOR, "the descriptor names no buffer of this context");
    auto &buffer = static_cast<Buffer &>(*mem);
    if (layout.size() > buffer.size())
        fail(PI_ERROR_INVALID_IMAGE_DESCRIPTOR, "the image takes {} bytes, but the buffer has {}",
             layout.size(), buffer.size());
    if (buffer.origin() % layout.pixel_size != 0)
        fail(PI_ERROR_MISALIGNED_SUB_BUFFER_OFFSET,
             "the sub-buffer's origin {} is not a multiple of the pixel's {} bytes",
             buffer.origin(), layout.pixel_size);
    return buffer;
}

void require_images(const Context &context) {
    if (std::ranges::none_of(context.devices(), [](const Device *device) {
            return device->properties().has_images();
        }))
        fail(PI_ERROR_UNSUPPORTED_FEATURE, "no device of the context has images");
}

bool set_sampler_property(SamplerState &state, uint64_t key, uint64_t value) {
    const auto set = [&](uint32_t &field, const char *what, uint32_t least, uint32_t most) {
        if (value < least || value > most)
            fail(PI_ERROR_INVALID_VALUE, "{:#x} is not {}", value, what);
        field = static_cast<uint32_t>(value);
        return true;
    };
    switch (key) {
    case PI_SAMPLER_PROPERTIES_NORMALIZED_COORDS:
        return set(state.normalized, "true or false", PI_FALSE, PI_TRUE);
    case PI_SAMPLER_PROPERTIES_ADDRESSING_MODE:
        return set(state.addressing, "an addressing mode", PI_SAMPLER_ADDRESSING_MODE_NONE,
                   PI_SAMPLER_ADDRESSING_MODE_MIRRORED_REPEAT);
    case PI_SAMPLER_PROPERTIES_FILTER_MODE:
        return set(state.filter, "a filter mode", PI_SAMPLER_FILTER_MODE_NEAREST,
                   PI_SAMPLER_FILTER_MODE_LINEAR);
    default: return false;
    }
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
    return place_of(image, layout.in_bytes(origin));
}

Box checked_host_box(const Image &image, const Size3 &region, size_t row_pitch,
                     size_t slice_pitch) {
    const ImageLayout &layout = image.layout();
    if (layout.type != PI_MEM_TYPE_IMAGE1D_ARRAY || slice_pitch == 0)
        return {{}, row_pitch, layout.has_slice_pitch() ? slice_pitch : 0};
    const size_t row_size = layout.in_bytes(region)[0];
    if ((row_pitch != 0 && row_pitch < row_size) || slice_pitch < std::max(row_pitch, row_size))
        fail(PI_ERROR_INVALID_VALUE,
             "the row pitch {} and the slice pitch {} do not hold a layer's {} bytes", row_pitch,
             slice_pitch, row_size);
    return {{}, slice_pitch};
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

Operation checked_copy_to_buffer(const Context &context, Image &image, Buffer &buffer,
                                 const Size3 &origin, const Size3 &region, size_t offset) {
    return checked_copy(copy_from_image(context, image, buffer, origin, region, offset));
}

Operation checked_copy_to_image(const Context &context, Buffer &buffer, Image &image, size_t offset,
                                const Size3 &origin, const Size3 &region) {
    Copy copy = copy_from_image(context, image, buffer, origin, region, offset);
    std::swap(copy.source, copy.target);
    return checked_copy(std::move(copy));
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

Map checked_image_map(const Context &context, Image &image, pi_map_flags flags, const Size3 &origin,
                      const Size3 &region) {
    flags = checked_map_flags(flags);
    const Size3 corner = place_in(image, "image", context, origin, region).origin;
    const Size3 extent = image.layout().in_bytes(region);
    if (image.parent())
        return checked_map(context, *image.parent(), flags, corner[0], extent[0]);

    HostPixels host = image.host();
    if (host.pixels)
        host.pixels += corner[0] + corner[1] * host.row_pitch + corner[2] * host.slice_pitch;
    else
        host = {nullptr, extent[0], extent[0] * extent[1]};
    return {{image, std::make_shared<Mapping>(corner, extent, flags, host)}};
}

} // namespace pinion::core
