#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

#define MATH(name, type)                                           \
    kernel void name(global const type *in, global type *out) {    \
        const size_t i = get_global_id(0), n = get_global_size(0); \
        const type x = in[i];                                      \
        out[i] = sqrt(x);                                          \
        out[i + n] = exp(x);                                       \
        out[i + 2 * n] = log(x);                                   \
        out[i + 3 * n] = sin(x);                                   \
        out[i + 4 * n] = cos(x);                                   \
        out[i + 5 * n] = pow(x, (type)2.5);                        \
        out[i + 6 * n] = tanh(x);                                  \
        out[i + 7 * n] = atan2(x, (type) - 2);                     \
        out[i + 8 * n] = fma(x, x, (type)1);                       \
        out[i + 9 * n] = fmod(x, (type)0.75);                      \
        out[i + 10 * n] = rsqrt(x);                                \
        out[i + 11 * n] = floor(x) + fmin(x, (type)2);             \
    }

MATH(math_float, float)
MATH(math_double, double)

// `zero` keeps the compiler from working these out beforehand.
kernel void integers(global int *out, int zero) {
    *out++ = abs(zero - 5);
    *out++ = clamp(zero + 20, 1, 9);
    *out++ = max(zero, -3) + min(zero + 7, 4);
    *out++ = clz(zero + 0xFFFF);
    *out++ = popcount(zero + 0x70F);
    *out++ = rotate(zero + 0x40000001, 2);
    *out++ = mul_hi(zero + 0x40000000, 16);
    *out++ = mad24(zero + 100, 200, 3);
    *out++ = add_sat((uchar)(zero + 200), (uchar)100);
    *out++ = convert_char_sat(zero - 1000);
    *out++ = convert_int_rte(zero + 2.5f) + convert_int_rtp(zero + 2.1f);
    *out++ = select(1, 2, zero) + any((int2)(zero, -1)) + isnan(zero / 0.0f);
}

kernel void vectors(global float *out, constant float *in, global half *halves) {
    const float4 a = vload4(0, in + 1), b = vload4(1, in + 1);
    vstore4(mix(a, b, 0.5f), 0, out + 1);
    vstore3(cross(a.xyz, b.xyz), 0, out + 5);
    out[8] = dot(a, b);
    out[9] = length((float2)(a.z, a.w));
    vstore2(exp2(shuffle(a, (uint2)(3, 0))), 5, out);
    float whole;
    out[12] = fract(a.y + 0.25f, &whole) * 10 + whole;
    vstore_half(a.x + 0.5f, 1, halves);
    out[13] = vload_half(1, halves);
}

kernel void atomics(global int *totals, global long *wide, global int *tickets) {
    local int in_group;
    const int i = get_global_id(0);
    if (get_local_id(0) == 0)
        in_group = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&in_group, i);
    tickets[atomic_inc(&totals[0])] = 1;
    atomic_max(&totals[1], i);
    atomic_xor(&totals[2], i + 1);
    for (int seen = 0, old = -1; seen != old;)
        seen = atomic_cmpxchg(&totals[3], old = seen, seen + 2);
    atom_add(wide, 1L << 32);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        atomic_add(&totals[4], in_group);
}

kernel void copy_through_local(global const int *in, global int *out) {
    local int staged[64];
    event_t copied = async_work_group_copy(staged, in + get_group_id(0) * 64, 64, 0);
    wait_group_events(1, &copied);
    out[get_global_id(0)] = staged[63 - get_local_id(0)];
}

kernel void print(global int *result, int n) {
    *result = printf("%d %5.2f %#hhx %lu %c %s %v3hld\n", n, 2.5f, (char)n, 1UL << 40, 'c', "text",
                     (int3)(1, n, 3));
}
