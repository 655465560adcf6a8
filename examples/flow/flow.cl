// D2Q9 with BGK collision and Guo's forcing. A population is stored less its weight, which keeps
// single precision accurate near rest.

#define Q 9
#define POPULATIONS                                                                           \
    global float *f0, global float *f1, global float *f2, global float *f3, global float *f4, \
        global float *f5, global float *f6, global float *f7, global float *f8
#define AT(i) {f0[i], f1[i], f2[i], f3[i], f4[i], f5[i], f6[i], f7[i], f8[i]}

constant float weight[Q] = {4.f / 9,  1.f / 9,  1.f / 9,  1.f / 9, 1.f / 9,
                            1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};
constant int cx[Q] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
constant int cy[Q] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
constant int opposite[Q] = {0, 3, 4, 1, 2, 7, 8, 5, 6};

typedef struct {
    float excess; // of the density over 1
    float ux, uy;
} Moments;

Moments moments_of(const float *f, float force) {
    const float excess = f[0] + f[1] + f[2] + f[3] + f[4] + f[5] + f[6] + f[7] + f[8];
    const float inverse = 1 / (1 + excess);
    return (Moments){excess, (f[1] - f[3] + f[5] - f[6] - f[7] + f[8] + force / 2) * inverse,
                     (f[2] - f[4] + f[5] + f[6] - f[7] - f[8]) * inverse};
}

float equilibrium(int q, Moments m) {
    const float cu = cx[q] * m.ux + cy[q] * m.uy;
    const float shape = cu * (3 + 4.5f * cu) - 1.5f * (m.ux * m.ux + m.uy * m.uy);
    return weight[q] * (m.excess + (1 + m.excess) * shape);
}

// A solid cell sends each population back the way that it came.
void relax(const float *f, float *result, bool is_solid, float omega, float force) {
    const Moments m = moments_of(f, force);
#pragma unroll
    for (int q = 0; q < Q; ++q) {
        const float cu = cx[q] * m.ux + cy[q] * m.uy;
        const float push =
            (1 - omega / 2) * force * weight[q] * (3 * (cx[q] - m.ux) + 9 * cu * cx[q]);
        const float relaxed = f[q] + omega * (equilibrium(q, m) - f[q]) + push;
        result[q] = is_solid ? f[opposite[q]] : relaxed;
    }
}

void store(POPULATIONS, size_t i, const float *f) {
    f0[i] = f[0], f1[i] = f[1], f2[i] = f[2], f3[i] = f[3], f4[i] = f[4];
    f5[i] = f[5], f6[i] = f[6], f7[i] = f[7], f8[i] = f[8];
}

// A parabola across the channel, whose first and last rows are its walls.
kernel void start(POPULATIONS, float peak) {
    const size_t y = get_global_id(1);
    const float across = clamp((y - 0.5f) / (get_global_size(1) - 2), 0.f, 1.f);
    float f[Q];
    for (int q = 0; q < Q; ++q)
        f[q] = equilibrium(q, (Moments){0, 4 * peak * across * (1 - across), 0});
    store(f0, f1, f2, f3, f4, f5, f6, f7, f8, y * get_global_size(0) + get_global_id(0), f);
}

// In place, and with no neighbour in sight: rotating the rings does the streaming.
kernel void collide(POPULATIONS, global const uchar *solid, float omega, float force) {
    const size_t i = get_global_id(0);
    const float f[Q] = AT(i);
    float result[Q];
    relax(f, result, solid[i], omega, force);
    store(f0, f1, f2, f3, f4, f5, f6, f7, f8, i, result);
}

// Of the cells inside the padding and the walls, column by column.
kernel void measure(POPULATIONS, global const uchar *solid, float force, global float2 *velocity) {
    const size_t x = get_global_id(0), y = get_global_id(1);
    const size_t i = (y + 1) * (get_global_size(0) + 2) + x + 1;
    const float f[Q] = AT(i);
    const Moments m = moments_of(f, force);
    velocity[x * get_global_size(1) + y] = solid[i] ? (float2)0 : (float2)(m.ux, m.uy);
}
