// What the commonest functions of floats have in common on all targets. host_math.h and gpu_math.h
// have the rest. Polynomials here and there are fits at Chebyshev's nodes.
#pragma once

#include "arithmetic.h"

// Two logarithms in two parts each. A high part times an exponent is exact.
#define LN2_HIGH 0x1.62ep-1f
#define LN2_LOW 3.19461849e-05f
#define LOG10_2_HIGH 0x1.344p-2f
#define LOG10_2_LOW 4.60503898e-06f

// Unlike clamp, it keeps a NaN.
HELPER float within(float x, float least, float most) {
    x = x < least ? least : x;
    return x > most ? most : x;
}

// Splits a positive x into m * 2^n with m between the roots of 1/2 and 2. Gives m - 1 and n.
HELPER float2 split_near_one(float x) {
    const bool is_denormal = x < FLT_MIN;
    const uint bits = as_uint(is_denormal ? x * 0x1p24f : x);
    const int n = as_int(bits - as_uint(M_SQRT1_2_F)) >> 23;
    return (float2)(as_float(bits - (n << 23)) - 1, is_denormal ? n - 24 : n);
}

HELPER float log1p_near_zero(float f) {
    const float square = f * f;
    const float high = -0.166266456f + f * 0.142048553f +
                       square * (-0.13127555f + f * 0.127226725f - square * 0.0767364129f);
    const float low =
        -0.49999997f + f * (0.333333313f + f * (-0.250007808f + f * (0.200012341f + f * high)));
    return f + square * low;
}

#define LOGARITHM(name, of_parts)                               \
    BUILTIN float name(float a) {                               \
        const float2 parts = split_near_one(a);                 \
        const float ln = log1p_near_zero(parts.x), n = parts.y; \
        const float ordinary = a < INFINITY ? of_parts : a;     \
        const float otherwise = a == 0 ? -INFINITY : NAN;       \
        return a > 0 ? ordinary : otherwise;                    \
    }

LOGARITHM(log, (n * LN2_HIGH + (n * LN2_LOW + ln)))
LOGARITHM(log2, (ln * M_LOG2E_F + n))
LOGARITHM(log10, (n * LOG10_2_HIGH + (ln * M_LOG10E_F + n * LOG10_2_LOW)))

// These four are for angles within an eighth of a turn.
HELPER BUILTIN float sin_near_zero(float r) {
    const float z = r * r;
    return r + r * z * (-0.166666646f + z * (0.00833274396f - z * 0.000195869422f));
}

HELPER BUILTIN float cos_near_zero(float r) {
    const float z = r * r;
    return 1 + z * (-0.5f + z * (0.0416666646f + z * (-0.00138882987f + z * 2.45469815e-05f)));
}

HELPER BUILTIN double sin_near_zero(double r) {
    const double z = r * r;
    return r + r * z *
                   POLYNOMIAL(z, -0.16666666666666666, 0.008333333333330936,
                              -0.00019841269836740532, 2.7557316093198404e-06,
                              -2.5051129896450185e-08, 1.5917988979397435e-10);
}

HELPER BUILTIN double cos_near_zero(double r) {
    return POLYNOMIAL(r * r, 1, -0.5, 0.041666666666666664, -0.0013888888888887389,
                      2.48015872987544e-05, -2.755731726587808e-07, 2.087614504941318e-09,
                      -1.138254464534925e-11);
}

// The sine of r and some quarter turns.
HELPER float turned_sine(float r, uint turns) {
    const float sine = sin_near_zero(r), cosine = cos_near_zero(r);
    return as_float(as_uint(turns & 1 ? cosine : sine) ^ (turns & 2) << 30);
}

HELPER float times_sign_of(float x, float other) {
    return as_float(as_uint(x) ^ as_uint(other) & 1U << 31);
}

// Each family of targets defines these.
BUILTIN float sin(float), cos(float), exp(float), exp2(float), exp10(float), rsqrt(float);
// size^(high + low), for a size that is not negative. The powers of 1 and to 0 may be wrong.
HELPER float power_of_size(float size, float high, float low);

BUILTIN float pow(float a, float b) {
    const float size = fabs(a), power = power_of_size(size, b, 0);
    const bool is_whole = rint(b) == b;
    const bool is_odd = is_whole & rint(b / 2) != b / 2;
    const float result = size == 1 | b == 0 ? 1 : power;
    return !is_whole & a < 0 & a > -INFINITY ? NAN : copysign(result, is_odd ? a : 1);
}

BUILTIN float powr(float a, float b) {
    const float power = power_of_size(fabs(a), b, 0);
    const bool is_undefined =
        !(a >= 0) | b != b | (a == 0 | a == INFINITY) & b == 0 | a == 1 & fabs(b) == INFINITY;
    return is_undefined ? NAN : power;
}

BUILTIN float pown(float a, int n) {
    const int low = n % 256; // a float holds the rest exactly
    const float high = (float)(n - low) + low;
    const float power = power_of_size(fabs(a), high, (n - low) - high + low);
    return n == 0 ? 1 : copysign(power, n & 1 ? a : 1);
}

BUILTIN float rootn(float a, int n) {
    const float high = 1.0f / n;
    const float power = power_of_size(fabs(a), high, fma(-high, n, 1.0f) * high);
    return n == 0 | a < 0 & n % 2 == 0 ? NAN : copysign(power, n & 1 ? a : 1);
}

// libclc's versions of these are longer or flush denormals.
ALIAS(half_cos, cos)
ALIAS(half_exp, exp)
ALIAS(half_exp2, exp2)
ALIAS(half_exp10, exp10)
ALIAS(half_sin, sin)

// 1 / gamma(1 + f), for f within a half.
HELPER BUILTIN float inverse_gamma_near_one(float f) {
    return POLYNOMIAL(f, 1, 0.577215672f, -0.655878067f, -0.0420035124f, 0.166539103f,
                      -0.0421802253f, -0.00963192899f, 0.00710791955f, -0.00110136776f);
}

HELPER BUILTIN double inverse_gamma_near_one(double f) {
    return POLYNOMIAL(f, 1, 0.5772156649015329, -0.6558780715202536, -0.0420026350340953,
                      0.16653861138224896, -0.04219773455553454, -0.009621971526040088,
                      0.007218943246239921, -0.0011651676268270008, -0.00021524166605274466,
                      0.00012805062395872252, -2.0134933638703093e-05, -1.2522789061953959e-06,
                      1.1334404156830634e-06, -2.0089029426546426e-07, 5.012871942505546e-09);
}
