// Sizes that come from callers, and so may overflow.
#pragma once

#include <cstddef>
#include <cstdint>

namespace pinion {

/// These stop at SIZE_MAX, which is past every limit, so one check after a formula is enough.
constexpr size_t saturating_add(size_t a, size_t b) {
    size_t sum = 0;
    return __builtin_add_overflow(a, b, &sum) ? SIZE_MAX : sum;
}

constexpr size_t saturating_multiply(size_t a, size_t b) {
    size_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

constexpr size_t divide_up(size_t value, size_t divisor) {
    return value / divisor + (value % divisor != 0 ? 1 : 0);
}

constexpr size_t round_up(size_t value, size_t multiple) {
    return saturating_multiply(divide_up(value, multiple), multiple);
}

} // namespace pinion
