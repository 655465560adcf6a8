// The functions of halves that depend on their format. The rest are computed as floats.
#include "elementary.h"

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

// Widening a NaN loses its sign on NVIDIA.
BUILTIN int signbit(half a) {
    return as_short(a) < 0;
}

#define SIGN_BIT(n, unused)               \
    BUILTIN short##n signbit(half##n a) { \
        return as_short##n(a) < (short)0; \
    }

EACH_VECTOR_SIZE(SIGN_BIT, )

BUILTIN half sincos(half a, global half *cosine) {
    *cosine = cos((float)a);
    return sin((float)a);
}

BUILTIN half modf(half a, global half *whole) {
    *whole = trunc(a);
    return copysign(a == trunc(a) ? (half)0 : a - trunc(a), a);
}

// Programs often keep their halves in shorts.
typedef half __attribute__((may_alias)) StoredHalf;

HELPER half vload(size_t at, const global half *p) {
    return ((const global StoredHalf *)p)[at];
}

HELPER BUILTIN void vstore(half value, size_t at, global half *p) {
    ((global StoredHalf *)p)[at] = value;
}

#define MOVE(n, unused)                                                                \
    BUILTIN half##n vload##n(size_t at, const global half *p) {                        \
        half##n value = 0;                                                             \
        _Pragma("unroll") for (int i = 0; i < n; ++i) value[i] = vload(n * at + i, p); \
        return value;                                                                  \
    }                                                                                  \
    BUILTIN void vstore##n(half##n value, size_t at, global half *p) {                 \
        _Pragma("unroll") for (int i = 0; i < n; ++i) vstore(value[i], n *at + i, p);  \
    }

EACH_VECTOR_SIZE(MOVE, )

#define COPY_HALVES(n, carrier, to, from)                                                         \
    BUILTIN event_t async_work_group_strided_copy(to carrier *, const from carrier *, size_t,     \
                                                  size_t, event_t);                               \
    BUILTIN event_t async_work_group_strided_copy(to half##n *target, const from half##n *source, \
                                                  size_t count, size_t stride, event_t event) {   \
        return async_work_group_strided_copy((to carrier *)target, (const from carrier *)source,  \
                                             count, stride, event);                               \
    }                                                                                             \
    BUILTIN event_t async_work_group_copy(to half##n *target, const from half##n *source,         \
                                          size_t count, event_t event) {                          \
        return async_work_group_strided_copy(target, source, count, 1, event);                    \
    }
#define MOVE_HALVES(n, carrier)            \
    COPY_HALVES(n, carrier, local, global) \
    COPY_HALVES(n, carrier, global, local) \
    BUILTIN void prefetch(const global half##n *p, size_t count) {}
#define MOVE_VECTORS(n, unused) MOVE_HALVES(n, ushort##n)

MOVE_HALVES(, uchar2) // a vector may alias a half, and a ushort may not
EACH_VECTOR_SIZE(MOVE_VECTORS, )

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

// The aligned forms give a vector of three the room of four.
#define NARROWING_STORE(n, type, mode)                                             \
    BUILTIN half##n convert_half##n##mode(type##n);                                \
    BUILTIN void vstore_half##n##mode(type##n value, size_t at, global half *p) {  \
        vstore##n(convert_half##n##mode(value), at, p);                            \
    }                                                                              \
    BUILTIN void vstorea_half##n##mode(type##n value, size_t at, global half *p) { \
        vstore_half##n##mode(value, 0, (global half *)((global half##n *)p + at)); \
    }
#define NARROWING_STORES(mode) \
    EACH_SIZE(NARROWING_STORE, float, mode) EACH_SIZE(NARROWING_STORE, double, mode)

NARROWING_STORES()
NARROWING_STORES(_rte)
NARROWING_STORES(_rtz)
NARROWING_STORES(_rtp)
NARROWING_STORES(_rtn)
