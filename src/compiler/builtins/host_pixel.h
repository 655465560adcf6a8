// The host's reads and writes of a pixel. Vector code for every format at every access would take
// most of a build's time, so only the commonest formats are inline, and the rest share a function.
#include "pixel.h"

HELPER bool is_surface(const Image *image) {
    return false;
}
HELPER uint4 load_surface(const Image *image, int4 at) {
    __builtin_unreachable();
}
HELPER void store_surface(const Image *image, int4 at, uint4 bits) {
    __builtin_unreachable();
}

// A shared function is told of its pixel in scalars, since an image whose address was taken could
// not stay in registers.
#define SHARED __attribute__((noinline))

HELPER Image image_of_one(global uchar *pixel, uint size, uint order, uint format) {
    return (Image){pixel, .extent = {1, 1, 1}, .pixel_size = size, .order = order, .type = format};
}

HELPER bool has_format(const Image *image, uint order, uint format) {
    return image->order == order && image->type == format;
}

// Where the format is known, a pixel is an element of its row, so that the lanes' stride is too.
HELPER global void *row_of(const Image *image, int4 at) {
    return address_of(image, (int4)(0, at.yzw));
}

// `plain` is the format whose channels are values of T, and `bytes` the usual one of 8 bits. A read
// outside the image takes the first pixel and discards it, which saves the lanes from diverging.
#define HOST_ACCESS(T, plain, bytes)                                                           \
    SHARED T##4 __pinion_read_##T(global void *p, uint size, uint order, uint format) {        \
        const Image image = image_of_one(p, size, order, format);                              \
        return read_any_##T(&image, 0);                                                        \
    }                                                                                          \
    SHARED void __pinion_write_##T(global void *p, uint size, uint order, uint format,         \
                                   T##4 color) {                                               \
        const Image image = image_of_one(p, size, order, format);                              \
        write_any_##T(&image, 0, color);                                                       \
    }                                                                                          \
    HELPER T##4 read_inside_##T(const Image *image, int4 at) {                                 \
        if (has_format(image, CLK_RGBA, plain))                                                \
            return ((global T##4 *)row_of(image, at))[at.x];                                   \
        const bool is_single = has_format(image, CLK_R, plain);                                \
        if (!is_single && !has_format(image, CLK_RGBA, bytes))                                 \
            return __pinion_read_##T(address_of(image, at), image->pixel_size, image->order,   \
                                     image->type);                                             \
        const uint word = ((global uint *)row_of(image, at))[at.x];                            \
        const Image of_bytes = image_of_one(0, 4, CLK_RGBA, bytes);                            \
        return is_single ? (T##4)(as_##T(word), 0, 0, 1)                                       \
                         : decode_##T(&of_bytes, (uint4)word >> (uint4)(0, 8, 16, 24) & 0xff); \
    }                                                                                          \
    HELPER T##4 read_##T(const Image *image, int4 at, bool is_clamped) {                       \
        const bool is_inside = is_clamped || contains(image, at);                              \
        const T##4 color = read_inside_##T(image, is_inside ? at : 0);                         \
        return is_inside ? color : (T##4)(0, 0, 0, channel_count(image) != 4);                 \
    }                                                                                          \
    HELPER void write_##T(const Image *image, int4 at, T##4 color) {                           \
        if (!contains(image, at))                                                              \
            return;                                                                            \
        global void *row = row_of(image, at);                                                  \
        if (has_format(image, CLK_RGBA, plain))                                                \
            ((global T##4 *)row)[at.x] = color;                                                \
        else if (has_format(image, CLK_R, plain))                                              \
            ((global T *)row)[at.x] = color.x;                                                 \
        else                                                                                   \
            __pinion_write_##T(address_of(image, at), image->pixel_size, image->order,         \
                               image->type, color);                                            \
    }

HOST_ACCESS(float, CLK_FLOAT, CLK_UNORM_INT8)
HOST_ACCESS(int, CLK_SIGNED_INT32, CLK_SIGNED_INT8)
HOST_ACCESS(uint, CLK_UNSIGNED_INT32, CLK_UNSIGNED_INT8)
