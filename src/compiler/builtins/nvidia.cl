// The built-in functions for NVIDIA. Its surfaces move a pixel's bytes as they are.
#define MAX_SUB_GROUPS 32
#include "prelude.h"

PURE float hardware_exp2(float) __asm("llvm.nvvm.ex2.approx.ftz.f");
PURE float hardware_recip(float) __asm("llvm.nvvm.rcp.approx.ftz.f");
PURE float hardware_rsqrt(float) __asm("llvm.nvvm.rsqrt.approx.ftz.f");

// A trap may lose what printf has buffered, so the driver's own handler writes the message.
void __pinion_assertfail(ulong condition, ulong file, uint line, ulong function, ulong char_size);
#define DIE_SAYING(...) __pinion_assertfail((ulong)condition, (ulong)file, line, (ulong)function, 1)

#include "common.h"
#include "gpu_math.h"
#include "surface.h"

// Both take a pixel's bytes as words, and give them. The target layer makes intrinsics of them.
#define ACCESS_AS(operation, name, n, type)                                                   \
    ({                                                                                        \
        uint4 operation##_##n##_##type(ulong, int4,                                           \
                                       uint4) __asm("__pinion_nvvm." name "." #n "d." #type); \
        operation##_##n##_##type(surface_of(image)->handle, at, words);                       \
    })
#define ACCESS_IN(operation, name, n)                                \
    (image->pixel_size == 16  ? ACCESS_AS(operation, name, n, v4i32) \
     : image->pixel_size == 8 ? ACCESS_AS(operation, name, n, v2i32) \
     : image->pixel_size == 4 ? ACCESS_AS(operation, name, n, i32)   \
     : image->pixel_size == 2 ? ACCESS_AS(operation, name, n, i16)   \
                              : ACCESS_AS(operation, name, n, i8))
#define ACCESS_WORDS(operation, name)                                  \
    HELPER uint4 operation(const Image *image, int4 at, uint4 words) { \
        const uint dimensions = surface_of(image)->dimensions;         \
        at.x *= image->pixel_size;                                     \
        return dimensions == 1   ? ACCESS_IN(operation, name, 1)       \
               : dimensions == 2 ? ACCESS_IN(operation, name, 2)       \
                                 : ACCESS_IN(operation, name, 3);      \
    }

ACCESS_WORDS(load_words, "suld")
ACCESS_WORDS(store_words, "sust.b")

HELPER bool is_surface(const Image *image) {
    return has_handle(image);
}

HELPER uint4 load_surface(const Image *image, int4 at) {
    const uint4 words = load_words(image, at, 0);
    const uint4 shifted = channel_size(image) == 4   ? words
                          : channel_size(image) == 2 ? words.xxyy >> (uint4)(0, 16, 0, 16)
                                                     : words.xxxx >> (uint4)(0, 8, 16, 24);
    return shifted & channel_mask(image);
}

HELPER void store_surface(const Image *image, int4 at, uint4 bits) {
    bits &= channel_mask(image);
    store_words(image, at,
                channel_size(image) == 4 ? bits
                : channel_size(image) == 2
                    ? (uint4)(bits.even | bits.odd << 16, 0, 0)
                    : (uint4)(bits.x | bits.y << 8 | bits.z << 16 | bits.w << 24, 0, 0, 0));
}
