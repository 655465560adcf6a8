// The kernels of bench/cpu/kernels as one would write them in CUDA, with 32-bit indices. Only
// image_filter is missing, since CUDA's textures do in hardware what it does in code.
#define KERNEL extern "C" __global__ void
#define ID(d) (blockIdx.d * blockDim.d + threadIdx.d)
#define SIZE(d) (gridDim.d * blockDim.d)
#define TILE 16

extern __shared__ float block[];

KERNEL binary_search(float *places, const int *sorted, const float *keys, int n) {
    const int key = keys[ID(x)] * sorted[n - 1];
    int low = 0, high = n;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    places[ID(x)] = low;
}

KERNEL bitonic_sort(float *out, const float *in) {
    const unsigned id = threadIdx.x, size = blockDim.x;
    block[id] = in[ID(x)];
    __syncthreads();
    for (unsigned run = 2; run <= size; run *= 2) {
        for (unsigned distance = run / 2; distance > 0; distance /= 2) {
            const unsigned partner = id ^ distance;
            if (partner > id) {
                const float own = block[id], other = block[partner];
                if ((own > other) == ((id & run) == 0)) {
                    block[id] = other;
                    block[partner] = own;
                }
            }
            __syncthreads();
        }
    }
    out[ID(x)] = block[id];
}

static __device__ float normal_below(float d) {
    const float k = 1 / (1 + 0.2316419f * fabsf(d));
    const float tail =
        0.39894228f * expf(-0.5f * d * d) * k *
        (0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302744f))));
    return d > 0 ? 1 - tail : tail;
}

KERNEL black_scholes(float *calls, const float *prices, const float *years, float rate,
                     float volatility) {
    const unsigned i = ID(x);
    const float price = 5 + 25 * prices[i], strike = 15, time = 0.25f + 5 * years[i];
    const float spread = volatility * sqrtf(time);
    const float d =
        (logf(price / strike) + (rate + 0.5f * volatility * volatility) * time) / spread;
    calls[i] = price * normal_below(d) - strike * expf(-rate * time) * normal_below(d - spread);
}

KERNEL blend(float4 *out, const float4 *below, const float4 *above, float opacity) {
    const unsigned i = ID(x);
    const float4 a = below[i], b = above[i];
    const auto mix = [&](float from, float to) {
        return fminf(fmaxf(from + (to - from) * opacity, 0.1f), 0.9f);
    };
    out[i] = make_float4(mix(a.x, b.x), mix(a.y, b.y), mix(a.z, b.z), mix(a.w, b.w));
}

KERNEL convolution(float *out, const float *in, const float *__restrict__ weights, int width,
                   int height, int radius) {
    const int x = ID(x), y = ID(y);
    float sum = 0;
    for (int j = -radius; j <= radius; ++j)
        for (int i = -radius; i <= radius; ++i)
            sum += weights[(j + radius) * (2 * radius + 1) + i + radius] *
                   in[min(max(y + j, 0), height - 1) * width + min(max(x + i, 0), width - 1)];
    out[y * width + x] = sum;
}

KERNEL histogram(float *counts, const float *values, int n) {
    __shared__ unsigned bins[256];
    const int id = threadIdx.x;
    bins[id] = 0;
    __syncthreads();
    for (int i = ID(x); i < n; i += SIZE(x))
        atomicAdd(&bins[(int)(values[i] * 256)], 1);
    __syncthreads();
    counts[ID(x)] = bins[id];
}

// Nothing is fused, as in the original.
KERNEL mandelbrot(float *out, float step, int limit) {
    const int column = ID(x), row = ID(y);
    const float re = -2 + __fmul_rn(column, step), im = -1.25f + __fmul_rn(row, step);
    float x = 0, y = 0;
    int n = 0;
    for (; n < limit && __fmul_rn(x, x) + __fmul_rn(y, y) <= 4; ++n) {
        const float next = __fmul_rn(x, x) - __fmul_rn(y, y) + re;
        y = __fmul_rn(2 * x, y) + im;
        x = next;
    }
    out[row * SIZE(x) + column] = n;
}

KERNEL matrix_vector(float *y, const float *a, const float *x, int n) {
    const int row = ID(x);
    float sum = 0;
    for (int k = 0; k < n; ++k)
        sum += a[row * n + k] * x[k];
    y[row] = sum;
}

KERNEL monte_carlo(float *hits, int samples) {
    unsigned state = ID(x) * 2654435761U + 1;
    int inside = 0;
    for (int s = 0; s < samples; ++s) {
        state ^= state << 13, state ^= state >> 17, state ^= state << 5;
        const double x = (state & 0xFFFF) / 65536.0, y = (state >> 16) / 65536.0;
        inside += x * x + y * y < 1;
    }
    hits[ID(x)] = inside;
}

