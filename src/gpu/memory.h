// Linear memory and images on a GPU.
#pragma once

#include "core/memory/image.h"
#include "gpu/primary_context.h"

#include <pinion/gpu_kernel.h>

#include <mutex>

namespace pinion::gpu {

using core::Ref;

/// What a block of memory must support. On AMD's devices the host's concurrent access and the full
/// set of atomics exclude each other: see CoarseGrain.
enum class Use : uint8_t { concurrent, atomic };

Ref<core::Allocation> make_allocation(core::Context &context, const PrimaryContext &on,
                                      pi_usm_type type, core::Device *device, size_t size,
                                      size_t alignment, Use use);
/// The whole of the client's allocation that `address` points into.
Ref<core::Allocation> import_allocation(core::Context &context, const PrimaryContext &on,
                                        std::byte *address, bool owned);

/// For these two, `on` is current.
Owned create_array(const PrimaryContext &on, const core::ImageLayout &layout);
Owned create_surface(const PrimaryContext &on, Handle array);

/// An array with a surface object, or else rows in linear memory.
class Image final : public core::Image {
public:
    Image(core::Buffer &buffer, pi_mem_flags flags, const core::ImageLayout &layout)
        : core::Image(buffer, flags, layout) {}

    // For these two, `host` is the client's memory if the image uses it.
    static Ref<Image> in_array(core::Context &context, pi_mem_flags flags,
                               const core::ImageLayout &layout, const core::HostPixels &host,
                               Owned array, Owned surface);
    /// `storage` has `pitched_size` bytes.
    static Ref<Image> in_linear_memory(core::Context &context, pi_mem_flags flags,
                                       const core::ImageLayout &layout,
                                       const core::HostPixels &host, Ref<core::Allocation> storage);
    static size_t pitched_size(const core::ImageLayout &layout);

    /// Null for an image in linear memory, which has no surface either.
    Handle array() const { return array_.get(); }
    pinion_gpu_image argument() const { return {descriptor(), surface_.native()}; }
    pi_native_handle native() override { return array() ? array_.native() : Mem::native(); }

    /// Enqueues a copy of the array into rows, and gives those as a kernel's argument. The rows are
    /// allocated on first use, and kept. The array's context is current.
    pinion_gpu_image copy_to_rows(gpu::Handle stream) const;
    /// Enqueues the copy back.
    void copy_from_rows(gpu::Handle stream) const;

private:
    Image(core::Context &context, pi_mem_flags flags, const core::ImageLayout &layout,
          size_t row_pitch, const core::HostPixels &host, Ref<core::Allocation> storage,
          Owned array, Owned surface);
    BoxSide rows_side() const;
    BoxSide array_side() const { return {MemoryKind::array, array(), {}, 0, 0}; }

    Ref<core::Allocation> storage_;
    Owned array_;
    Owned surface_;
    mutable std::mutex rows_mutex_;
    mutable std::optional<Owned> rows_;
};

} // namespace pinion::gpu
