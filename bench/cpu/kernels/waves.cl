kernel void waves(global float *out, global const float *in, int count) {
    const float x = in[get_global_id(0)];
    float sum = 0;
    for (int k = 1; k <= count; ++k)
        sum += sin(k * x) * cos(x + k) + pow(x + 1, 0.1f * k);
    out[get_global_id(0)] = sum;
}
