// Functions of reals whose versions in libclc 19 are wrong at a zero, an infinity or a NaN.
#include "elementary.h"

// For a type whose bits are `whole`, and whose greatest number below 1 is `nearly_one`.
#define BY_FORMAT(type, whole, nearly_one)                                             \
    BUILTIN type nan(whole code) {                                                     \
        return as_##type((whole)(code | as_##whole((type)NAN)));                       \
    }                                                                                  \
    BUILTIN type nextafter(type a, type b) {                                           \
        const whole least = as_##whole(copysign((type)0, b)) | 1;                      \
        const whole next = a == 0 ? least : as_##whole(a) + (a < b == a > 0 ? 1 : -1); \
        return a < b | a > b ? as_##type(next) : a == b ? b : a + b;                   \
    }                                                                                  \
    BUILTIN type fract(type a, global type *below) {                                   \
        *below = floor(a);                                                             \
        const type part = min(a - floor(a), nearly_one);                               \
        return a == 0 | fabs(a) == INFINITY ? copysign((type)0, a) : part;             \
    }

BY_FORMAT(half, ushort, 0x1.FFCp-1h)
BY_FORMAT(float, uint, 0x1.FFFFFEp-1f)
BY_FORMAT(double, ulong, 0x1.FFFFFFFFFFFFFp-1)

// libclc's form for a scalar loses a NaN. Ours must not be taken to serve vectors.
#define NORMALIZE(type)                                           \
    CORRECTED(type, normalize, a != a ? a : LIBCLC(normalize)(a)) \
    CORRECTED(type##2, normalize, LIBCLC(normalize)(a))           \
    CORRECTED(type##3, normalize, LIBCLC(normalize)(a))           \
    CORRECTED(type##4, normalize, LIBCLC(normalize)(a))

NORMALIZE(float)
NORMALIZE(double)

BUILTIN double sin(double), cos(double), atan(double);

BUILTIN double sincos(double a, global double *cosine) {
    *cosine = cos(a);
    return sin(a);
}

BUILTIN double atanpi(double a) {
    return atan(a) / M_PI;
}
