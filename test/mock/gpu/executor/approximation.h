// Results that are about as wrong as a vendor allows, so that no code can count on better.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace mock {

/// Of a float near `value`.
inline double ulp_of(double value) {
    return std::isnormal(value) ? std::ldexp(1, std::max(std::ilogb(value), -126) - 23) : 0;
}

/// For a result that is then rounded to a float. Rounding included, it is off by at most `error`,
/// to a side that depends on its bits. Zeros, infinities and powers of two stay exact, and
/// the sign stays.
inline double within(double exact, double error) {
    int exponent = 0;
    if (!std::isfinite(exact) || exact == 0 || std::abs(std::frexp(exact, &exponent)) == 0.5)
        return exact;
    const auto hash = static_cast<int64_t>(std::bit_cast<uint64_t>(exact) * 0x9E3779B97F4A7C15);
    const double near =
        exact + std::max(error - ulp_of(exact) / 2, 0.) * static_cast<double>(hash) * 0x1p-63;
    // The next float beyond a power of two is twice as far, and beyond the last there is none.
    const bool is_near = std::abs(static_cast<float>(near) - exact) <= error;
    return is_near && std::signbit(near) == std::signbit(exact) ? near : exact;
}

inline double within_ulps(double exact, double ulps) {
    return within(exact, ulps * ulp_of(exact));
}

inline double within_share(double exact, double share) {
    return within(exact, std::abs(exact) * share);
}

} // namespace mock
