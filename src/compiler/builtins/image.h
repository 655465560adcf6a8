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

// Brings an index into the image, unless the border is wanted.
HELPER int4 address(const Image *image, const Sampler *sampler, int4 at) {
    const int4 extent = extent_of(image);
    if (sampler->addressing == ADDRESS_CLAMP)
        return at;
    if (sampler->addressing == ADDRESS_REPEAT)
        return at < 0 ? at + extent : at >= extent ? at - extent : at;
    return clamp(at, (int4)0, extent - 1);
}

HELPER int4 nearest(const Image *image, const Sampler *sampler, float4 at) {
    return address(image, sampler, index_below(unnormalize(image, sampler, at)));
}

HELPER float4 interpolate(const Image *image, const Sampler *sampler, float4 at, int dimensions) {
    const int4 used = (int4)(0, 1, 2, 3) < dimensions;
    const float4 corner = used ? unnormalize(image, sampler, at) - 0.5f : 0;
    const float4 past = corner - floor(corner);
    float4 color = 0;
#pragma nounroll
    for (int tap = 0; tap < 1 << dimensions; ++tap) {
        const int4 step = (int4)(tap, tap >> 1, tap >> 2, 0) & 1;
        const float4 weights = step != 0 ? past : 1 - past;
        color += weights.x * weights.y * weights.z *
                 read_float(image, address(image, sampler, index_below(corner) + step));
    }
    return color;
}

// Coordinates of any dimension, as four.
#define WIDEN_1(at) at, 0, 0, 0
#define WIDEN_2(at) at, 0, 0
#define WIDEN_3(at) at.xyz, 0

#define UNSAMPLED_READ(image_t, n, width, suffix, type)                    \
    BUILTIN type##4 read_image##suffix(image_t image, int##width at) {     \
        return read_##type(__pinion_unwrap(image), (int4)(WIDEN_##n(at))); \
    }

#define SAMPLED_READ(image_t, n, width, suffix, type, filters)                              \
    UNSAMPLED_READ(image_t, n, width, suffix, type)                                         \
    BUILTIN type##4 read_image##suffix(image_t image, sampler_t sampler, int##width at) {   \
        const Image *i = __pinion_unwrap(image);                                            \
        return read_##type(i, address(i, __pinion_unwrap(sampler), (int4)(WIDEN_##n(at)))); \
    }                                                                                       \
    BUILTIN type##4 read_image##suffix(image_t image, sampler_t sampler, float##width at) { \
        const Image *i = __pinion_unwrap(image);                                            \
        const Sampler *s = __pinion_unwrap(sampler);                                        \
        if (filters && s->filter == FILTER_LINEAR)                                          \
            return as_##type##4(interpolate(i, s, (float4)(WIDEN_##n(at)), n));             \
        return read_##type(i, nearest(i, s, (float4)(WIDEN_##n(at))));                      \
    }

#define WRITE(image_t, n, width, suffix, type)                                      \
    BUILTIN void write_image##suffix(image_t image, int##width at, type##4 color) { \
        const Image *i = __pinion_unwrap(image);                                    \
        store_bits(i, (int4)(WIDEN_##n(at)), encode_##type(i, color));              \
    }

#define ACCESS(n, width, suffix, type, filters)                            \
    SAMPLED_READ(read_only image##n##d_t, n, width, suffix, type, filters) \
    UNSAMPLED_READ(read_write image##n##d_t, n, width, suffix, type)       \
    WRITE(read_write image##n##d_t, n, width, suffix, type)                \
    WRITE(write_only image##n##d_t, n, width, suffix, type)

// Halves go through floats.
#define READ_HALF(parameters, arguments)                              \
    BUILTIN half4 read_imageh parameters {                            \
        return __builtin_convertvector(read_imagef arguments, half4); \
    }
#define WRITE_HALF(image_t, width)                                         \
    BUILTIN void write_imageh(image_t image, int##width at, half4 color) { \
        write_imagef(image, at, __builtin_convertvector(color, float4));   \
    }
#define HALF_ACCESS(image_t, width)                                                    \
    READ_HALF((read_only image_t image, int##width at), (image, at))                   \
    READ_HALF((read_write image_t image, int##width at), (image, at))                  \
    READ_HALF((read_only image_t image, sampler_t s, int##width at), (image, s, at))   \
    READ_HALF((read_only image_t image, sampler_t s, float##width at), (image, s, at)) \
    WRITE_HALF(read_write image_t, width)                                              \
    WRITE_HALF(write_only image_t, width)

#define FIELD(image_t, name, field)               \
    BUILTIN int get_image_##name(image_t image) { \
        return __pinion_unwrap(image)->field;     \
    }

#define QUERIES_1(image_t)                                    \
    BUILTIN PURE const Image *__pinion_unwrap(image_t image); \
    FIELD(image_t, width, extent[0])                          \
    FIELD(image_t, channel_order, order)                      \
    FIELD(image_t, channel_data_type, type)
#define QUERIES_2(image_t)                           \
    QUERIES_1(image_t)                               \
    FIELD(image_t, height, extent[1])                \
    BUILTIN int2 get_image_dim(image_t image) {      \
        return extent_of(__pinion_unwrap(image)).xy; \
    }
#define QUERIES_3(image_t)                                       \
    QUERIES_1(image_t)                                           \
    FIELD(image_t, height, extent[1])                            \
    FIELD(image_t, depth, extent[2])                             \
    BUILTIN int4 get_image_dim(image_t image) {                  \
        return (int4)(extent_of(__pinion_unwrap(image)).xyz, 0); \
    }

// clang-format off
#define IMAGE(n, width)                   \
    QUERIES_##n(read_only image##n##d_t)  \
    QUERIES_##n(write_only image##n##d_t) \
    QUERIES_##n(read_write image##n##d_t) \
    ACCESS(n, width, f, float, true)      \
    ACCESS(n, width, i, int, false)       \
    ACCESS(n, width, ui, uint, false)     \
    HALF_ACCESS(image##n##d_t, width)
// clang-format on

IMAGE(1, )
IMAGE(2, 2)
IMAGE(3, 4)
