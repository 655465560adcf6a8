// The commonest functions of floats, for the host. They have no table, so they run in lanes with no
// call, and unlike glibc's vector forms they all keep within the specification's bounds. The
// polynomials are fits by least squares at Chebyshev's nodes.
#include "prelude.h"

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

// e^r * 2^n, for r within half of ln 2 and a whole n.
HELPER float scaled_exp(float r, float n) {
    const float tail = 0.0416670106f + r * (0.00836455543f + r * 0.00138783513f);
    const float power = 1 + (r + r * r * (0.5f + r * (0.166665688f + r * tail)));
    // In two steps, so that a denormal or an infinity comes of the last one's rounding.
    const int whole = as_int(n + 0x1.8p23f) - as_int(0x1.8p23f), part = whole >> 1;
    return power * as_float(part + 127 << 23) * as_float(whole - part + 127 << 23);
}

BUILTIN float exp(float a) {
    const float x = within(a, -105, 89), n = __builtin_rintf(x * M_LOG2E_F);
    return scaled_exp(x - n * LN2_HIGH - n * LN2_LOW, n);
}

BUILTIN float exp2(float a) {
    const float x = within(a, -151, 129), n = __builtin_rintf(x);
    return scaled_exp((x - n) * M_LN2_F, n);
}

BUILTIN float exp10(float a) {
    const float x = within(a, -46, 39), n = __builtin_rintf(x * (M_LN10_F * M_LOG2E_F));
    return scaled_exp((x - n * LOG10_2_HIGH - n * LOG10_2_LOW) * M_LN10_F, n);
}

// Splits a positive x into m * 2^n with m between the roots of 1/2 and 2. Gives ln m and n.
HELPER float2 split_log(float x) {
    const bool is_denormal = x < FLT_MIN;
    const uint bits = as_uint(is_denormal ? x * 0x1p24f : x);
    const int n = as_int(bits - as_uint(M_SQRT1_2_F)) >> 23;
    const float f = as_float(bits - (n << 23)) - 1, square = f * f;
    const float high = -0.166266456f + f * 0.142048553f +
                       square * (-0.13127555f + f * 0.127226725f - square * 0.0767364129f);
    const float low =
        -0.49999997f + f * (0.333333313f + f * (-0.250007808f + f * (0.200012341f + f * high)));
    return (float2)(f + square * low, is_denormal ? n - 24 : n);
}

#define LOGARITHM(name, of_parts)                           \
    BUILTIN float name(float a) {                           \
        const float2 parts = split_log(a);                  \
        const float ln = parts.x, n = parts.y;              \
        const float ordinary = a < INFINITY ? of_parts : a; \
        const float otherwise = a == 0 ? -INFINITY : NAN;   \
        return a > 0 ? ordinary : otherwise;                \
    }

LOGARITHM(log, (n * LN2_HIGH + (n * LN2_LOW + ln)))
LOGARITHM(log2, (ln * M_LOG2E_F + n))
LOGARITHM(log10, (n * LOG10_2_HIGH + (ln * M_LOG10E_F + n * LOG10_2_LOW)))

// In doubles, whose range and spare bits leave only the signs and a few ones as special cases.
BUILTIN float pow(float a, float b) {
    const float size = __builtin_fabsf(a);
    const ulong bits = as_ulong((double)size);
    const int n = (int)((bits - as_ulong(M_SQRT1_2)) >> 32) >> 20;
    const double m = as_double(bits - ((ulong)n << 52)), s = (m - 1) / (m + 1), z = s * s;
    const double series = 0.577083581860249 + z * (0.411672888958699 + z * 0.340727200723762);
    const float whole_log = size == 0 ? -INFINITY : size < INFINITY ? n : size;
    double t = b * (whole_log + s * (2.88539008179007 + z * (0.961796673359938 + z * series)));
    t = t < -200 ? -200 : t;
    t = t > 200 ? 200 : t;

    const double whole = __builtin_rint(t), f = t - whole;
    const double tail = 0.00961805666987766 + f * (0.00133908673516866 + f * 0.000154614474662131);
    const double power =
        1 + f * (0.693147188029343 + f * (0.240226509223428 + f * (0.055503571042525 + f * tail)));
    const float scaled = power * as_double(as_ulong(whole + (0x1.8p52 + 1023)) << 52);

    const bool is_whole = __builtin_rintf(b) == b;
    const bool is_odd = is_whole & __builtin_rintf(b / 2) != b / 2;
    const float result = size == 1 | b == 0 ? 1 : scaled;
    return !is_whole & a < 0 & a > -INFINITY ? NAN : __builtin_copysignf(result, is_odd ? a : 1);
}

BY_HALVES(float, pow, BINARY, CALL_BINARY)

PURE float __pinion_libc_sinf(float), __pinion_libc_cosf(float);

// Up to here, a count of quarter turns times each of the first three parts of pi/2 is exact.
#define SMALL_ANGLE 6400

// The sine of x, which is not negative, and some more quarter turns.
HELPER float turned_sine(float x, int more) {
    const float n = __builtin_rintf(x * M_2_PI_F);
    const float r = x - n * 0x1.922p0f + n * 0x1.2aep-18f + n * 0x1.deap-31f - n * 0x1.184698p-44f;
    const float z = r * r;
    const float sine = r + r * z * (-0.166666646f + z * (0.00833274396f - z * 0.000195869422f));
    const float cosine =
        1 + z * (-0.5f + z * (0.0416666646f + z * (-0.00138882987f + z * 2.45469815e-05f)));
    const uint turns = as_uint(n + 0x1.8p23f) + more;
    return as_float(as_uint(turns & 1 ? cosine : sine) ^ (turns & 2) << 30);
}

BUILTIN float sin(float a) {
    const float near = turned_sine(__builtin_fabsf(a), 0);
    if (__builtin_expect(__builtin_fabsf(a) > SMALL_ANGLE, false))
        return __pinion_libc_sinf(a);
    return as_float(as_uint(near) ^ as_uint(a) & 1U << 31);
}

BUILTIN float cos(float a) {
    const float near = turned_sine(__builtin_fabsf(a), 1);
    return __builtin_expect(__builtin_fabsf(a) > SMALL_ANGLE, false) ? __pinion_libc_cosf(a) : near;
}

#define ALL_FORMS(name)                       \
    BUILTIN float native_##name(float a) {    \
        return name(a);                       \
    }                                         \
    BY_HALVES(float, name, UNARY, CALL_UNARY) \
    BY_HALVES(float, native_##name, UNARY, CALL_UNARY)

ALL_FORMS(cos)
ALL_FORMS(sin)
ALL_FORMS(exp)
ALL_FORMS(exp2)
ALL_FORMS(exp10)
ALL_FORMS(log)
ALL_FORMS(log2)
ALL_FORMS(log10)
