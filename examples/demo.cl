// The kernels of the demo, which the benchmark times too.

kernel void vector_add(global const float *a, global const float *b, global float *sum) {
    const size_t i = get_global_id(0);
    sum[i] = a[i] + b[i];
}

// Each work-group adds up its part of `values`. The group's size is a power of two.
kernel void reduce(global const float *values, global float *sums, local float *partial) {
    const size_t item = get_local_id(0);
    partial[item] = values[get_global_id(0)];
    for (size_t half_size = get_local_size(0) / 2; half_size > 0; half_size /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < half_size)
            partial[item] += partial[item + half_size];
    }
    if (item == 0)
        sums[get_group_id(0)] = partial[0];
}

#define TILE 16

// The product of two n by n matrices, in work-groups of TILE by TILE. n is a multiple of TILE.
kernel void matrix_product(global const float *a, global const float *b, global float *product,
                           int n) {
    local float a_tile[TILE][TILE];
    local float b_tile[TILE][TILE];
    const int x = get_local_id(0), y = get_local_id(1);
    const int column = get_global_id(0), row = get_global_id(1);

    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        a_tile[y][x] = a[row * n + start + x];
        b_tile[y][x] = b[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; ++k)
            sum += a_tile[y][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    product[row * n + column] = sum;
}
