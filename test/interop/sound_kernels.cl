// Sound kernels, for test_oclgrind.py to mutate. Each runs as two groups of 32. `in` has the
// numbers up to 64, `out` has 64 zeros, `shared` has room for 32 ints, and `n` is 64.

kernel void reduce(global int *out, global int *in, local int *shared, int n) {
    const int l = get_local_id(0);
    shared[l] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 16; step > 0; step /= 2) {
        if (l < step)
            shared[l] += shared[l + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (l < 1)
        out[get_group_id(0)] = shared[0];
}

kernel void scan(global int *out, global int *in, local int *shared, int n) {
    const int l = get_local_id(0);
    shared[l] = in[get_global_id(0)];
    for (int step = 1; step < 32; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int before = 0;
        if (l >= step)
            before = shared[l - step];
        barrier(CLK_LOCAL_MEM_FENCE);
        shared[l] += before;
    }
    out[get_global_id(0)] = shared[l];
}

kernel void blur(global int *out, global int *in, local int *shared, int n) {
    const int i = get_global_id(0);
    int sum = 0;
    for (int k = i - 1; k < i + 2; ++k)
        if (k >= 0 && k < n)
            sum += in[k];
    out[i] = sum;
}

kernel void reverse(global int *out, global int *in, local int *shared, int n) {
    const int l = get_local_id(0);
    shared[32 - 1 - l] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = shared[l];
}

kernel void histogram(global int *out, global int *in, local int *shared, int n) {
    const int l = get_local_id(0);
    if (l < 8)
        shared[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = l; k < n; k += 32)
        atomic_inc(&shared[in[k] & 7]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 8)
        atomic_add(&out[l], shared[l]);
}

kernel void tiled_sum(global int *out, global int *in, local int *shared, int n) {
    const int l = get_local_id(0);
    int sum = 0;
    for (int start = 0; start < n; start += 32) {
        shared[l] = in[start + l];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 32; ++k)
            sum += shared[k];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = sum;
}

kernel void rotate_in_place(global int *out, global int *in, local int *shared, int n) {
    const int i = get_global_id(0), first = i & 32;
    const int next = in[first + (i + 1) % 32];
    barrier(CLK_GLOBAL_MEM_FENCE);
    in[i] = next;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[i] = in[first + (32 - 1 - i % 32)];
}

kernel void sort_four(global int *out, global int *in, local int *shared, int n) {
    const int i = get_global_id(0);
    int own[4];
    for (int k = 0; k < 4; ++k)
        own[k] = in[(i * 7 + k * 13) % n];
    for (int round = 0; round < 3; ++round) {
        for (int k = 0; k < 4 - 1; ++k) {
            const int low = min(own[k], own[k + 1]);
            own[k + 1] = max(own[k], own[k + 1]);
            own[k] = low;
        }
    }
    out[i] = own[i % 4];
}
