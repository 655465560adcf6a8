// Sampling, as section 8.2 of the OpenCL specification has it, and the image functions.
#include "pixel.h"

// kernel.h's pinion_sampler, with PI's values.
typedef struct {
    uint normalized;
    uint addressing;
    uint filter;
} Sampler;

enum { ADDRESS_CLAMP = 0x1132, ADDRESS_REPEAT, ADDRESS_MIRRORED_REPEAT, FILTER_LINEAR = 0x1141 };

// An image or a sampler is a pointer to one of these structs; the call only changes the type.
BUILTIN PURE const Sampler *__pinion_unwrap(sampler_t sampler);

// To coordinates that count pixels.
HELPER float4 unnormalize(const Image *image, const Sampler *sampler, float4 at) {
    if (!sampler->normalized)
        return at;
    if (sampler->addressing == ADDRESS_REPEAT)
        at -= floor(at);
    else if (sampler->addressing == ADDRESS_MIRRORED_REPEAT)
        at = fabs(at - 2 * rint(at / 2));
    return at * __builtin_convertvector(extent_of(image), float4);
}

// Any coordinate gives some index, even NaN.
HELPER int4 index_below(float4 at) {
    return __builtin_convertvector(clamp(floor(at), (float4)-2, (float4)1e9f), int4);
}

// Whether every index that `address` gives is inside the image.
HELPER bool clamps(const Sampler *sampler) {
    return sampler->addressing != ADDRESS_CLAMP && sampler->addressing != ADDRESS_REPEAT;
}

// Brings an index into the image, unless the border is wanted.
HELPER int4 address(const Image *image, const Sampler *sampler, int4 at) {
    const int4 extent = extent_of(image);
    if (sampler->addressing == ADDRESS_CLAMP)
        return at;
    if (sampler->addressing == ADDRESS_REPEAT)
        return at < 0 ? at + extent : at >= extent ? at - extent : at;
    return clamp(at, (int4)0, extent - 1);
}

// The first `dimensions` coordinates are sampled. In an array the next chooses the layer, which no
// sampler affects.
#define AXES (int4)(0, 1, 2, 3)

HELPER int4 layer_at(const Image *image, int4 at, int dimensions, bool is_array) {
    return is_array ? (AXES == dimensions ? clamp(at, (int4)0, extent_of(image) - 1) : 0) : 0;
}

// The pixel that an index within a layer stands for.
HELPER int4 in_layer(const Image *image, const Sampler *sampler, int4 at, int dimensions,
                     int4 layer) {
    return AXES < dimensions ? address(image, sampler, at) : layer;
}

HELPER int4 nearest(const Image *image, const Sampler *sampler, float4 at, int dimensions,
                    int4 layer) {
    return in_layer(image, sampler, index_below(unnormalize(image, sampler, at)), dimensions,
                    layer);
}

HELPER float4 interpolate(const Image *image, const Sampler *sampler, float4 at, int dimensions,
                          int4 layer) {
    const float4 corner = AXES < dimensions ? unnormalize(image, sampler, at) - 0.5f : 0;
    const float4 past = corner - floor(corner);
    float4 color = 0;
#pragma nounroll
    for (int tap = 0; tap < 1 << dimensions; ++tap) {
        const int4 step = (int4)(tap, tap >> 1, tap >> 2, 0) & 1;
        const float4 weights = step != 0 ? past : 1 - past;
        const int4 pixel = in_layer(image, sampler, index_below(corner) + step, dimensions, layer);
        color += weights.x * weights.y * weights.z * read_float(image, pixel, clamps(sampler));
    }
    return color;
}

// From here on, `width` is that of a coordinate's vector type, and `n` counts a layer's dimensions.

// A coordinate of any width, as four.
#define WIDEN_(at) at, 0, 0, 0
#define WIDEN_2(at) at, 0, 0
#define WIDEN_4(at) at.xyz, 0

#define UNSAMPLED_READ(image_t, width, suffix, type)                                  \
    BUILTIN type##4 read_image##suffix(image_t image, int##width at) {                \
        return read_##type(__pinion_unwrap(image), (int4)(WIDEN_##width(at)), false); \
    }

#define WRITE(image_t, width, suffix, type)                                         \
    BUILTIN void write_image##suffix(image_t image, int##width at, type##4 color) { \
        const Image *i = __pinion_unwrap(image);                                    \
        write_##type(i, (int4)(WIDEN_##width(at)), color);                          \
    }

#define ACCESS(image_t, ...)                        \
    UNSAMPLED_READ(read_only image_t, __VA_ARGS__)  \
    UNSAMPLED_READ(read_write image_t, __VA_ARGS__) \
    WRITE(read_write image_t, __VA_ARGS__)          \
    WRITE(write_only image_t, __VA_ARGS__)

