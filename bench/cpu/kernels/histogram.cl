kernel void histogram(global float *counts, global const float *values, int n) {
    local uint bins[256];
    const int id = get_local_id(0);
    bins[id] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_inc(&bins[(int)(values[i] * 256)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    counts[get_global_id(0)] = bins[id];
}
