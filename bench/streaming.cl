// Streaming by copy, as most solvers do it: one pass that pulls each population from its neighbour
// in one lattice, collides, and writes to a second. It follows the solver's own kernels.

kernel void pull_and_collide(global const float *from, global float *to, global const uchar *solid,
                             float omega, float force, long pitch, long stride) {
    const long i = get_global_id(0);
    float f[Q], result[Q];
#pragma unroll
    for (int q = 0; q < Q; ++q)
        f[q] = from[q * stride + pitch + 1 + i - cy[q] * pitch - cx[q]];
    relax(f, result, solid[i], omega, force);
#pragma unroll
    for (int q = 0; q < Q; ++q)
        to[q * stride + pitch + 1 + i] = result[q];
}
