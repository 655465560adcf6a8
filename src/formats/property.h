// The values of DPC++'s properties.
#pragma once

#include "support/error.h"

namespace pinion {

/// The bytes of a number, a string without its terminator, or an array without its count of bits.
/// They last as long as the property. Throws PI_ERROR_INVALID_VALUE for one that is malformed.
inline std::string_view payload_of(const _pi_device_binary_property_struct &property) {
    if (property.Type == PI_PROPERTY_TYPE_UINT32)
        return {reinterpret_cast<const char *>(&property.ValSize), sizeof(uint32_t)};
    const bool is_array = property.Type == PI_PROPERTY_TYPE_BYTE_ARRAY;
    if (!is_array && property.Type != PI_PROPERTY_TYPE_STRING)
        return {};
    const size_t framing = is_array ? sizeof(uint64_t) : 1;
    if (!property.ValAddr || property.ValSize < framing || property.ValSize > INT32_MAX)
        fail(PI_ERROR_INVALID_VALUE, "property '{}' has {} bytes at {}, but needs {} to {}",
             property.Name, property.ValSize, property.ValAddr, framing, INT32_MAX);
    return {static_cast<const char *>(property.ValAddr) + (is_array ? framing : 0),
            property.ValSize - framing};
}

} // namespace pinion
