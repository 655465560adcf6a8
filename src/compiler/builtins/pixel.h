// Reading and writing one pixel of an image.
#pragma once

#include "arithmetic.h"

// kernel.h's pinion_image.
typedef struct {
    global uchar *pixels;
    ulong row_pitch;
    ulong slice_pitch;
    uint extent[3];
    uint pixel_size;
    uint order;
    uint type;
} Image;

HELPER int4 extent_of(const Image *image) {
    return (int4)(image->extent[0], image->extent[1], image->extent[2], 1);
}

HELPER bool contains(const Image *image, int4 at) {
    return (uint)at.x < image->extent[0] & (uint)at.y < image->extent[1] &
           (uint)at.z < image->extent[2];
}

HELPER uint channel_count(const Image *image) {
    return image->order == CLK_R ? 1 : image->order == CLK_RG ? 2 : 4;
}

HELPER uint channel_size(const Image *image) {
    return image->pixel_size >> (channel_count(image) >> 1);
}

HELPER global void *address_of(const Image *image, int4 at) {
    return image->pixels + (ulong)(uint)at.x * image->pixel_size + (uint)at.y * image->row_pitch +
           (uint)at.z * image->slice_pitch;
}

#define CHANNEL_ACCESS(type)                                            \
    HELPER uint4 load_##type(const global type *p, uint count) {        \
        if (count == 4)                                                 \
            return (uint4)(p[0], p[1], p[2], p[3]);                     \
        return (uint4)(p[0], p[count - 1] * (count - 1), 0, 0);         \
    }                                                                   \
    HELPER void store_##type(global type *p, uint count, uint4 bits) {  \
        if (count == 4) {                                               \
            p[0] = bits.x, p[1] = bits.y, p[2] = bits.z, p[3] = bits.w; \
        } else {                                                        \
            p[count - 1] = bits.y, p[0] = bits.x;                       \
        }                                                               \
    }

CHANNEL_ACCESS(uchar)
CHANNEL_ACCESS(ushort)
CHANNEL_ACCESS(uint)

// A GPU may keep an image in a layout of its own. Each family of targets defines these, which move
// the channels' bits in the order that they are stored.
HELPER bool is_surface(const Image *image);
HELPER uint4 load_surface(const Image *image, int4 at);
HELPER void store_surface(const Image *image, int4 at, uint4 bits);

// The channels' bits in RGBA order. They are 0 for a channel that is missing, and outside the
// image, which makes the border colour.
HELPER uint4 load_bits(const Image *image, int4 at) {
    if (!contains(image, at))
        return 0;
    const global void *p = address_of(image, at);
    const uint count = channel_count(image);
    const uint size = channel_size(image);
    const uint4 bits = is_surface(image) ? load_surface(image, at)
                       : size == 4       ? load_uint(p, count)
                       : size == 2       ? load_ushort(p, count)
                                         : load_uchar(p, count);
    return image->order == CLK_BGRA ? bits.zyxw : bits;
}

// A write outside the image is dropped.
HELPER void store_bits(const Image *image, int4 at, uint4 bits) {
    if (!contains(image, at))
        return;
    global void *p = address_of(image, at);
    if (is_surface(image))
        store_surface(image, at, image->order == CLK_BGRA ? bits.zyxw : bits);
    else if (channel_size(image) == 4)
        store_uint(p, channel_count(image), bits);
    else if (channel_size(image) == 2)
        store_ushort(p, channel_count(image), bits);
    else
        store_uchar(p, channel_count(image), image->order == CLK_BGRA ? bits.zyxw : bits);
}

HELPER uint unused_bits(const Image *image) {
    return 32 - 8 * channel_size(image);
}

HELPER int4 sign_extended(const Image *image, uint4 bits) {
    return as_int4(bits << unused_bits(image)) >> (int)unused_bits(image);
}

HELPER bool is_signed_normalized(const Image *image) {
    return image->type == CLK_SNORM_INT8 || image->type == CLK_SNORM_INT16;
}

// The stored value that stands for 1.0.
HELPER float unit_of(const Image *image) {
    return UINT_MAX >> (unused_bits(image) + is_signed_normalized(image));
}

HELPER float4 decode_float(const Image *image, uint4 bits) {
    if (image->type == CLK_FLOAT)
        return as_float4(bits);
    if (image->type == CLK_HALF_FLOAT)
        return __builtin_convertvector(as_half4(__builtin_convertvector(bits, ushort4)), float4);
    const int4 value = is_signed_normalized(image) ? sign_extended(image, bits) : as_int4(bits);
    return max(__builtin_convertvector(value, float4) / unit_of(image), (float4)-1);
}

HELPER uint4 encode_float(const Image *image, float4 color) {
    if (image->type == CLK_FLOAT)
        return as_uint4(color);
    if (image->type == CLK_HALF_FLOAT)
        return __builtin_convertvector(as_ushort4(__builtin_convertvector(color, half4)), uint4);
    const float4 least = is_signed_normalized(image) ? -1 : 0;
    const float4 in_range = color == color ? min(max(color, least), (float4)1) : 0;
    return as_uint4(__builtin_convertvector(rint(in_range * unit_of(image)), int4));
}

HELPER uint4 decode_uint(const Image *image, uint4 bits) {
    return bits;
}

HELPER uint4 encode_uint(const Image *image, uint4 color) {
    return min(color, (uint4)(UINT_MAX >> unused_bits(image)));
}

// SPIR-V before 1.4 leaves the sign to the image's format, and its translator then calls the
// functions for ints.
HELPER bool is_unsigned(const Image *image) {
    return image->type >= CLK_UNSIGNED_INT8;
}

HELPER int4 decode_int(const Image *image, uint4 bits) {
    return is_unsigned(image) ? as_int4(bits) : sign_extended(image, bits);
}

HELPER uint4 encode_int(const Image *image, int4 color) {
    const int4 most = INT_MAX >> unused_bits(image);
    return is_unsigned(image) ? encode_uint(image, as_uint4(color))
                              : as_uint4(clamp(color, ~most, most));
}

// Each family of targets defines read_ and write_, from these two that take any format.
#define PIXEL_ACCESS(type)                                                     \
    HELPER type##4 read_any_##type(const Image *image, int4 at) {              \
        type##4 color = decode_##type(image, load_bits(image, at));            \
        color.w = channel_count(image) == 4 ? color.w : 1;                     \
        return color;                                                          \
    }                                                                          \
    HELPER void write_any_##type(const Image *image, int4 at, type##4 color) { \
        store_bits(image, at, encode_##type(image, color));                    \
    }                                                                          \
    HELPER type##4 read_##type(const Image *image, int4 at, bool is_clamped);  \
    HELPER void write_##type(const Image *image, int4 at, type##4 color);

PIXEL_ACCESS(float)
PIXEL_ACCESS(int)
PIXEL_ACCESS(uint)
