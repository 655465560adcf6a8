// Results that are about as wrong as a vendor allows, so that no code can count on better.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace mock {

/// For a result that is then rounded to a float. Rounding included, it is off by at most `error`,
/// to a side that depends on its bits. Zeros, infinities and powers of two stay exact.
inline double within(double exact, double error) {
    int exponent = 0;
    if (!std::isfinite(exact) || exact == 0 || std::abs(std::frexp(exact, &exponent)) == 0.5)
        return exact;
    const double ulp = std::ldexp(1, std::max(exponent, -125) - 24);
    const auto hash = static_cast<int64_t>(std::bit_cast<uint64_t>(exact) * 0x9E3779B97F4A7C15);
    const double near = exact + std::max(error - ulp / 2, 0.) * static_cast<double>(hash) * 0x1p-63;
    // The next float beyond a power of two is twice as far, and beyond the last there is none.
    return std::abs(static_cast<float>(near) - exact) <= error ? near : exact;
}

inline double within_ulps(double exact, double ulps) {
    return std::isnormal(exact)
               ? within(exact, std::ldexp(ulps, std::max(std::ilogb(exact), -126) - 23))
               : exact;
}

inline double within_share(double exact, double share) {
    return within(exact, std::abs(exact) * share);
}

} // namespace mock
