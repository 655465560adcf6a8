constant sampler_t edge =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

// A bilateral filter.
kernel void image_filter(global float4 *out, read_only image2d_t in, int radius) {
    const int x = get_global_id(0), y = get_global_id(1);
    const float4 centre = read_imagef(in, edge, (int2)(x, y));
    float4 sum = 0;
    float total = 0;
    for (int j = -radius; j <= radius; ++j) {
        for (int i = -radius; i <= radius; ++i) {
            const float4 pixel = read_imagef(in, edge, (int2)(x + i, y + j));
            const float weight = 1 / (1 + dot(pixel - centre, pixel - centre));
            sum += weight * pixel;
            total += weight;
        }
    }
    out[y * get_global_size(0) + x] = sum / total;
}
