// What the conformance kernels leave out of the GPU targets' own code.
global int counter = 5;
constant float table[] = {1, 2, 3};
global int *constant pointer_to_counter = &counter;

kernel void natives(global float4 *x) {
    const float4 a = x[0];
    x[0] = native_sin(a) + native_cos(a) + native_tan(a) + native_exp(a) + native_exp2(a) +
           native_exp10(a) + native_log(a) + native_log2(a) + native_log10(a) + native_powr(a, a) +
           native_sqrt(a) + native_rsqrt(a) + native_recip(a) + half_exp(a) + half_sin(a.x);
}

#define EVERY_FUNCTION(name, type)                                                                 \
    kernel void name(global type *x, int n) {                                                      \
        const type a = x[0], b = x[1];                                                             \
        type whole;                                                                                \
        int exponent;                                                                              \
        x[0] = acos(a) + acosh(a) + asin(a) + asinh(a) + atan(a) + atanh(a) + cbrt(a) + cosh(a) +  \
               erf(a) + erfc(a) + exp2(a) + exp10(a) + expm1(a) + log2(a) + log10(a) + log1p(a) +  \
               sinh(a) + tan(a) + hypot(a, b) + lgamma(a) + tgamma(a) + remainder(a, b) +          \
               round(a) + ldexp(a, n) + pown(a, n) + rootn(a, n) + sinpi(a) + nextafter(a, b) +    \
               frexp(a, &exponent) + modf(a, &whole) + sincos(a, &whole) + ilogb(a) + isnormal(a); \
    }

EVERY_FUNCTION(floats, float)
EVERY_FUNCTION(doubles, double)

kernel void fences_and_variables(global int *out, int n) {
    int own[100];
    for (int i = 0; i < n; ++i)
        own[out[i]] = table[i];
    mem_fence(CLK_LOCAL_MEM_FENCE);
    out[0] = own[n] + atomic_inc(pointer_to_counter);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
}

kernel void much_local_memory(global int *out, local int *more) {
    local int big[15000];
    big[out[0]] = more[out[1]];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[2] = big[out[3]];
}

kernel void every_image(read_write image1d_t line, read_write image3d_t volume) {
    write_imagef(line, 1, read_imagef(volume, (int4)2));
    write_imageui(volume, (int4)3, read_imageui(line, 4));
}

kernel void between_lanes(global float *x, local float *shared) {
    shared[get_local_id(0)] = native_exp(x[get_global_id(0)]);
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = shared[get_local_id(0) ^ 1];
}
