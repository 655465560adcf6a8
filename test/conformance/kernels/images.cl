#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable

#define AT (int2)(get_global_id(0), get_global_id(1))
#define INDEX (get_global_id(1) * get_global_size(0) + get_global_id(0))

#define READ_AND_WRITE(suffix, type)                                                    \
    kernel void read_##suffix(read_only image2d_t image, global type *colors) {         \
        colors[INDEX] = read_image##suffix(image, AT);                                  \
    }                                                                                   \
    kernel void write_##suffix(write_only image2d_t image, global const type *colors) { \
        write_image##suffix(image, AT, colors[INDEX]);                                  \
    }

READ_AND_WRITE(f, float4)
READ_AND_WRITE(i, int4)
READ_AND_WRITE(ui, uint4)

// Replaces each coordinate by the colour there.
#define SAMPLE(type, part)                                                             \
    kernel void sample_##type(read_only image##type##_t image, sampler_t sampler,      \
                              global float4 *at) {                                     \
        at[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)].part); \
    }

SAMPLE(1d, x)
SAMPLE(2d, xy)
SAMPLE(3d, xyzw)
SAMPLE(1d_array, xy)
SAMPLE(2d_array, xyzw)

const sampler_t to_edge =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void literal_samplers(read_only image2d_t image, global float *out) {
    const sampler_t blending = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
    out[0] = read_imagef(image, to_edge, (int2)(-5, 100)).x;
    out[1] = read_imagef(image, blending, (float2)(1.0f, 0.25f)).x;
}

kernel void describe(read_only image3d_t image, global int *out) {
    vstore4(get_image_dim(image), 0, out);
    out[4] = get_image_width(image) * get_image_height(image) * get_image_depth(image);
    out[5] = get_image_channel_order(image);
    out[6] = get_image_channel_data_type(image);
}

kernel void write_coordinates(write_only image1d_t line, write_only image3d_t volume) {
    const int4 at = (int4)(AT, get_global_id(2), 0);
    write_imagei(volume, at, at);
    if (at.y + at.z == 0)
        write_imagei(line, at.x, at + 1);
}

// Each halves a pixel, and adds the image's sizes to its first channels.
#define ADD_SIZES(type, at, ...)                                                           \
    kernel void add_##type(read_only image##type##_t in, write_only image##type##_t out) { \
        write_imageui(out, at, read_imageui(in, at) / 2 + (uint4)(__VA_ARGS__));           \
    }

// PoCL 3.1 lacks get_image_width for image buffers.
ADD_SIZES(1d_buffer, (int)get_global_id(0), get_global_size(0), 0, 0, 0)
ADD_SIZES(1d_array, AT, get_image_width(in), get_image_array_size(out), 0, 0)
ADD_SIZES(2d_array, (int4)(AT, get_global_id(2), 0), get_image_dim(out).x, get_image_height(in),
          get_image_array_size(in), 0)
