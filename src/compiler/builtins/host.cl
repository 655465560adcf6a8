// The built-in functions for the host. Most of its elementary functions are the C library's, which
// has vector forms for the lanes to call.
#define MAX_SUB_GROUPS 1024
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable
void __pinion_libc_warnx(constant char *format, ...), __pinion_libc_abort(void);
#define DIE_SAYING(...) __pinion_libc_warnx(__VA_ARGS__), __pinion_libc_abort()

#include "common.h"
#include "elementary.h"

HELPER bool is_surface(const Image *image) {
    return false;
}
HELPER uint4 load_surface(const Image *image, int4 at) {
    __builtin_unreachable();
}
HELPER void store_surface(const Image *image, int4 at, uint4 bits) {
    __builtin_unreachable();
}

#define FROM_LIBM(type, name, symbol, parameters, call, arguments) \
    PURE type __pinion_libc_##symbol parameters(type);             \
    BUILTIN type name parameters(type) {                           \
        return __pinion_libc_##symbol arguments;                   \
    }                                                              \
    BY_HALVES(type, name, parameters, call)

#define LIBM_DOUBLE(name) FROM_LIBM(double, name, name, UNARY, CALL_UNARY, (a))
#define LIBM_1(name) FROM_LIBM(float, name, name##f, UNARY, CALL_UNARY, (a)) LIBM_DOUBLE(name)
#define LIBM_DOUBLE_2(name) FROM_LIBM(double, name, name, BINARY, CALL_BINARY, (a, b))
#define LIBM_2(name) \
    FROM_LIBM(float, name, name##f, BINARY, CALL_BINARY, (a, b)) LIBM_DOUBLE_2(name)

#include "libm.def"

LIBM_1(lgamma)
LIBM_1(tgamma)
LIBM_2(fmod)
LIBM_2(remainder)

// glibc's vector form for floats errs by nearly 3 ulps, where 2 are allowed.
BUILTIN float cbrt(float a) {
    return cbrt((double)a);
}
BY_HALVES(float, cbrt, UNARY, CALL_UNARY)