KERNEL n_body(float4 *forces, const float4 *bodies, int n) {
    const float4 own = bodies[ID(x)];
    float4 force = {};
    for (int j = 0; j < n; ++j) {
        const float4 other = bodies[j];
        const float x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
        const float inverse = rsqrtf(x * x + y * y + z * z + 0.01f);
        const float pull = other.w * inverse * inverse * inverse;
        force.x += pull * x, force.y += pull * y, force.z += pull * z;
    }
    forces[ID(x)] = force;
}

KERNEL nearest_centre(float *out, const float *points, const float *centres, int dimensions,
                      int count) {
    const int i = ID(x);
    float point[16];
    for (int d = 0; d < dimensions; ++d)
        point[d] = points[i * dimensions + d];
    float best = INFINITY;
    for (int c = 0; c < count; ++c) {
        float distance = 0;
        for (int d = 0; d < dimensions; ++d) {
            const float apart = point[d] - centres[c * dimensions + d];
            distance += apart * apart;
        }
        best = fminf(best, distance);
    }
    out[i] = best;
}

KERNEL plain_product(float *c, const float *a, const float *b, unsigned n) {
    const unsigned column = ID(x), row = ID(y);
    float sum = 0;
    for (unsigned k = 0; k < n; ++k)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

KERNEL reduction(float *sums, const float *in) {
    const unsigned id = threadIdx.x;
    block[id] = in[ID(x)];
    __syncthreads();
    for (unsigned distance = blockDim.x / 2; distance > 0; distance /= 2) {
        if (id < distance)
            block[id] += block[id + distance];
        __syncthreads();
    }
    if (id == 0)
        sums[blockIdx.x] = block[0];
}

KERNEL saxpy(float *out, const float *x, const float *y, float a, int n) {
    const int i = ID(x);
    if (i < n)
        out[i] = a * x[i] + y[i];
}

KERNEL scan(float *out, const float *in) {
    const int id = threadIdx.x, size = blockDim.x;
    block[id] = in[ID(x)];
    __syncthreads();
    for (int distance = 1; distance < size; distance *= 2) {
        const float before = id >= distance ? block[id - distance] : 0;
        __syncthreads();
        block[id] += before;
        __syncthreads();
    }
    out[ID(x)] = block[id];
}

KERNEL sobel(unsigned char *out, const unsigned char *in, int width, int height) {
    const int i = ID(x), x = i % width, y = i / width;
    int edge = 0;
    if (x > 0 && y > 0 && x < width - 1 && y < height - 1) {
        const unsigned char *above = in + i - width, *below = in + i + width;
        const int across =
            above[1] - above[-1] + 2 * (in[i + 1] - in[i - 1]) + below[1] - below[-1];
        const int down = below[-1] - above[-1] + 2 * (below[0] - above[0]) + below[1] - above[1];
        edge = min(abs(across) + abs(down), 63);
    }
    out[i] = edge;
}

KERNEL sparse_product(float *y, const int *starts, const int *columns, const float *values,
                      const float *x) {
    const int row = ID(x);
    float sum = 0;
    for (int at = starts[row]; at < starts[row + 1]; ++at)
        sum += values[at] * x[columns[at]];
    y[row] = sum;
}

KERNEL stencil(float *out, const float *in, int width, int height) {
    const int x = ID(x), y = ID(y);
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1)
        return;
    const int at = y * width + x;
    out[at] = 0.2f * (in[at] + in[at - 1] + in[at + 1] + in[at - width] + in[at + width]);
}

KERNEL tiled_product(float *c, const float *a, const float *b, int n) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    const int x = threadIdx.x, y = threadIdx.y;
    const int column = ID(x), row = ID(y);
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        a_tile[y][x] = a[row * n + start + x];
        b_tile[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < TILE; ++k)
            sum += a_tile[y][k] * b_tile[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

KERNEL transpose(float *out, const float *in, int n) {
    __shared__ float tile[TILE][TILE + 1];
    const int x = threadIdx.x, y = threadIdx.y;
    tile[y][x] = in[ID(y) * n + ID(x)];
    __syncthreads();
    out[(blockIdx.x * TILE + y) * n + blockIdx.y * TILE + x] = tile[x][y];
}

KERNEL waves(float *out, const float *in, int count) {
    const float x = in[ID(x)];
    float sum = 0;
    for (int k = 1; k <= count; ++k)
        sum += sinf(k * x) * cosf(x + k) + powf(x + 1, 0.1f * k);
    out[ID(x)] = sum;
}
