// Reading the lists of keys and values, ended by 0, that many of OpenCL's calls take.
#pragma once

#include "core/objects/context.h"

namespace pinion::front::cl {

/// Calls `accept` with each key and value, and returns a copy of the list, which is empty for null.
/// Throws `code` for a key that comes twice, or for which `accept` returns false.
template <class Word, class Accept>
core::PropertyList read_properties(const Word *list, pi_result code, Accept accept) {
    core::PropertyList copy;
    for (; list && list[0] != 0; list += 2) {
        const auto key = static_cast<uint64_t>(list[0]);
        for (size_t i = 0; i < copy.size(); i += 2)
            if (copy[i] == key)
                fail(code, "property {:#x} is given twice", key);
        if (!accept(key, list[1]))
            fail(code, "property {:#x} is not supported here", key);
        copy.insert(copy.end(), {key, static_cast<uint64_t>(list[1])});
    }
    if (list)
        copy.push_back(0);
    return copy;
}

/// For buffers and images, which have no property in any extension that the driver reports.
inline core::PropertyList read_no_properties(const uint64_t *list) {
    return read_properties(list, PI_ERROR_INVALID_PROPERTY,
                           [](uint64_t, uint64_t) { return false; });
}

} // namespace pinion::front::cl
