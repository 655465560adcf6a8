kernel void reduction(global float *sums, global const float *in, local float *partial) {
    const uint id = get_local_id(0);
    partial[id] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint distance = get_local_size(0) / 2; distance > 0; distance /= 2) {
        if (id < distance)
            partial[id] += partial[id + distance];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (id == 0)
        sums[get_group_id(0)] = partial[0];
}
