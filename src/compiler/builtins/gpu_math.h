// The elementary functions of a GPU, which has fused operations and may be slow at doubles. Its
// file first declares the hardware_ functions, which err by up to 2 ulps and flush denormals.
#include "elementary.h"

// Added to a small number, this rounds it to a whole one and leaves that in the low bits.
#define ROUNDER 0x1.8p23f
// What M_LOG2E_F lacks.
#define LOG2E_LOW 0x1.4ae0cp-26f

// 2^(x * (high + low) + extra). The scale stays normal, and what lies beyond is left in the
// fraction, so that a denormal, an infinity or a NaN comes about unaided.
HELPER float exp2_of_product(float x, float high, float low, float extra) {
    const float biased = clamp(x * high, -126.0f, 127.0f) + (ROUNDER + 127);
    const float fraction = fma(x, low, fma(x, high, (ROUNDER + 127) - biased)) + extra;
    return hardware_exp2(fraction) * as_float(as_uint(biased) << 23);
}

BUILTIN float exp(float a) {
    return exp2_of_product(a, M_LOG2E_F, LOG2E_LOW, -0.0f);
}

BUILTIN float exp10(float a) {
    return exp2_of_product(a, 0x1.a934fp1f, 0x1.2f346ep-24f, -0.0f);
}

BUILTIN float exp2(float a) {
    const bool is_denormal = a < -126;
    const float root = hardware_exp2(is_denormal ? a / 2 : a);
    return is_denormal ? root * root : root;
}

// The logarithm is n + 2 atanh(s) / ln 2, and is carried in two floats, as s is.
HELPER float power_of_size(float size, float high, float low) {
    const float2 parts = split_near_one(size);
    const float f = parts.x, n = parts.y, inverse = hardware_recip(f + 2);
    const float s = f * inverse, s_low = fma(-s, f, fma(-2.0f, s, f)) * inverse, z = s * s;
    const float series = z * POLYNOMIAL(z, 0.961796701f, 0.577079773f, 0.411901206f, 0.336589038f);
    const float slope = 2 * M_LOG2E_F, slope_low = 2 * LOG2E_LOW;
    const float head = fma(s, slope, n);
    const float small =
        fma(s_low, fma(3.0f, series, slope), fma(s, slope_low, fma(s, slope, n - head)));
    const float tail = fma(s, series, small), sum = head + tail;

    // Past 2^40 every power is 0 or infinite, and an infinite exponent would make a NaN.
    const float exponent = within(high, -0x1p40f, 0x1p40f);
    const float log = size == 0 ? -INFINITY : size < INFINITY ? sum : size;
    return exp2_of_product(exponent, log, head - sum + tail, low == 0 ? -0.0f : low * sum);
}

typedef struct {
    float rest; // within an eighth of a turn
    uint quarter_turns;
} Angle;

// Payne and Hanek's method. Of 2/pi it takes only the 96 bits that give neither whole turns nor
// next to nothing.
HELPER Angle reduce_large(float x) {
    static constant uint two_over_pi[] = {0,          0xA2F9836E, 0x4E441529, 0xFC2757D1,
                                          0xF534DDC0, 0xDB629599, 0x3C439041, 0xFE5163AB};
    const uint mantissa = as_uint(x) & 0x7FFFFF | 0x800000, skipped = (as_uint(x) >> 23) - 120;
    constant uint *words = two_over_pi + skipped / 32;
    ulong part[3];
#pragma unroll
    for (int i = 0; i < 3; ++i)
        part[i] = ((ulong)words[i] << 32 | words[i + 1]) << skipped % 32 >> 32;
    const ulong turns = mantissa * (part[0] << 32 | part[1]) + (mantissa * part[2] >> 32);
    return (Angle){(long)(turns << 2) * (M_PI_2 * 0x1p-64), turns + (1UL << 61) >> 62};
}

HELPER Angle reduce(float a) {
    const float x = fabs(a), biased = fma(x, M_2_PI_F, ROUNDER), n = biased - ROUNDER;
    if (__builtin_expect(x > 0x1p17f & x < INFINITY, false))
        return reduce_large(x);
    const float rest = fma(n, 0x1.ee59dap-50f, fma(n, 0x1.777a5cp-25f, fma(n, -M_PI_2_F, x)));
    return (Angle){rest, as_uint(biased)};
}

BUILTIN float sin(float a) {
    const Angle angle = reduce(a);
    return times_sign_of(turned_sine(angle.rest, angle.quarter_turns), a);
}

BUILTIN float cos(float a) {
    const Angle angle = reduce(a);
    return turned_sine(angle.rest, angle.quarter_turns + 1);
}

BUILTIN float sincos(float a, global float *cosine) {
    const Angle angle = reduce(a);
    *cosine = turned_sine(angle.rest, angle.quarter_turns + 1);
    return times_sign_of(turned_sine(angle.rest, angle.quarter_turns), a);
}

BUILTIN float tan(float a) {
    const Angle angle = reduce(a);
    const float sine = sin_near_zero(angle.rest), cosine = cos_near_zero(angle.rest);
    const bool is_odd = angle.quarter_turns & 1;
    return times_sign_of((is_odd ? -cosine : sine) / (is_odd ? sine : cosine), a);
}

BUILTIN float rsqrt(float a) {
    const bool is_denormal = a < FLT_MIN;
    const float root = hardware_rsqrt(is_denormal ? a * 0x1p24f : a);
    return is_denormal ? root * 0x1p12f : root;
}

EACH_WIDTH(FUSED, half, )

// erfc(x) divided by t e^(-x^2) is nearly constant, so a polynomial in t gives it.
BUILTIN float erfc(float a) {
    const float x = within(fabs(a), 0, 10.2f), t = hardware_recip(1 + x / 2), square = x * x;
    const float rest =
        POLYNOMIAL(t - 0.5f, 0.510791361f, 0.687160969f, 0.558945239f, 0.145741895f, -0.172105819f,
                   -0.102888003f, 0.0984107703f, 0.0452372134f, -0.0718601868f, 0.0182356406f);
    const float tail =
        t * rest * exp2_of_product(-square, M_LOG2E_F, LOG2E_LOW, fma(-x, x, square) * M_LOG2E_F);
    return a < 0 ? 2 - tail : a == 0 ? 1 : tail;
}

#define KEEPING_ZEROS(name) CORRECTED(double, name, a == 0 ? a : LIBCLC(name)(a))

KEEPING_ZEROS(atan)
KEEPING_ZEROS(erf)
KEEPING_ZEROS(expm1)
KEEPING_ZEROS(sin)
KEEPING_ZEROS(tan)

// libclc's cosh and sinh read outside a table for a huge argument or a NaN.
CORRECTED(double, cosh, a != a ? a : LIBCLC(cosh)(fmin(fabs(a), 711.0)))
CORRECTED(double, sinh, a != a ? a : copysign(LIBCLC(sinh)(fmin(fabs(a), 711.0)), a))

CORRECTED(float, lgamma,
          fabs(a) < 0x1p-26f ? -log(fabs(a))
          : a == -INFINITY   ? -a
                             : LIBCLC(lgamma)(a))
