// Lists of byte strings as one string, so that no two lists look alike. Each field is its size, as
// 8 little-endian bytes, and then itself.
#pragma once

#include "formats/bytes.h"

#include <initializer_list>

namespace pinion {

inline void append_field(std::string &bytes, std::string_view field) {
    const uint64_t size = field.size();
    bytes.append(reinterpret_cast<const char *>(&size), sizeof size).append(field);
}

inline std::string fields(std::initializer_list<std::string_view> list) {
    std::string bytes;
    for (const std::string_view field : list)
        append_field(bytes, field);
    return bytes;
}

/// Removes and returns the first field. Throws PI_ERROR_INVALID_BINARY if it is truncated.
inline std::string_view take_field(std::string_view &bytes) {
    const std::string_view field = range_of(bytes, sizeof(uint64_t), read_at<uint64_t>(bytes, 0));
    bytes.remove_prefix(sizeof(uint64_t) + field.size());
    return field;
}

} // namespace pinion
