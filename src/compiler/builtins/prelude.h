// What every file of built-in functions starts from.
//
// These files hold what libclc lacks, gets wrong or does slowly; it supplies the rest. They are
// compiled for SPIR, and reach the target through the __pinion_ functions, which each target layer
// replaces. A function of scalars serves vectors too, one of floats serves halves, and one of
// global pointers serves all pointers: see overloads.h.
#pragma once

#include <opencl-c-base.h>
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define BUILTIN __attribute__((overloadable))
#define HELPER static inline __attribute__((always_inline))
#define PURE __attribute__((const))

// X(type, ...) for a scalar type and each of its vector types.
// clang-format off
#define EACH_WIDTH(X, type, ...) \
    X(type, __VA_ARGS__) X(type##2, __VA_ARGS__) X(type##3, __VA_ARGS__) \
    X(type##4, __VA_ARGS__) X(type##8, __VA_ARGS__) X(type##16, __VA_ARGS__)
// X(n, ...) for each number that can follow a type's name, and for none.
#define EACH_VECTOR_SIZE(X, ...) \
    X(2, __VA_ARGS__) X(3, __VA_ARGS__) X(4, __VA_ARGS__) X(8, __VA_ARGS__) X(16, __VA_ARGS__)
#define EACH_SIZE(X, ...) X(, __VA_ARGS__) EACH_VECTOR_SIZE(X, __VA_ARGS__)
// X(type) for scalar types.
#define EACH_INTEGER(X) X(char) X(uchar) X(short) X(ushort) X(int) X(uint) X(long) X(ulong)
#define EACH_SCALAR(X) EACH_INTEGER(X) X(half) X(float) X(double)
// clang-format on

// Converts a scalar, or a vector of n, as C does.
#define IN_SIZE(n, type, value) CONVERT_##n(value, type##n)
#define CONVERT_(value, type) ((type)(value))
#define CONVERT_2 __builtin_convertvector
#define CONVERT_3 __builtin_convertvector
#define CONVERT_4 __builtin_convertvector
#define CONVERT_8 __builtin_convertvector
#define CONVERT_16 __builtin_convertvector

// A function of floats under a second name.
#define ALIAS(name, other)        \
    BUILTIN float name(float a) { \
        return other(a);          \
    }

// Defines a function of `a` whose result may call libclc's version, as LIBCLC(name).
#define LIBCLC(name) __pinion_libclc_##name
#define CORRECTED(type, name, result) \
    BUILTIN type LIBCLC(name)(type);  \
    BUILTIN type name(type a) {       \
        return result;                \
    }

// Horner's rule, with the constant coefficient first. The loop is unrolled, so no table is left.
#define POLYNOMIAL(x, ...)                                                               \
    ({                                                                                   \
        const __typeof__(x) at = x, terms[] = {__VA_ARGS__};                             \
        enum { LAST = sizeof terms / sizeof *terms - 1 };                                \
        __auto_type sum = terms[LAST];                                                   \
        _Pragma("unroll") for (int i = LAST - 1; i >= 0; --i) sum = sum * at + terms[i]; \
        sum;                                                                             \
    })
