// An image as a GPU's kernel holds it: gpu_kernel.h's pinion_gpu_image, and what the entry adds.
#pragma once

#include "pixel.h"

typedef struct {
    Image image;
    ulong handle;
    uint dimensions;    // 0 for a type of image that is always in linear memory
    uint descriptor[8]; // only on AMD: what the handle points at
} Surface;

HELPER const Surface *surface_of(const Image *image) {
    return (const Surface *)image;
}

HELPER bool has_handle(const Image *image) {
    return surface_of(image)->dimensions != 0 && surface_of(image)->handle != 0;
}

// All ones in the bits that a pixel has of each of the four channels.
HELPER uint4 channel_mask(const Image *image) {
    const int4 is_present = (uint4)(0, 1, 2, 3) < channel_count(image);
    return as_uint4(is_present) >> unused_bits(image);
}

#define DIRECT_ACCESS(type)                                                    \
    HELPER type##4 read_##type(const Image *image, int4 at, bool is_clamped) { \
        return read_any_##type(image, at);                                     \
    }                                                                          \
    HELPER void write_##type(const Image *image, int4 at, type##4 color) {     \
        write_any_##type(image, at, color);                                    \
    }

DIRECT_ACCESS(float)
DIRECT_ACCESS(int)
DIRECT_ACCESS(uint)
