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

/// The type of the kernel parameters that accept such an image. It has 0 dimensions if `type` is
/// not that of an image, or is that of a cube map.
constexpr ImageType parameter_type_of(pi_mem_type type) {
    switch (type) {
    case PI_MEM_TYPE_IMAGE1D: return {1};
    case PI_MEM_TYPE_IMAGE1D_ARRAY: return {1, ImageType::array};
    case PI_MEM_TYPE_IMAGE1D_BUFFER: return {1, ImageType::buffer};
    case PI_MEM_TYPE_IMAGE2D: return {2};
    case PI_MEM_TYPE_IMAGE2D_ARRAY: return {2, ImageType::array};
    case PI_MEM_TYPE_IMAGE3D: return {3};
    default: return {};
    }
}

/// An array's layers lie along the first dimension that a layer lacks, as in a client's origins and
/// regions. So the layers of a 1D array are rows, and those of a 2D array are slices.
struct ImageLayout {
    pi_mem_type type;
    pi_image_format format;
    size_t pixel_size;
    Size3 extent; // in pixels; 1 in a dimension that the image lacks

    ImageType parameter_type() const { return parameter_type_of(type); }
    /// Of one layer.
    unsigned dimensions() const { return parameter_type().dimensions; }
    bool is_array() const { return parameter_type().flags & ImageType::array; }
    /// The width, height or depth as a client counts it: 0 in a dimension that a layer lacks.
    size_t size_in(unsigned dimension) const {
        return dimension < dimensions() ? extent[dimension] : 0;
    }
    /// 0 unless this is an array.
    size_t array_size() const { return is_array() ? extent[dimensions()] : 0; }

    /// Whether a client's slice pitch means anything. It steps between the layers of any array.
    bool has_slice_pitch() const { return is_array() || dimensions() == 3; }
    /// The slice pitch that a client is told for pixels with these pitches.
    size_t client_slice_pitch(size_t row_pitch, size_t slice_pitch) const {
        return !has_slice_pitch() ? 0 : dimensions() == 1 ? row_pitch : slice_pitch;
    }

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
    /// An image over the first bytes of `buffer`, which it keeps alive.
    Image(Buffer &buffer, pi_mem_flags flags, const ImageLayout &layout)
        : Image(buffer.context(), flags, layout, buffer.address(), layout.row_size(),
                layout.slice_size(), layout.packed_at(buffer.host())) {
        buffer_ = buffer;
    }

    const ImageLayout &layout() const { return layout_; }
    size_t row_pitch() const { return row_pitch_; }
    size_t slice_pitch() const { return slice_pitch_; }
    /// Where mappings of the image must appear. The pixels are null if any address will do.
    const HostPixels &host() const { return host_; }
    /// Transfers and mappings of an image that has a parent go to that buffer.
    Buffer *parent() const final { return buffer_.get(); }
    Mappings &mappings() { return buffer_ ? buffer_->mappings() : mappings_; }

    /// Answers one of OpenCL's queries about the format, the shape or the pitches.
    void describe(pi_uint32 query, const Reply &reply) const;
    /// The struct that a kernel from pinion-cc receives for this image.
    pinion_image descriptor() const;

protected:
    /// An image that has no address reports the pitches of tight packing.
    Image(Context &context, pi_mem_flags flags, const ImageLayout &layout, std::byte *address,
          size_t row_pitch, size_t slice_pitch, const HostPixels &host)
        : Mem(context, true, flags, slice_pitch * layout.extent[2], address), layout_(layout),
          row_pitch_(row_pitch), slice_pitch_(slice_pitch), host_(host) {}

private:
    ImageLayout layout_;
    size_t row_pitch_;
    size_t slice_pitch_;
    HostPixels host_;
    Ref<Buffer> buffer_;
    Mappings mappings_;
};

} // namespace pinion::core
