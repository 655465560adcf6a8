// Exposure, a Gaussian blur and a tone curve, in linear light with the alpha multiplied in. Grids
// may be rounded up, so each kernel checks its bounds.

constant sampler_t clamped =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

#define AT_A_PIXEL_OF(image)                                               \
    const int2 at = (int2)(get_global_id(0), get_global_id(1));            \
    if (at.x >= get_image_width(image) || at.y >= get_image_height(image)) \
    return

// `linear` has the light that each of the 256 codes stands for.
kernel void expose(read_only image2d_t in, write_only image2d_t out, global const float *linear,
                   float gain) {
    AT_A_PIXEL_OF(out);
    const uint4 code = read_imageui(in, clamped, at);
    const float4 light =
        (float4)(linear[code.x] * gain, linear[code.y] * gain, linear[code.z] * gain, 1);
    write_imagef(out, at, light * (code.w / 255.f));
}

kernel void blur(read_only image2d_t in, write_only image2d_t out, global const float *weights,
                 int radius, int2 direction) {
    AT_A_PIXEL_OF(out);
    float4 sum = 0;
    for (int i = -radius; i <= radius; ++i)
        sum += weights[i + radius] * read_imagef(in, clamped, at + i * direction);
    write_imagef(out, at, sum);
}

// The curve's entries are spaced by the square root of the light, to have more in the shadows.
kernel void tone(read_only image2d_t in, write_only image2d_t out, global const uchar *curve,
                 int last_entry) {
    AT_A_PIXEL_OF(out);
    const float4 pixel = read_imagef(in, clamped, at);
    const float3 light = clamp(pixel.xyz / fmax(pixel.w, 1e-9f), 0.f, 1.f);
    const int3 entry = convert_int3(sqrt(light) * last_entry + 0.5f);
    write_imageui(
        out, at,
        (uint4)(curve[entry.x], curve[entry.y], curve[entry.z], (uint)(pixel.w * 255 + 0.5f)));
}
