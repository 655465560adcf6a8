// The atomic functions of OpenCL C 1.2. They order no other access.
#include "prelude.h"

// For SPIR, Clang would call a library. So lowering turns these into the like-named instructions.
#define RMW(name, type, space, instruction)                                         \
    BUILTIN type __pinion_atomic_##instruction(volatile space type *p, type value); \
    BUILTIN type name(volatile space type *p, type value) {                         \
        return __pinion_atomic_##instruction(p, value);                             \
    }

#define ATOMICS_IN(prefix, type, space, sign)                                                \
    RMW(prefix##_add, type, space, add)                                                      \
    RMW(prefix##_sub, type, space, sub)                                                      \
    RMW(prefix##_and, type, space, and)                                                      \
    RMW(prefix##_or, type, space, or)                                                        \
    RMW(prefix##_xor, type, space, xor)                                                      \
    RMW(prefix##_min, type, space, sign##min)                                                \
    RMW(prefix##_max, type, space, sign##max)                                                \
    RMW(prefix##_xchg, type, space, xchg)                                                    \
    BUILTIN type prefix##_inc(volatile space type *p) {                                      \
        return prefix##_add(p, (type)1);                                                     \
    }                                                                                        \
    BUILTIN type prefix##_dec(volatile space type *p) {                                      \
        return prefix##_sub(p, (type)1);                                                     \
    }                                                                                        \
    BUILTIN type __pinion_atomic_cmpxchg(volatile space type *p, type expected, type value); \
    BUILTIN type prefix##_cmpxchg(volatile space type *p, type expected, type value) {       \
        return __pinion_atomic_cmpxchg(p, expected, value);                                  \
    }

#define ATOMICS(space)                                                          \
    ATOMICS_IN(atomic, int, space, )                                            \
    ATOMICS_IN(atomic, uint, space, u)                                          \
    ATOMICS_IN(atom, int, space, )                                              \
    ATOMICS_IN(atom, uint, space, u)                                            \
    ATOMICS_IN(atom, long, space, )                                             \
    ATOMICS_IN(atom, ulong, space, u)                                           \
    BUILTIN float atomic_xchg(volatile space float *p, float value) {           \
        return as_float(atomic_xchg((volatile space uint *)p, as_uint(value))); \
    }

ATOMICS(global)
ATOMICS(local)
