// The integer functions that libclc 19 lacks or gets wrong.
#include "prelude.h"

#define INTEGER(type)                                \
    BUILTIN type mul_hi(type, type), popcount(type); \
    BUILTIN type mad_hi(type a, type b, type c) {    \
        return mul_hi(a, b) + c;                     \
    }                                                \
    BUILTIN type ctz(type a) {                       \
        return popcount((type)(~a & (a - (type)1))); \
    }

EACH_INTEGER(INTEGER)

BUILTIN int sub_sat(int a, int b) {
    return __builtin_elementwise_sub_sat(a, b);
}

BUILTIN long sub_sat(long a, long b) {
    return __builtin_elementwise_sub_sat(a, b);
}

// The sum has 128 bits, and fits if its high half only repeats the sign of the low.
BUILTIN long mad_sat(long a, long b, long c) {
    const ulong low = (ulong)a * b + c;
    const long high = mul_hi(a, b) + (c >> 63) + (low < (ulong)c);
    return high == (long)low >> 63 ? (long)low : high < 0 ? LONG_MIN : LONG_MAX;
}
