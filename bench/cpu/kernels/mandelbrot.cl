#pragma OPENCL FP_CONTRACT OFF

kernel void mandelbrot(global float *out, float step, int limit) {
    const int column = get_global_id(0), row = get_global_id(1);
    const float re = -2 + column * step, im = -1.25f + row * step;
    float x = 0, y = 0;
    int n = 0;
    for (; n < limit && x * x + y * y <= 4; ++n) {
        const float next = x * x - y * y + re;
        y = 2 * x * y + im;
        x = next;
    }
    out[row * get_global_size(0) + column] = n;
}
