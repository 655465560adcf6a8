#include "formats/pixel_format.h"

#include "support/error.h"

namespace pinion {

std::vector<pi_image_format> supported_pixel_formats() {
    std::vector<pi_image_format> formats;
    for (const pi_image_channel_order order :
         {PI_IMAGE_CHANNEL_ORDER_R, PI_IMAGE_CHANNEL_ORDER_RG, PI_IMAGE_CHANNEL_ORDER_RGBA,
          PI_IMAGE_CHANNEL_ORDER_BGRA})
        for (const pi_image_channel_type type :
             {PI_IMAGE_CHANNEL_TYPE_SNORM_INT8, PI_IMAGE_CHANNEL_TYPE_SNORM_INT16,
              PI_IMAGE_CHANNEL_TYPE_UNORM_INT8, PI_IMAGE_CHANNEL_TYPE_UNORM_INT16,
              PI_IMAGE_CHANNEL_TYPE_SIGNED_INT8, PI_IMAGE_CHANNEL_TYPE_SIGNED_INT16,
              PI_IMAGE_CHANNEL_TYPE_SIGNED_INT32, PI_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8,
              PI_IMAGE_CHANNEL_TYPE_UNSIGNED_INT16, PI_IMAGE_CHANNEL_TYPE_UNSIGNED_INT32,
              PI_IMAGE_CHANNEL_TYPE_HALF_FLOAT, PI_IMAGE_CHANNEL_TYPE_FLOAT})
            if (order != PI_IMAGE_CHANNEL_ORDER_BGRA || channel_size(type) == 1)
                formats.push_back({order, type});
    return formats;
}

size_t channel_size(pi_image_channel_type type) {
    constexpr pi_uint32 unorm_int_101010_2 = 0x10E0; // OpenCL's, which PI lacks
    switch (pi_uint32{type}) {
    case PI_IMAGE_CHANNEL_TYPE_SNORM_INT8:
    case PI_IMAGE_CHANNEL_TYPE_UNORM_INT8:
    case PI_IMAGE_CHANNEL_TYPE_SIGNED_INT8:
    case PI_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8: return 1;
    case PI_IMAGE_CHANNEL_TYPE_SNORM_INT16:
    case PI_IMAGE_CHANNEL_TYPE_UNORM_INT16:
    case PI_IMAGE_CHANNEL_TYPE_SIGNED_INT16:
    case PI_IMAGE_CHANNEL_TYPE_UNSIGNED_INT16:
    case PI_IMAGE_CHANNEL_TYPE_HALF_FLOAT: return 2;
    case PI_IMAGE_CHANNEL_TYPE_SIGNED_INT32:
    case PI_IMAGE_CHANNEL_TYPE_UNSIGNED_INT32:
    case PI_IMAGE_CHANNEL_TYPE_FLOAT: return 4;
    case PI_IMAGE_CHANNEL_TYPE_UNORM_SHORT_565:
    case PI_IMAGE_CHANNEL_TYPE_UNORM_SHORT_555:
    case PI_IMAGE_CHANNEL_TYPE_UNORM_INT_101010:
    case unorm_int_101010_2:
        fail(PI_ERROR_IMAGE_FORMAT_NOT_SUPPORTED, "packed channel type {:#x} is not supported",
             pi_uint32{type});
    default:
        fail(PI_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR, "{:#x} is not a channel type",
             pi_uint32{type});
    }
}

size_t channel_count(pi_image_channel_order order) {
    switch (order) {
    case PI_IMAGE_CHANNEL_ORDER_R: return 1;
    case PI_IMAGE_CHANNEL_ORDER_RG: return 2;
    case PI_IMAGE_CHANNEL_ORDER_RGBA:
    case PI_IMAGE_CHANNEL_ORDER_BGRA: return 4;
    default:
        fail(order >= PI_IMAGE_CHANNEL_ORDER_R && order <= PI_IMAGE_CHANNEL_ORDER_ABGR
                 ? PI_ERROR_IMAGE_FORMAT_NOT_SUPPORTED
                 : PI_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR,
             "channel order {:#x} is none of R, RG, RGBA and BGRA", pi_uint32{order});
    }
}

size_t pixel_size(const pi_image_format &format) {
    const size_t size = channel_size(format.image_channel_data_type);
    if (format.image_channel_order == PI_IMAGE_CHANNEL_ORDER_BGRA && size != 1)
        fail(PI_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR, "BGRA has 8-bit channels, not {}-bit ones",
             8 * size);
    return size * channel_count(format.image_channel_order);
}

} // namespace pinion
