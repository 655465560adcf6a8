// What every file of built-in functions starts from.
//
// These files hold what libclc lacks or does slowly; it supplies the rest. They are compiled for
// SPIR, and reach the target through the __pinion_ functions, which each target layer replaces.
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

// Defines a function on vectors from the one on their halves. `call(part)` applies the function to
// that part of each argument.
#define BY_HALVES(type, name, parameters, call)            \
    BUILTIN type##2 name parameters(type##2) {             \
        return (type##2)(call(name, x), call(name, y));    \
    }                                                      \
    BUILTIN type##3 name parameters(type##3) {             \
        return (type##3)(call(name, xy), call(name, z));   \
    }                                                      \
    BUILTIN type##4 name parameters(type##4) {             \
        return (type##4)(call(name, lo), call(name, hi));  \
    }                                                      \
    BUILTIN type##8 name parameters(type##8) {             \
        return (type##8)(call(name, lo), call(name, hi));  \
    }                                                      \
    BUILTIN type##16 name parameters(type##16) {           \
        return (type##16)(call(name, lo), call(name, hi)); \
    }

#define UNARY(type) (type a)
#define BINARY(type) (type a, type b)
#define CALL_UNARY(name, part) name(a.part)
#define CALL_BINARY(name, part) name(a.part, b.part)
