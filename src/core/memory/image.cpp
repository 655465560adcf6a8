#include "core/memory/image.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace pinion::core {
namespace {

template <class Channel, class Value>
uint32_t saturated(Value value) {
    using Limits = std::numeric_limits<Channel>;
    return static_cast<uint32_t>(std::clamp<Value>(value, Limits::min(), Limits::max()));
}

template <class Channel>
uint32_t normalized(float value) {
    const float scaled = std::clamp(value, -1.F, 1.F) * std::numeric_limits<Channel>::max();
    // remainder() rounds ties to even, whatever rounding mode the caller has set.
    return std::isnan(value)
               ? 0
               : saturated<Channel>(static_cast<int32_t>(scaled - std::remainder(scaled, 1.F)));
}

// The channel is the low bytes of the result.
uint32_t encode_channel(pi_image_channel_type type, uint32_t bits) {
    const auto real = std::bit_cast<float>(bits);
    const auto integer = std::bit_cast<int32_t>(bits);
    switch (type) {
    case PI_IMAGE_CHANNEL_TYPE_SNORM_INT8: return normalized<int8_t>(real);
    case PI_IMAGE_CHANNEL_TYPE_UNORM_INT8: return normalized<uint8_t>(real);
    case PI_IMAGE_CHANNEL_TYPE_SNORM_INT16: return normalized<int16_t>(real);
    case PI_IMAGE_CHANNEL_TYPE_UNORM_INT16: return normalized<uint16_t>(real);
    case PI_IMAGE_CHANNEL_TYPE_SIGNED_INT8: return saturated<int8_t>(integer);
    case PI_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8: return saturated<uint8_t>(bits);
    case PI_IMAGE_CHANNEL_TYPE_SIGNED_INT16: return saturated<int16_t>(integer);
    case PI_IMAGE_CHANNEL_TYPE_UNSIGNED_INT16: return saturated<uint16_t>(bits);
    case PI_IMAGE_CHANNEL_TYPE_HALF_FLOAT:
        return std::bit_cast<uint16_t>(static_cast<_Float16>(real));
    default: return bits;
    }
}

} // namespace

void encode_pixel(const pi_image_format &format, const Color &color, std::byte *pixel) {
    Color ordered = color;
    if (format.image_channel_order == PI_IMAGE_CHANNEL_ORDER_BGRA)
        std::swap(ordered[0], ordered[2]);
    const size_t size = channel_size(format.image_channel_data_type);
    for (size_t i = 0; i < channel_count(format.image_channel_order); ++i) {
        const uint32_t channel = encode_channel(format.image_channel_data_type, ordered[i]);
        std::memcpy(pixel + i * size, &channel, size);
    }
}

void Image::describe(pi_uint32 query, const Reply &reply) const {
    constexpr pi_uint32 array_size = 0x1117; // OpenCL's, which PI does not name
    switch (query) {
    case PI_IMAGE_INFO_FORMAT: return reply.set<pi_image_format>(layout_.format);
    case PI_IMAGE_INFO_ELEMENT_SIZE: return reply.set<size_t>(layout_.pixel_size);
    case PI_IMAGE_INFO_ROW_PITCH: return reply.set<size_t>(row_pitch_);
    case PI_IMAGE_INFO_SLICE_PITCH:
        return reply.set<size_t>(layout_.client_slice_pitch(row_pitch_, slice_pitch_));
    case PI_IMAGE_INFO_WIDTH: return reply.set<size_t>(layout_.size_in(0));
    case PI_IMAGE_INFO_HEIGHT: return reply.set<size_t>(layout_.size_in(1));
    case PI_IMAGE_INFO_DEPTH: return reply.set<size_t>(layout_.size_in(2));
    case array_size: return reply.set<size_t>(layout_.array_size());
    default: unknown_query(query);
    }
}

pinion_image Image::descriptor() const {
    const auto narrow = [](size_t value) { return static_cast<uint32_t>(value); };
    return {address(),
            row_pitch_,
            slice_pitch_,
            {narrow(layout_.extent[0]), narrow(layout_.extent[1]), narrow(layout_.extent[2])},
            narrow(layout_.pixel_size),
            layout_.format.image_channel_order,
            layout_.format.image_channel_data_type};
}

} // namespace pinion::core
