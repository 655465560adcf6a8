// What every file of built-in functions starts from.
//
// These files hold what libclc lacks or does slowly; it supplies the rest. They are compiled for
// SPIR, and reach the target through the __pinion_ functions, which each target layer replaces.
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#include <opencl-c-base.h>

#define BUILTIN __attribute__((overloadable))
#define HELPER static inline __attribute__((always_inline))
#define PURE __attribute__((const))

// X(type, ...) for a scalar type and each of its vector types.
// clang-format off
#define EACH_WIDTH(X, type, ...) \
    X(type, __VA_ARGS__) X(type##2, __VA_ARGS__) X(type##3, __VA_ARGS__) \
    X(type##4, __VA_ARGS__) X(type##8, __VA_ARGS__) X(type##16, __VA_ARGS__)
// clang-format on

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
