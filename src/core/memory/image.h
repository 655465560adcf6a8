// Images and their pixel formats.
#pragma once

#include "core/memory/memory.h"
#include "formats/image_type.h"
#include "formats/pixel_format.h"

#include <pinion/kernel.h>

namespace pinion::core {

/// A fill colour: red, green, blue and alpha, as floats or as 32-bit integers.
using Color = std::array<uint32_t, 4>;

/// Writes `color` as one pixel, rounding and saturating as a kernel's write would.
void encode_pixel(const pi_image_format &format, const Color &color, std::byte *pixel);

/// Pixels in host memory. The pitches are never 0, even when `pixels` is null.
struct HostPixels {
    std::byte *pixels;
    size_t row_pitch;
    size_t slice_pitch;
};

struct ImageLayout {
    pi_mem_type type;
    pi_image_format format;
    size_t pixel_size;
    Size3 extent; // in pixels; 1 in a dimension that the image lacks

    unsigned dimensions() const {
        return type == PI_MEM_TYPE_IMAGE1D ? 1 : type == PI_MEM_TYPE_IMAGE2D ? 2 : 3;
    }
    /// The type of the kernel parameters that accept such an image.
    ImageType parameter_type() const { return {static_cast<uint8_t>(dimensions())}; }
    size_t row_size() const { return extent[0] * pixel_size; }
    size_t slice_size() const { return row_size() * extent[1]; }
    size_t size() const { return slice_size() * extent[2]; }
    /// Converts an origin or a region from pixels to bytes, rows and slices.
    Size3 in_bytes(const Size3 &pixels) const {
        return {pixels[0] * pixel_size, pixels[1], pixels[2]};
    }
    Size3 extent_in_bytes() const { return in_bytes(extent); }
    HostPixels packed_at(std::byte *pixels) const { return {pixels, row_size(), slice_size()}; }
};

class Image : public Mem {
public:
    const ImageLayout &layout() const { return layout_; }
    size_t row_pitch() const { return row_pitch_; }
    size_t slice_pitch() const { return slice_pitch_; }

    /// The struct that a kernel from pinion-cc receives for this image.
    pinion_image descriptor() const;

protected:
    /// An image that has no address reports the pitches of tight packing.
    Image(Context &context, pi_mem_flags flags, const ImageLayout &layout, std::byte *address,
          size_t row_pitch, size_t slice_pitch)
        : Mem(context, true, flags, slice_pitch * layout.extent[2], address), layout_(layout),
          row_pitch_(row_pitch), slice_pitch_(slice_pitch) {}

private:
    ImageLayout layout_;
    size_t row_pitch_;
    size_t slice_pitch_;
};

} // namespace pinion::core
