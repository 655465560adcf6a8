// The host's elementary functions. The commonest of floats need no table, call or fused operation,
// so they run in lanes on any processor. The rest are the C library's, which has vector forms.
#include "elementary.h"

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

// In doubles, whose range and spare bits leave few special cases.
HELPER float power_of_size(float size, float high, float low) {
    const ulong bits = as_ulong((double)size);
    const int n = (int)((bits - as_ulong(M_SQRT1_2)) >> 32) >> 20;
    const double m = as_double(bits - ((ulong)n << 52)), s = (m - 1) / (m + 1), z = s * s;
    const double series = 0.577083581860249 + z * (0.411672888958699 + z * 0.340727200723762);
    const float whole_log = size == 0 ? -INFINITY : size < INFINITY ? n : size;
    const double exponent = low == 0 ? high : (double)high + low;
    double t =
        exponent * (whole_log + s * (2.88539008179007 + z * (0.961796673359938 + z * series)));
    t = t < -200 ? -200 : t;
    t = t > 200 ? 200 : t;

    const double whole = __builtin_rint(t), f = t - whole;
    const double tail = 0.00961805666987766 + f * (0.00133908673516866 + f * 0.000154614474662131);
    const double power =
        1 + f * (0.693147188029343 + f * (0.240226509223428 + f * (0.055503571042525 + f * tail)));
    return power * as_double(as_ulong(whole + (0x1.8p52 + 1023)) << 52);
}

PURE float __pinion_libc_sinf(float), __pinion_libc_cosf(float);

// Up to here, a count of quarter turns times each of the first three parts of pi/2 is exact.
#define SMALL_ANGLE 6400

// The sine of x, which is not negative, and some more quarter turns.
HELPER float small_sine(float x, int more) {
    const float n = __builtin_rintf(x * M_2_PI_F);
    const float r = x - n * 0x1.922p0f + n * 0x1.2aep-18f + n * 0x1.deap-31f - n * 0x1.184698p-44f;
    return turned_sine(r, as_uint(n + 0x1.8p23f) + more);
}

BUILTIN float sin(float a) {
    const float near = small_sine(__builtin_fabsf(a), 0);
    if (__builtin_expect(__builtin_fabsf(a) > SMALL_ANGLE, false))
        return __pinion_libc_sinf(a);
    return times_sign_of(near, a);
}

BUILTIN float cos(float a) {
    const float near = small_sine(__builtin_fabsf(a), 1);
    return __builtin_expect(__builtin_fabsf(a) > SMALL_ANGLE, false) ? __pinion_libc_cosf(a) : near;
}

BUILTIN float sincos(float a, global float *cosine) {
    *cosine = cos(a);
    return sin(a);
}

BUILTIN float rsqrt(float a) {
    return 1 / sqrt(a);
}

// LLVM would compute it in a float, in which the sum can be rounded onto a tie. In a double it
// cannot.
BUILTIN half fma(half a, half b, half c) {
    return (double)a * b + c;
}

ALIAS(native_cos, cos)
ALIAS(native_sin, sin)
ALIAS(native_exp, exp)
ALIAS(native_exp2, exp2)
ALIAS(native_exp10, exp10)
ALIAS(native_log, log)
ALIAS(native_log2, log2)
ALIAS(native_log10, log10)

#define UNARY(type, name, symbol)           \
    PURE type __pinion_libc_##symbol(type); \
    BUILTIN type name(type a) {             \
        return __pinion_libc_##symbol(a);   \
    }
#define BINARY(type, name, symbol)                \
    PURE type __pinion_libc_##symbol(type, type); \
    BUILTIN type name(type a, type b) {           \
        return __pinion_libc_##symbol(a, b);      \
    }

// glibc's reduction of a huge double keeps too few bits. That of a long double is exact.
#define OF_ANGLE(name)                                                                         \
    PURE double __pinion_extended_##name(double);                                              \
    BUILTIN double name(double a) {                                                            \
        const double near = __pinion_libc_##name(a);                                           \
        return __builtin_expect(fabs(a) > 0x1p26, false) ? __pinion_extended_##name(a) : near; \
    }

#define LIBM_DOUBLE(name) UNARY(double, name, name)
#define LIBM_1(name) UNARY(float, name, name##f) LIBM_DOUBLE(name)
#define LIBM_DOUBLE_2(name) BINARY(double, name, name)
#define LIBM_2(name) BINARY(float, name, name##f) LIBM_DOUBLE_2(name)
#define LIBM_MENDED(name) PURE double __pinion_libc_##name(double);

#include "libm.def"

LIBM_1(lgamma)
UNARY(float, tan, tanf)
OF_ANGLE(cos)
OF_ANGLE(sin)
OF_ANGLE(tan)

// glibc's cbrt errs by 3 ulps or more, where 2 are allowed. One Newton step corrects it.
BUILTIN double cbrt(double a) {
    const double root = __pinion_libc_cbrt(a);
    return a == 0 | fabs(a) == INFINITY ? a : root - (root - a / (root * root)) * (1.0 / 3);
}

BUILTIN float cbrt(float a) {
    return __pinion_libc_cbrt(a);
}
