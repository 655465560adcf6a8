// The twin of mirror.cu, and of the SYCL kernel that the interop tests build.
global int VARIABLE;

kernel void KERNEL(local int *shared, global int *out, long first) {
    shared[get_local_id(0)] = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[first + get_global_id(0)] = shared[15 - get_local_id(0)] + VARIABLE;
}
