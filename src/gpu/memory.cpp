#include "gpu/memory.h"

#include <algorithm>

namespace pinion::gpu {
namespace {

// Of every allocation that a driver makes, and of the rows of an image.
constexpr size_t driver_alignment = 256;

class Allocation final : public core::Allocation {
public:
    Allocation(core::Context &context, pi_usm_type type, core::Device *device, void *address,
               size_t size, Owned block)
        : core::Allocation(context, type, device, address, size), block_(std::move(block)) {}

private:
    Owned block_;
};

const Destroy &free_for(pi_usm_type type) {
    return type == PI_MEM_TYPE_HOST ? driver.free_pinned : driver.free;
}

Handle allocate_block(pi_usm_type type, size_t size, unsigned pinned_flags) {
    try {
        return type == PI_MEM_TYPE_DEVICE ? driver.allocate.get<Handle>(size)
               : type == PI_MEM_TYPE_HOST
                   ? driver.allocate_pinned.get<Handle>(size,
                                                        host_portable_and_mapped | pinned_flags)
                   : driver.allocate_managed.get<Handle>(size, managed_for_all_streams);
    } catch (const Error &error) {
        size_t free = 0;
        size_t total = 0;
        if (type == PI_MEM_TYPE_HOST || driver.memory_info.raw(&free, &total) != success)
            fail(error.code(), "cannot allocate {} bytes: {}", size, error.what());
        fail(error.code(), "cannot allocate {} bytes, with {} of the device's {} free: {}", size,
             free, total, error.what());
    }
}

// Normalised channels are stored as plain integers, and converted by the kernel.
ArrayFormat format_of(pi_image_channel_type type) {
    switch (type) {
    case PI_IMAGE_CHANNEL_TYPE_UNORM_INT8:
    case PI_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8: return unsigned_8;
    case PI_IMAGE_CHANNEL_TYPE_UNORM_INT16:
    case PI_IMAGE_CHANNEL_TYPE_UNSIGNED_INT16: return unsigned_16;
    case PI_IMAGE_CHANNEL_TYPE_UNSIGNED_INT32: return unsigned_32;
    case PI_IMAGE_CHANNEL_TYPE_SNORM_INT8:
    case PI_IMAGE_CHANNEL_TYPE_SIGNED_INT8: return signed_8;
    case PI_IMAGE_CHANNEL_TYPE_SNORM_INT16:
    case PI_IMAGE_CHANNEL_TYPE_SIGNED_INT16: return signed_16;
    case PI_IMAGE_CHANNEL_TYPE_SIGNED_INT32: return signed_32;
    case PI_IMAGE_CHANNEL_TYPE_HALF_FLOAT: return float_16;
    default: return float_32;
    }
}

size_t row_pitch_of(const core::ImageLayout &layout) {
    return round_up(layout.row_size(), driver_alignment);
}

} // namespace

Ref<core::Allocation> make_allocation(core::Context &context, const PrimaryContext &on,
                                      pi_usm_type type, core::Device *device, size_t size,
                                      size_t alignment, Use use) {
    const ScopedContext scope(on);
    const size_t slack = alignment > driver_alignment ? alignment - 1 : 0;
    const auto &coarse = vendor::traits.coarse_grain;
    const CoarseGrain *grain = coarse && use == Use::atomic ? &*coarse : nullptr;
    Owned block(on, allocate_block(type, size + slack, grain ? grain->pinned_flag : 0),
                free_for(type));
    if (grain && type == PI_MEM_TYPE_SHARED)
        driver.advise(block.get(), size + slack, grain->managed_advice, on.ordinal());
    auto *address = reinterpret_cast<void *>(round_up(block.native(), slack + 1));
    return core::make<Allocation>(context, type, device, address, size, std::move(block));
}

Ref<core::Allocation> import_allocation(core::Context &context, const PrimaryContext &on,
                                        std::byte *address, bool owned) {
    const ScopedContext scope(on);
    const MemoryKind kind = vendor::locate(address).kind;
    if (kind == MemoryKind::pageable)
        fail(PI_ERROR_INVALID_MEM_OBJECT, "{} is in no memory that the driver knows",
             static_cast<void *>(address));
    const pi_usm_type type = kind == MemoryKind::pinned    ? PI_MEM_TYPE_HOST
                             : kind == MemoryKind::managed ? PI_MEM_TYPE_SHARED
                                                           : PI_MEM_TYPE_DEVICE;
    size_t size = 0;
    auto *base = driver.address_range.get<Handle>(&size, address);
    if (!base)
        fail(PI_ERROR_INVALID_MEM_OBJECT, "{} is in memory that the driver did not allocate",
             static_cast<void *>(address));
    return core::make<Allocation>(
        context, type, nullptr, base, size,
        Owned::import(on, reinterpret_cast<pi_native_handle>(base), free_for(type), owned));
}

Owned create_array(const PrimaryContext &on, const core::ImageLayout &layout) {
    ArrayShape shape{{},
                     format_of(layout.format.image_channel_data_type),
                     static_cast<unsigned>(channel_count(layout.format.image_channel_order)),
                     vendor::traits.array_flags};
    std::copy_n(layout.extent.begin(), layout.dimensions(), shape.extent);
    return {on, driver.create_array.get<Handle>(&shape), driver.destroy_array};
}

Owned create_surface(const PrimaryContext &on, Handle array) {
    return {on, vendor::create_surface(array), driver.destroy_surface};
}

Image::Image(core::Context &context, pi_mem_flags flags, const core::ImageLayout &layout,
             size_t row_pitch, const core::HostPixels &host, Ref<core::Allocation> storage,
             Owned array, Owned surface)
    : core::Image(context, flags, layout, storage ? storage->address() : nullptr, row_pitch,
                  row_pitch * layout.extent[1], host),
      storage_(std::move(storage)), array_(std::move(array)), surface_(std::move(surface)) {}

Ref<Image> Image::in_array(core::Context &context, pi_mem_flags flags,
                           const core::ImageLayout &layout, const core::HostPixels &host,
                           Owned array, Owned surface) {
    return Ref<Image>::adopt(new Image(context, flags, layout, layout.row_size(), host, {},
                                       std::move(array), std::move(surface)));
}

// Pinned memory is mapped where it is.
Ref<Image> Image::in_linear_memory(core::Context &context, pi_mem_flags flags,
                                   const core::ImageLayout &layout, const core::HostPixels &host,
                                   Ref<core::Allocation> storage) {
    const size_t row_pitch = row_pitch_of(layout);
    const core::HostPixels mapped_at =
        !host.pixels && storage->type() == PI_MEM_TYPE_HOST
            ? core::HostPixels{storage->address(), row_pitch, row_pitch * layout.extent[1]}
            : host;
    return Ref<Image>::adopt(
        new Image(context, flags, layout, row_pitch, mapped_at, std::move(storage), {}, {}));
}

size_t Image::pitched_size(const core::ImageLayout &layout) {
    return row_pitch_of(layout) * layout.extent[1] * layout.extent[2];
}

BoxSide Image::rows_side() const {
    const std::lock_guard lock(rows_mutex_);
    if (!rows_)
        rows_.emplace(array_.context(), allocate_block(PI_MEM_TYPE_DEVICE, layout().size(), 0),
                      driver.free);
    return {MemoryKind::device, rows_->get(), {}, layout().row_size(), layout().extent[1]};
}

pinion_gpu_image Image::copy_to_rows(gpu::Handle stream) const {
    const BoxSide rows = rows_side();
    vendor::copy_box(rows, array_side(), layout().extent_in_bytes(), stream);
    pinion_image image = descriptor();
    image.pixels = rows.start;
    return {image, 0};
}

void Image::copy_from_rows(gpu::Handle stream) const {
    vendor::copy_box(array_side(), rows_side(), layout().extent_in_bytes(), stream);
}

} // namespace pinion::gpu
