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
/// An image buffer. `layout` has been checked. The image inherits what `flags` do not say. `mem` is
/// null if the client's descriptor names no live object.
Ref<Image> create_image_over(Context &context, Mem *mem, pi_mem_flags flags,
                             const ImageLayout &layout);

/// Throws PI_ERROR_UNSUPPORTED_FEATURE unless some device of the context has images.
void require_images(const Context &context);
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
/// `color` points at a Color, which need not be aligned.
Operation checked_image_fill(const Context &context, Image &image, const Size3 &origin,
                             const Size3 &region, const void *color);
/// The box is not reserved until `enqueue_map` gets the result.
Map checked_image_map(const Context &context, Image &image, pi_map_flags flags, const Size3 &origin,
                      const Size3 &region);

} // namespace pinion::core
