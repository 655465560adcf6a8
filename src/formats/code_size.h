// The most source, SPIR-V or binary that is taken in one piece.
#pragma once

#include "support/error.h"

namespace pinion {

inline constexpr size_t max_code_size = size_t{1} << 30;

inline void check_code_size(size_t size) {
    if (size > max_code_size)
        fail(PI_ERROR_INVALID_VALUE, "{} bytes of code are over the limit of {}", size,
             max_code_size);
}

} // namespace pinion
