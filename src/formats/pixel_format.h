// The sizes of pixels. These throw for a format that is malformed or that no plugin supports.
#pragma once

#include <pinion/pi.h>

namespace pinion {

size_t channel_count(pi_image_channel_order order);
size_t channel_size(pi_image_channel_type type);
size_t pixel_size(const pi_image_format &format);

} // namespace pinion
