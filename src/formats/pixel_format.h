// The formats of pixels, and their sizes.
#pragma once

#include <pinion/pi.h>

#include <vector>

namespace pinion {

/// Every format that the functions below take. Kernels from pinion-cc read and write them all, in
/// every type of image.
std::vector<pi_image_format> supported_pixel_formats();

// These throw for a format that is malformed or that no plugin supports.
size_t channel_count(pi_image_channel_order order);
size_t channel_size(pi_image_channel_type type);
size_t pixel_size(const pi_image_format &format);

} // namespace pinion
