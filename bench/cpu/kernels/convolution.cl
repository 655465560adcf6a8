kernel void convolution(global float *out, global const float *in, constant float *weights,
                        int width, int height, int radius) {
    const int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int j = -radius; j <= radius; ++j)
        for (int i = -radius; i <= radius; ++i)
            sum += weights[(j + radius) * (2 * radius + 1) + i + radius] *
                   in[clamp(y + j, 0, height - 1) * width + clamp(x + i, 0, width - 1)];
    out[y * width + x] = sum;
}
