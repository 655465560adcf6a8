// Kernels of the kinds that are hard to run with a work-item in each lane of a vector.

// A work-item keeps a square of the product in registers, as vectors of its own.
#define TILED_PRODUCT(N)                                                                        \
    kernel void product_float##N(global float *c, global const float *a, global const float *b, \
                                 int n) {                                                       \
        const int column = get_global_id(0) * N, row = get_global_id(1) * N;                    \
        float##N sums[N];                                                                       \
        for (int i = 0; i < N; ++i)                                                             \
            sums[i] = 0;                                                                        \
        for (int k = 0; k < n; ++k) {                                                           \
            const float##N line = vload##N(0, b + k * n + column);                              \
            for (int i = 0; i < N; ++i)                                                         \
                sums[i] += a[(row + i) * n + k] * line;                                         \
        }                                                                                       \
        for (int i = 0; i < N; ++i)                                                             \
            vstore##N(sums[i], 0, c + (row + i) * n + column);                                  \
    }

TILED_PRODUCT(4)
TILED_PRODUCT(8)

// Groups of 16 by 16 share slices in local memory, and a work-item keeps 4 by 4 scalars.
kernel void product_in_slices(global float *c, global const float *a, global const float *b,
                              int n) {
    local float left[16][64], right[16][64];
    const int x = get_local_id(0), y = get_local_id(1);
    const int column = get_group_id(0) * 64, row = get_group_id(1) * 64;
    float sums[4][4] = {{0}};
    for (int start = 0; start < n; start += 16) {
        for (int i = 0; i < 4; ++i) {
            left[x][y + 16 * i] = a[(row + y + 16 * i) * n + start + x];
            right[y][x + 16 * i] = b[(start + y) * n + column + x + 16 * i];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; ++k)
            for (int i = 0; i < 4; ++i)
                for (int j = 0; j < 4; ++j)
                    sums[i][j] += left[k][y + 16 * i] * right[k][x + 16 * j];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j)
            c[(row + y + 16 * i) * n + column + x + 16 * j] = sums[i][j];
}

// In these two, dimension 0 counts the rows, so neighbouring work-items are far apart in memory.
kernel void product_by_rows(global float *c, global const float *a, global const float *b, int n) {
    const int row = get_global_id(0), column = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; ++k)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

kernel void stencil_by_rows(global float *out, global const float *in, int n) {
    const int row = get_global_id(0), column = get_global_id(1);
    if (row == 0 || column == 0 || row == n - 1 || column == n - 1)
        return;
    const int at = row * n + column;
    out[at] = (in[at - n] + in[at - 1] + in[at + 1] + in[at + n]) / 4;
}

kernel void transpose(global float *out, global const float *in, int n) {
    const int x = get_global_id(0), y = get_global_id(1);
    out[x * n + y] = in[y * n + x];
}

// Each work-item reads a whole row of features.
kernel void nearest_centre(global int *nearest, global const float *points,
                           global const float *centres, int count, int features) {
    const int point = get_global_id(0);
    float least = INFINITY;
    int best = 0;
    for (int centre = 0; centre < count; ++centre) {
        float sum = 0;
        for (int i = 0; i < features; ++i) {
            const float difference = points[point * features + i] - centres[centre * features + i];
            sum += difference * difference;
        }
        if (sum < least) {
            least = sum;
            best = centre;
        }
    }
    nearest[point] = best;
}

typedef struct {
    float low, high;
    int left, right; // -1 in a leaf
} Node;

// Counts the leaves that overlap an interval, with a private stack of the nodes still to visit.
kernel void tree_walk(global int *counts, global const Node *nodes,
                      global const float2 *intervals) {
    const float2 interval = intervals[get_global_id(0)];
    int stack[32], depth = 0, count = 0;
    stack[depth++] = 0;
    while (depth > 0) {
        const Node node = nodes[stack[--depth]];
        if (node.high < interval.x || node.low > interval.y)
            continue;
        if (node.left < 0) {
            ++count;
        } else {
            stack[depth++] = node.left;
            stack[depth++] = node.right;
        }
    }
    counts[get_global_id(0)] = count;
}

// Each group of 256 transforms 512 points, by Stockham's steps between two local arrays.
kernel void local_fft(global float2 *out, global const float2 *in) {
    local float2 arrays[2][512];
    const int i = get_local_id(0), start = get_group_id(0) * 512;
    arrays[0][i] = in[start + i];
    arrays[0][i + 256] = in[start + i + 256];
    int from = 0;
    for (int span = 1; span < 512; span *= 2, from ^= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        const int k = i & (span - 1);
        const float angle = -M_PI_F * k / span, c = cos(angle), s = sin(angle);
        const float2 a = arrays[from][i], b = arrays[from][i + 256];
        const float2 turned = (float2)(b.x * c - b.y * s, b.x * s + b.y * c);
        arrays[from ^ 1][2 * i - k] = a + turned;
        arrays[from ^ 1][2 * i - k + span] = a - turned;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[start + i] = arrays[from][i];
    out[start + i + 256] = arrays[from][i + 256];
}

// A weighted sum of the pixels to the right, each a float4.
kernel void filter_float4(global float4 *out, global const float4 *in, constant float *weights,
                          int count) {
    const size_t i = get_global_id(0);
    float4 sum = 0;
    for (int k = 0; k < count; ++k)
        sum += weights[k] * in[i + k];
    out[i] = sum;
}
