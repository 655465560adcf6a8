#include "core/checks/memory.h"

#include "core/memory/virtual_memory.h"
#include "support/arithmetic.h"

#include <algorithm>
#include <bit>

namespace pinion::core {
namespace {

constexpr size_t max_usm_alignment = 2 << 20;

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

pi_mem_flags checked_mem_flags(pi_mem_flags flags, const void *host) {
    // The bit between PI's two access flags is OpenCL's write-only.
    constexpr pi_mem_flags access = 2 * PI_MEM_ACCESS_READ_ONLY - 1;
    constexpr pi_mem_flags needs_host = PI_MEM_FLAGS_HOST_PTR_USE | PI_MEM_FLAGS_HOST_PTR_COPY;
    if (flags >= 2 * PI_MEM_FLAGS_HOST_PTR_COPY)
        fail(PI_ERROR_INVALID_VALUE, "flags {:#x} have unknown bits", flags);
    if (std::popcount(flags & access) > 1)
        fail(PI_ERROR_INVALID_VALUE, "flags {:#x} name more than one kind of access", flags);
    if ((flags & PI_MEM_FLAGS_HOST_PTR_USE) && (flags & ~access) != PI_MEM_FLAGS_HOST_PTR_USE)
        fail(PI_ERROR_INVALID_VALUE, "flags {:#x} join HOST_PTR_USE with ALLOC or COPY", flags);
    if ((flags & needs_host) && !host)
        fail(PI_ERROR_INVALID_HOST_PTR, "host is null, but flags {:#x} ask to use or copy it",
             flags);
    if (!(flags & needs_host) && host)
        fail(PI_ERROR_INVALID_HOST_PTR, "host is given, but flags {:#x} neither use nor copy it",
             flags);
    return flags & access ? flags : flags | PI_MEM_FLAGS_ACCESS_RW;
}

void check_allocation_size(const Context &context, size_t size, pi_result code) {
    uint64_t limit = 0;
    for (const Device *device : context.devices())
        limit = std::max(limit, device->properties().max_allocation);
    if (size == 0 || size > limit)
        fail(code, "the size is {} bytes, but must be from 1 to {}", size, limit);
}

void check_partition(const Buffer &parent, pi_mem_flags flags) {
    if (parent.is_sub_buffer())
        fail(PI_ERROR_INVALID_MEM_OBJECT, "buffer is itself a sub-buffer");
    if (flags > PI_MEM_ACCESS_READ_ONLY || std::popcount(flags) > 1)
        fail(PI_ERROR_INVALID_VALUE, "flags {:#x} must be 0 or one kind of access", flags);
}

Ref<Buffer> create_sub_buffer(Buffer &parent, pi_mem_flags flags, size_t origin, size_t size) {
    if (size == 0 || saturating_add(origin, size) > parent.size())
        fail(PI_ERROR_INVALID_BUFFER_SIZE,
             "{} bytes at origin {} are not a part of the buffer, which has {} bytes", size, origin,
             parent.size());
    return parent.partition(flags != 0 ? flags : parent.flags(), origin, size);
}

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

void require_usm(const Context &context, const Device *device, pi_usm_type type) {
    if (device)
        context.require_device(*device);
    const DeviceProperties &properties =
        (device ? device : context.devices().front())->properties();
    if ((type == PI_MEM_TYPE_HOST     ? properties.host_usm
         : type == PI_MEM_TYPE_DEVICE ? properties.device_usm
                                      : properties.shared_usm) == 0)
        fail(PI_ERROR_UNSUPPORTED_FEATURE, "device '{}' has no USM of this kind", properties.name);
}

void *allocate_usm(Context &context, Device *device, pi_usm_type type, size_t size,
                   pi_uint32 alignment) {
    if (std::popcount(alignment) > 1 || alignment > max_usm_alignment)
        fail(PI_ERROR_INVALID_VALUE, "alignment is {}, but must be 0 or a power of two up to {}",
             alignment, max_usm_alignment);
    check_allocation_size(context, size, PI_ERROR_INVALID_BUFFER_SIZE);

    const Ref<Allocation> allocation = retry_after_retiring(
        context, [&] { return context.allocate(type, device, size, alignment); });
    context.allocations().add(allocation);
    return allocation->address();
}

void free_usm(Context &context, void *pointer) {
    if (!pointer)
        return;
    const Ref<Allocation> allocation = context.allocations().find(pointer);
    if (!allocation || allocation->address() != pointer)
        fail(PI_ERROR_INVALID_VALUE, "{} is not the start of a live allocation of this context",
             pointer);
    if (dynamic_cast<Reservation *>(allocation.get()))
        fail(PI_ERROR_INVALID_VALUE, "{} is a reserved range, for pinionVirtualMemFree", pointer);
    context.free(*allocation);
}

} // namespace pinion::core
