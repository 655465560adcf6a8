// The built-in functions for the host. Its elementary functions are the C library's, which has
// vector forms for the loop vectoriser to call.
#include "atomic.h"
#include "image.h"
#include "work_item.h"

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

#define LIBM_1(name)                                        \
    FROM_LIBM(float, name, name##f, UNARY, CALL_UNARY, (a)) \
    FROM_LIBM(double, name, name, UNARY, CALL_UNARY, (a))
#define LIBM_2(name)                                             \
    FROM_LIBM(float, name, name##f, BINARY, CALL_BINARY, (a, b)) \
    FROM_LIBM(double, name, name, BINARY, CALL_BINARY, (a, b))

#include "libm.def"

LIBM_1(lgamma)
LIBM_1(tgamma)
LIBM_2(fmod)
LIBM_2(remainder)
