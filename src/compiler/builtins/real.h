// Functions that are written once for floats and doubles. common.h includes this file for each,
// having defined `real`, `bits` as the integer of its size, and LIMIT to name its constants.
#include "elementary.h"

#define BIAS (LIMIT(MAX_EXP) - 1)
#define FRACTION_BITS (LIMIT(MANT_DIG) - 1)

HELPER BUILTIN real times_normal_power(real x, int n) {
    return x * __builtin_astype((bits)(n + BIAS) << FRACTION_BITS, real);
}

// The greatest step comes last, so that an earlier one is exact unless the result is zero.
BUILTIN real ldexp(real a, int n) {
    const int last = clamp(n, 1 - BIAS, BIAS), second = clamp(n - last, 1 - BIAS, BIAS);
    const int first = clamp(n - last - second, 1 - BIAS, BIAS);
    return times_normal_power(times_normal_power(times_normal_power(a, first), second), last);
}

// Of a finite number that is not zero, what frexp gives.
HELPER BUILTIN real split(real x, int *exponent) {
    const int lift = fabs(x) < LIMIT(MIN) ? LIMIT(MANT_DIG) : 0;
    const bits normal = __builtin_astype(times_normal_power(x, lift), bits);
    const int above_half = (int)(normal << 1 >> FRACTION_BITS + 1) - (BIAS - 1);
    *exponent = above_half - lift;
    return __builtin_astype(normal - ((bits)above_half << FRACTION_BITS), real);
}

// Long division, with nearly a mantissa for a digit. Gives the rest of the sizes, which is exact,
// and the low bits of their quotient.
HELPER BUILTIN real divide_sizes(real a, real b, uint *quotient) {
    const real x = fabs(a), y = fabs(b);
    *quotient = 0;
    if (!(x < INFINITY & y > 0))
        return NAN;
    if (x < y)
        return x;
    int x_exponent, y_exponent;
    real rest = split(x, &x_exponent);
    const real divisor = split(y, &y_exponent), inverse = 1 / divisor;
    const real rounder = (real)1.5 / LIMIT(EPSILON); // leaves a whole number in the low bits
    int left = x_exponent - y_exponent;
    bits digits = 0;
    do {
        const int step = min(left, LIMIT(MANT_DIG) - 6);
        rest = times_normal_power(rest, step);
        const real digit = fma(rest, inverse, rounder);
        rest = fma(rounder - digit, divisor, rest);
        digits = (digits << step) + __builtin_astype(digit, bits);
        left -= step;
    } while (left > 0);
    *quotient = digits - (rest < 0);
    return ldexp(rest < 0 ? rest + divisor : rest, y_exponent);
}

BUILTIN real fmod(real a, real b) {
    uint quotient;
    return copysign(divide_sizes(a, b, &quotient), a);
}

HELPER BUILTIN real nearest_remainder(real a, real b, int *seven_bits) {
    uint quotient;
    const real rest = divide_sizes(a, b, &quotient), lack = fabs(b) - rest;
    const bool rounds_up = rest > lack | rest == lack & quotient % 2 == 1;
    const int size = (quotient + rounds_up) % 128;
    *seven_bits = a < 0 == b < 0 ? size : -size;
    return (rounds_up ? -lack : rest) * copysign((real)1, a);
}

BUILTIN real remainder(real a, real b) {
    int quotient;
    return nearest_remainder(a, b, &quotient);
}

BUILTIN real remquo(real a, real b, global int *quotient) {
    int own;
    const real rest = nearest_remainder(a, b, &own);
    *quotient = own;
    return rest;
}

// The sine of pi |a| and some more quarter turns. A zero is positive.
HELPER BUILTIN real sine_of_half_turns(real a, int more) {
    const real x = fabs(a) - 2 * rint(fabs(a) / 2), n = rint(2 * x), rest = x - n / 2;
    const real angle = rest * (real)M_PI;
    const int turns = (int)clamp(n, (real)-2, (real)2) + more;
    const real sine = sin_near_zero(angle), cosine = cos_near_zero(angle);
    const real size = turns & 1 ? cosine : sine;
    return turns & 2 ? 0 - size : size;
}

BUILTIN real sinpi(real a) {
    return sine_of_half_turns(a, 0) * copysign((real)1, a);
}

BUILTIN real cospi(real a) {
    return sine_of_half_turns(a, 1);
}

BUILTIN real tanpi(real a) {
    return sinpi(a) / cospi(a);
}

// Steps from gamma(1 + f) to a, by a product whose rounding errors are kept in a second number.
BUILTIN real tgamma(real a) {
    const real n = rint(a), f = a - n, reach = sizeof(real) == 4 ? 45 : 186;
    if (!(fabs(a) < reach) | a <= 0 & f == 0) {
        const real zero = rint(floor(a) / 2) == floor(a) / 2 ? 0.0f : -0.0f;
        return a > 0 ? INFINITY : a == 0 ? 1 / a : fabs(f) > 0 ? zero : NAN;
    }
    const real scale = fabs(n) < 8         ? 1
                       : sizeof(real) == 4 ? 0x1p-70f
                                           : 0x1p-126f; // against overflow
    real product = scale, error = 0;
    for (real k = fmin(n, (real)1); k < fmax(n, (real)1); ++k) {
        const real next = product * (f + k);
        error = fma(error, f + k, fma(product, f + k, -next));
        product = next;
    }
    const real inverse = inverse_gamma_near_one(f), whole = product + error;
    return n > 0 ? whole / inverse / scale : scale / inverse / whole;
}

BUILTIN real lgamma(real);

BUILTIN real lgamma_r(real a, global int *sign) {
    const real below = floor(a);
    *sign = a > 0 ? 1 : a == below ? 0 : rint(below / 2) == below / 2 ? 1 : -1;
    return lgamma(a);
}

#undef real
#undef bits
#undef LIMIT
