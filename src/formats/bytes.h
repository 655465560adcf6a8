// Reading a binary that may be cut short or damaged.
#pragma once

#include "support/error.h"

#include <cstring>

namespace pinion {

/// These throw PI_ERROR_INVALID_BINARY if the bytes are not all there.
inline std::string_view range_of(std::string_view bytes, uint64_t offset, uint64_t size) {
    if (offset > bytes.size() || size > bytes.size() - offset)
        fail(PI_ERROR_INVALID_BINARY,
             "the binary is cut short: it refers to {} bytes at offset {}, in a part that has {}",
             size, offset, bytes.size());
    return bytes.substr(offset, size);
}

template <class Record>
Record read_at(std::string_view bytes, uint64_t offset) {
    Record record;
    range_of(bytes, offset, sizeof record).copy(reinterpret_cast<char *>(&record), sizeof record);
    return record;
}

} // namespace pinion