#define SAMPLE(image_t, width, n, is_array, suffix, type, filters)                             \
    BUILTIN type##4 read_image##suffix(image_t image, sampler_t sampler, int##width given) {   \
        const Image *i = __pinion_unwrap(image);                                               \
        const Sampler *s = __pinion_unwrap(sampler);                                           \
        const int4 at = (int4)(WIDEN_##width(given));                                          \
        const int4 layer = layer_at(i, at, n, is_array);                                       \
        return read_##type(i, in_layer(i, s, at, n, layer), clamps(s));                        \
    }                                                                                          \
    BUILTIN type##4 read_image##suffix(image_t image, sampler_t sampler, float##width given) { \
        const Image *i = __pinion_unwrap(image);                                               \
        const Sampler *s = __pinion_unwrap(sampler);                                           \
        const float4 at = (float4)(WIDEN_##width(given));                                      \
        const int4 layer = layer_at(i, index_below(rint(at)), n, is_array);                    \
        if (filters && s->filter == FILTER_LINEAR)                                             \
            return as_##type##4(interpolate(i, s, at, n, layer));                              \
        return read_##type(i, nearest(i, s, at, n, layer), clamps(s));                         \
    }

// Halves go through floats.
#define READ_HALF(parameters, arguments)                              \
    BUILTIN half4 read_imageh parameters {                            \
        return __builtin_convertvector(read_imagef arguments, half4); \
    }
#define WRITE_HALF(image_t, width)                                         \
    BUILTIN void write_imageh(image_t image, int##width at, half4 color) { \
        write_imagef(image, at, __builtin_convertvector(color, float4));   \
    }

#define IMAGE_QUERY(result, name, image_t, answer)   \
    BUILTIN result get_image_##name(image_t image) { \
        const Image *i = __pinion_unwrap(image);     \
        return answer;                               \
    }

// clang-format off
#define QUERIES_1D(image_t)                                   \
    BUILTIN PURE const Image *__pinion_unwrap(image_t image); \
    IMAGE_QUERY(int, width, image_t, i->extent[0])            \
    IMAGE_QUERY(int, channel_order, image_t, i->order)        \
    IMAGE_QUERY(int, channel_data_type, image_t, i->type)
#define QUERIES_1D_ARRAY(image_t) \
    QUERIES_1D(image_t)           \
    IMAGE_QUERY(size_t, array_size, image_t, i->extent[1])
#define QUERIES_2D(image_t)                         \
    QUERIES_1D(image_t)                             \
    IMAGE_QUERY(int, height, image_t, i->extent[1]) \
    IMAGE_QUERY(int2, dim, image_t, extent_of(i).xy)
#define QUERIES_2D_ARRAY(image_t) \
    QUERIES_2D(image_t)           \
    IMAGE_QUERY(size_t, array_size, image_t, i->extent[2])
#define QUERIES_3D(image_t)                         \
    QUERIES_1D(image_t)                             \
    IMAGE_QUERY(int, height, image_t, i->extent[1]) \
    IMAGE_QUERY(int, depth, image_t, i->extent[2])  \
    IMAGE_QUERY(int4, dim, image_t, (int4)(extent_of(i).xyz, 0))

#define IMAGE(image_t, width, QUERIES)                                \
    QUERIES(read_only image_t)                                        \
    QUERIES(write_only image_t)                                       \
    QUERIES(read_write image_t)                                       \
    ACCESS(image_t, width, f, float)                                  \
    ACCESS(image_t, width, i, int)                                    \
    ACCESS(image_t, width, ui, uint)                                  \
    READ_HALF((read_only image_t image, int##width at), (image, at))  \
    READ_HALF((read_write image_t image, int##width at), (image, at)) \
    WRITE_HALF(read_write image_t, width)                             \
    WRITE_HALF(write_only image_t, width)

#define SAMPLED_IMAGE(image_t, width, QUERIES, n, is_array)                          \
    IMAGE(image_t, width, QUERIES)                                                   \
    SAMPLE(read_only image_t, width, n, is_array, f, float, true)                    \
    SAMPLE(read_only image_t, width, n, is_array, i, int, false)                     \
    SAMPLE(read_only image_t, width, n, is_array, ui, uint, false)                   \
    READ_HALF((read_only image_t image, sampler_t s, int##width at), (image, s, at)) \
    READ_HALF((read_only image_t image, sampler_t s, float##width at), (image, s, at))

IMAGE(image1d_buffer_t, , QUERIES_1D)
SAMPLED_IMAGE(image1d_t, , QUERIES_1D, 1, false)
SAMPLED_IMAGE(image1d_array_t, 2, QUERIES_1D_ARRAY, 1, true)
SAMPLED_IMAGE(image2d_t, 2, QUERIES_2D, 2, false)
SAMPLED_IMAGE(image2d_array_t, 4, QUERIES_2D_ARRAY, 2, true)
SAMPLED_IMAGE(image3d_t, 4, QUERIES_3D, 3, false)
// clang-format on
