// The functions of halves that depend on their format. The rest are computed as floats.
#include "arithmetic.h"

#define BY_BITS(n, unused)                                                                        \
    BUILTIN half##n bitselect(half##n a, half##n b, half##n c) {                                  \
        return as_half##n(                                                                        \
            (ushort##n)(as_ushort##n(a) & ~as_ushort##n(c) | as_ushort##n(b) & as_ushort##n(c))); \
    }                                                                                             \
    BUILTIN half##n select(half##n a, half##n b, short##n c) {                                    \
        return c ? b : a;                                                                         \
    }                                                                                             \
    BUILTIN half##n select(half##n a, half##n b, ushort##n c) {                                   \
        return c ? b : a;                                                                         \
    }                                                                                             \
    BUILTIN half##n nan(ushort##n code) {                                                         \
        return as_half##n((ushort##n)(code | (ushort)0x7E00));                                    \
    }

EACH_SIZE(BY_BITS, )

BUILTIN int isnormal(half a) {
    return __builtin_isnormal(a);
}

#define IS_NORMAL(n, unused)                                      \
    BUILTIN short##n isnormal(half##n a) {                        \
        const short##n exponent = as_short##n(a) & (short)0x7C00; \
        return exponent != (short)0 && exponent != (short)0x7C00; \
    }

EACH_VECTOR_SIZE(IS_NORMAL, )

BUILTIN half nextafter(half a, half b) {
    if (a == b || a != a || b != b)
        return a != a ? a : b;
    const ushort bits =
        a == 0 ? as_ushort(b) & 0x8000 | 1 : as_ushort(a) + ((a < b) == (a > 0) ? 1 : -1);
    return as_half(bits);
}

BY_HALVES(half, nextafter, BINARY, CALL_BINARY)

#define WIDER(n, a) IN_SIZE(n, float, a)

#define WITH_POINTER(n, space)                                             \
    BUILTIN float##n sin(float##n), cos(float##n);                         \
    BUILTIN half##n sincos(half##n a, space half##n *cosine) {             \
        *cosine = IN_SIZE(n, half, cos(WIDER(n, a)));                      \
        return IN_SIZE(n, half, sin(WIDER(n, a)));                         \
    }                                                                      \
    BUILTIN half##n modf(half##n a, space half##n *whole) {                \
        *whole = trunc(a);                                                 \
        return copysign(a == trunc(a) ? (half##n)0 : a - trunc(a), a);     \
    }                                                                      \
    BUILTIN half##n fract(half##n a, space half##n *whole) {               \
        *whole = floor(a);                                                 \
        return a != a          ? a                                         \
               : a == floor(a) ? copysign((half##n)0, a)                   \
                               : fmin(a - floor(a), (half##n)0x1.FFCp-1h); \
    }

#define LOAD(n, space)                                            \
    BUILTIN ushort##n vload##n(size_t, const space ushort *);     \
    BUILTIN half##n vload##n(size_t at, const space half *p) {    \
        return as_half##n(vload##n(at, (const space ushort *)p)); \
    }
#define STORE(n, space)                                               \
    BUILTIN void vstore##n(ushort##n, size_t, space ushort *);        \
    BUILTIN void vstore##n(half##n value, size_t at, space half *p) { \
        vstore##n(as_ushort##n(value), at, (space ushort *)p);        \
    }
#define IN_SPACE(space) \
    EACH_SIZE(WITH_POINTER, space) EACH_VECTOR_SIZE(LOAD, space) EACH_VECTOR_SIZE(STORE, space)

IN_SPACE(global)
IN_SPACE(local)
IN_SPACE(private)

#define COPY_HALVES(n, to, from)                                                                  \
    BUILTIN event_t async_work_group_strided_copy(to ushort##n *, const from ushort##n *, size_t, \
                                                  size_t, event_t);                               \
    BUILTIN event_t async_work_group_strided_copy(to half##n *target, const from half##n *source, \
                                                  size_t count, size_t stride, event_t event) {   \
        return async_work_group_strided_copy(                                                     \
            (to ushort##n *)target, (const from ushort##n *)source, count, stride, event);        \
    }                                                                                             \
    BUILTIN event_t async_work_group_copy(to half##n *target, const from half##n *source,         \
                                          size_t count, event_t event) {                          \
        return async_work_group_strided_copy(target, source, count, 1, event);                    \
    }
#define MOVE_HALVES(n, unused)    \
    COPY_HALVES(n, local, global) \
    COPY_HALVES(n, global, local) \
    BUILTIN void prefetch(const global half##n *p, size_t count) {}
EACH_SIZE(MOVE_HALVES, )

#define SHUFFLE_HALVES(n, from)                                                     \
    BUILTIN ushort##n shuffle(ushort##from, ushort##n);                             \
    BUILTIN ushort##n shuffle2(ushort##from, ushort##from, ushort##n);              \
    BUILTIN half##n shuffle(half##from a, ushort##n order) {                        \
        return as_half##n(shuffle(as_ushort##from(a), order));                      \
    }                                                                               \
    BUILTIN half##n shuffle2(half##from a, half##from b, ushort##n order) {         \
        return as_half##n(shuffle2(as_ushort##from(a), as_ushort##from(b), order)); \
    }
#define SHUFFLES_FROM(from) \
    SHUFFLE_HALVES(2, from) SHUFFLE_HALVES(4, from) SHUFFLE_HALVES(8, from) SHUFFLE_HALVES(16, from)

SHUFFLES_FROM(2)
SHUFFLES_FROM(4)
SHUFFLES_FROM(8)
SHUFFLES_FROM(16)

// Whatever does not overflow a half is exact in `wide`, so there is one rounding.
#define CONVERSION(n, type, wide, mode)                                            \
    BUILTIN void vstore_half##n##mode(wide##n, size_t, private half *);            \
    BUILTIN half##n convert_half##n##mode(type##n value) {                         \
        half##n result;                                                            \
        vstore_half##n##mode(IN_SIZE(n, wide, value), 0, (private half *)&result); \
        return result;                                                             \
    }
#define NEAREST(n, type, mode)                             \
    BUILTIN half##n convert_half##n##mode(type##n value) { \
        return IN_SIZE(n, half, value);                    \
    }
#define CONVERSIONS(type, wide)             \
    EACH_SIZE(NEAREST, type, )              \
    EACH_SIZE(NEAREST, type, _rte)          \
    EACH_SIZE(CONVERSION, type, wide, _rtz) \
    EACH_SIZE(CONVERSION, type, wide, _rtp) EACH_SIZE(CONVERSION, type, wide, _rtn)
#define FROM_INTEGER(type) CONVERSIONS(type, float)

EACH_INTEGER(FROM_INTEGER)
CONVERSIONS(half, float)
CONVERSIONS(float, float)
CONVERSIONS(double, double)
