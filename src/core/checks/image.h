// The checks of images and samplers: of their creation, and of the commands on images.
#pragma once

#include "core/checks/transfer.h"
#include "core/memory/image.h"
#include "core/memory/sampler.h"

namespace pinion::core {

/// The sizes of an image, as a client gives them. Those that its type lacks are ignored.
struct ImageShape {
    pi_mem_type type;
    Size3 size; // the width, the height and the depth
    size_t array_size = 0;
};

void check_image_type(pi_mem_type type);
/// The shape's type has been checked.
ImageLayout checked_layout(const Context &context, const ImageShape &shape,
                           const pi_image_format &format);
/// `flags` and `layout` have been checked, and the type is not that of an image buffer. `host` has
/// the client's pitches, where 0 means tightly packed.
Ref<Image> create_image(Context &context, pi_mem_flags flags, const ImageLayout &layout,
                        const HostPixels &host);
/// Returns `mem` if an image buffer of that layout can lie in it. `mem` is null if the client's
/// descriptor names no live object.
Buffer &checked_image_storage(const Context &context, Mem *mem, const ImageLayout &layout);

/// Throws PI_ERROR_UNSUPPORTED_FEATURE unless some device of the context has images.
void require_images(const Context &context);
inline constexpr SamplerState default_sampler_state{
    {PI_TRUE, PI_SAMPLER_ADDRESSING_MODE_CLAMP, PI_SAMPLER_FILTER_MODE_NEAREST}};
/// Returns false if `key` is no property of samplers, and throws for a bad value.
bool set_sampler_property(SamplerState &state, uint64_t key, uint64_t value);
Ref<Sampler> create_sampler(Context &context, const SamplerState &state);

/// A box that lies within an image of `context`. `origin` and `region` count pixels.
Place place_in(Image &image, const char *name, const Context &context, const Size3 &origin,
               const Size3 &region);

/// The host's side of a read or a write of `region`, given the client's pitches.
Box checked_host_box(const Image &image, const Size3 &region, size_t row_pitch, size_t slice_pitch);

/// The two images may be of different types.
Operation checked_image_copy(const Context &context, Image &source, Image &target,
                             const Size3 &source_origin, const Size3 &target_origin,
                             const Size3 &region);
// In these two, the buffer has the pixels tightly packed, from `offset` on.
Operation checked_copy_to_buffer(const Context &context, Image &image, Buffer &buffer,
                                 const Size3 &origin, const Size3 &region, size_t offset);
Operation checked_copy_to_image(const Context &context, Buffer &buffer, Image &image, size_t offset,
                                const Size3 &origin, const Size3 &region);
/// `color` points at a Color, which need not be aligned.
Operation checked_image_fill(const Context &context, Image &image, const Size3 &origin,
                             const Size3 &region, const void *color);
/// The box is not reserved until `enqueue_map` gets the result.
Map checked_image_map(const Context &context, Image &image, pi_map_flags flags, const Size3 &origin,
                      const Size3 &region);

} // namespace pinion::core
