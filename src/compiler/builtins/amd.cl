// The built-in functions for AMD. Its surfaces widen each channel to 32 bits, and narrow it again.
#define MAX_SUB_GROUPS 32
#include "prelude.h"

PURE float hardware_exp2(float) __asm("llvm.amdgcn.exp2.f32");
PURE float hardware_recip(float) __asm("llvm.amdgcn.rcp.f32");
PURE float hardware_rsqrt(float) __asm("llvm.amdgcn.rsq.f32");

#include "common.h"
#include "gpu_math.h"
#include "surface.h"

// False on the architectures that have no instructions for images.
PURE bool __pinion_has_surfaces(void);

#define INTRINSIC(operation, n) __asm("llvm.amdgcn.image." #operation "." #n "d.v4f32.i32")
#define INTRINSICS(n, ...)                                                             \
    float4 load_##n##d(int channels, __VA_ARGS__, uint8, int, int) INTRINSIC(load, n); \
    void store_##n##d(float4, int channels, __VA_ARGS__, uint8, int, int) INTRINSIC(store, n);

INTRINSICS(1, int x)
INTRINSICS(2, int x, int y)
INTRINSICS(3, int x, int y, int z)

enum { ALL_CHANNELS = 0xF };

HELPER uint8 descriptor_of(const Image *image) {
    const uint *word = surface_of(image)->descriptor;
    return (uint8)(word[0], word[1], word[2], word[3], word[4], word[5], word[6], word[7]);
}

HELPER bool is_surface(const Image *image) {
    return __pinion_has_surfaces() && has_handle(image);
}

HELPER uint4 load_surface(const Image *image, int4 at) {
    const uint dimensions = surface_of(image)->dimensions;
    const uint8 descriptor = descriptor_of(image);
    const float4 wide = dimensions == 1 ? load_1d(ALL_CHANNELS, at.x, descriptor, 0, 0)
                        : dimensions == 2
                            ? load_2d(ALL_CHANNELS, at.x, at.y, descriptor, 0, 0)
                            : load_3d(ALL_CHANNELS, at.x, at.y, at.z, descriptor, 0, 0);
    const uint4 bits = image->type == CLK_HALF_FLOAT ? encode_float(image, wide) : as_uint4(wide);
    return bits & channel_mask(image);
}

HELPER void store_surface(const Image *image, int4 at, uint4 bits) {
    const uint dimensions = surface_of(image)->dimensions;
    const uint8 descriptor = descriptor_of(image);
    const float4 wide = image->type == CLK_HALF_FLOAT ? decode_float(image, bits) : as_float4(bits);
    if (dimensions == 1)
        store_1d(wide, ALL_CHANNELS, at.x, descriptor, 0, 0);
    else if (dimensions == 2)
        store_2d(wide, ALL_CHANNELS, at.x, at.y, descriptor, 0, 0);
    else
        store_3d(wide, ALL_CHANNELS, at.x, at.y, at.z, descriptor, 0, 0);
}
