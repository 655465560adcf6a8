// Functions that are an instruction or two on every target. Most kernels need no others, and are
// then built without reading libclc at all.
#pragma once

#include "prelude.h"

#define INSTRUCTION_1(type, name, instruction)         \
    BUILTIN type name(type a) {                        \
        return __builtin_elementwise_##instruction(a); \
    }
#define INSTRUCTION_2(type, name, instruction)            \
    BUILTIN type name(type a, type b) {                   \
        return __builtin_elementwise_##instruction(a, b); \
    }

#define REAL(type, unused)                     \
    INSTRUCTION_1(type, fabs, abs)             \
    INSTRUCTION_1(type, floor, floor)          \
    INSTRUCTION_1(type, ceil, ceil)            \
    INSTRUCTION_1(type, trunc, trunc)          \
    INSTRUCTION_1(type, rint, rint)            \
    INSTRUCTION_1(type, sqrt, sqrt)            \
    INSTRUCTION_2(type, fmin, min)             \
    INSTRUCTION_2(type, fmax, max)             \
    INSTRUCTION_2(type, copysign, copysign)    \
    BUILTIN type mad(type a, type b, type c) { \
        return a * b + c;                      \
    }

#define FUSED(type, unused)                        \
    BUILTIN type fma(type a, type b, type c) {     \
        return __builtin_elementwise_fma(a, b, c); \
    }

#define ORDERED(type, unused)          \
    BUILTIN type min(type a, type b) { \
        return b < a ? b : a;          \
    }                                  \
    BUILTIN type max(type a, type b) { \
        return a < b ? b : a;          \
    }

#define CLAMP(type, lower, upper)                       \
    BUILTIN type clamp(type a, type least, type most) { \
        return lower(upper(a, least), most);            \
    }

EACH_WIDTH(REAL, half, )
EACH_WIDTH(REAL, float, )
EACH_WIDTH(REAL, double, )
EACH_WIDTH(FUSED, float, )
EACH_WIDTH(FUSED, double, )
EACH_WIDTH(ORDERED, half, )
EACH_WIDTH(ORDERED, float, )
EACH_WIDTH(ORDERED, double, )
EACH_WIDTH(ORDERED, int, )
EACH_WIDTH(ORDERED, uint, )
EACH_WIDTH(CLAMP, float, fmin, fmax)
EACH_WIDTH(CLAMP, double, fmin, fmax)
EACH_WIDTH(CLAMP, int, min, max)
EACH_WIDTH(CLAMP, uint, min, max)

BUILTIN double rsqrt(double a) {
    return 1 / sqrt(a);
}
