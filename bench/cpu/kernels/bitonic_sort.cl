kernel void bitonic_sort(global float *out, global const float *in, local float *keys) {
    const uint id = get_local_id(0), size = get_local_size(0);
    keys[id] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint run = 2; run <= size; run *= 2) {
        for (uint distance = run / 2; distance > 0; distance /= 2) {
            const uint partner = id ^ distance;
            if (partner > id) {
                const float own = keys[id], other = keys[partner];
                if ((own > other) == ((id & run) == 0)) {
                    keys[id] = other;
                    keys[partner] = own;
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    out[get_global_id(0)] = keys[id];
}
