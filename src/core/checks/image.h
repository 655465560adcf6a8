// The checks of images and samplers: of their creation, and of the commands on images.
#pragma once

#include "core/checks/transfer.h"
#include "core/memory/image.h"
#include "core/memory/sampler.h"

namespace pinion::core {

void check_image_type(pi_mem_type type);
/// `type` has been checked. The sizes in `extent` beyond its dimensions are ignored.
ImageLayout checked_layout(const Context &context, pi_mem_type type, const pi_image_format &format,
                           const Size3 &extent);
/// `flags` and `layout` have been checked. A pitch of 0 in `host` means tightly packed.
Ref<Image> create_image(Context &context, pi_mem_flags flags, const ImageLayout &layout,
                        const HostPixels &host);

/// Throws PI_ERROR_UNSUPPORTED_FEATURE unless some device of the context has images.
void require_images(const Context &context);
Ref<Sampler> create_sampler(Context &context, const SamplerState &state);

/// A box that lies within an image of `context`. `origin` and `region` count pixels.
Place place_in(Image &image, const char *name, const Context &context, const Size3 &origin,
               const Size3 &region);

Operation checked_image_copy(const Context &context, Image &source, Image &target,
                             const Size3 &source_origin, const Size3 &target_origin,
                             const Size3 &region);
/// `color` points at a Color, which need not be aligned.
Operation checked_image_fill(const Context &context, Image &image, const Size3 &origin,
                             const Size3 &region, const void *color);

} // namespace pinion::core
