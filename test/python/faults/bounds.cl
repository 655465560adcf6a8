#include "kernels.h"

constant int table[4] = {2, 3, 5, 7};
global int counts[8];

KERNEL(write_past_the_end) {
    out[I + 1] = 1; // fault: write out of bounds: 4 bytes at offset 256 of argument 'out'
}
KERNEL(read_past_the_end) {
    out[I] = in[I + 1]; // fault: read out of bounds: 4 bytes at offset 256 of argument 'in'
}
KERNEL(read_before_the_start) {
    out[I] = in[I - 1]; // fault: offset -4 of argument 'in', which has 256 bytes
}
KERNEL(lands_in_another_buffer) {
    out[(in - out) + I] = 0; // fault: of argument 'out'
}
KERNEL(loop_runs_once_too_often) {
    int sum = 0;
    for (int k = 0; k <= n; ++k)
        sum += in[k]; // fault: 64 work-items had this fault
    out[I] = sum;
}
KERNEL(pointer_walks_off) {
    int sum = 0;
    for (global int *p = in; p <= in + n; ++p)
        sum += *p; // fault: offset 256 of argument 'in'
    out[I] = sum;
}
KERNEL(either_of_two_pointers) {
    global int *p = I == 63 ? in : blank;
    p[I + (I == 63)] = 1; // fault: offset 256 of argument 'in'
}
KERNEL(pointer_goes_through_an_integer) {
    global int *p = (global int *)((ulong)in + 4 * n);
    out[I] = *p; // fault: offset 256 of argument 'in'
}
KERNEL(pointer_goes_through_memory) {
    global int *both[2] = {out, in};
    out[I] = both[n / 64][n]; // fault: offset 256 of argument 'in'
}
KERNEL(vector_straddles_the_end) {
    out[I] = vload4(0, in + I).x; // fault: of argument 'in'
}
KERNEL(vector_store_straddles_the_end) {
    if (I == 0)
        vstore2((int2)1, 0, out + n - 1); // fault: write out of bounds
}
KERNEL(half_past_the_end) {
    out[I] = vload_half(2 * n, (global half *)in); // fault: 2 bytes at offset 256
}
KERNEL(atomic_past_the_end) {
    atomic_inc(&out[n]); // fault: write out of bounds: 4 bytes at offset 256
}
KERNEL(struct_copy_past_the_end) {
    if (I == 0)
        ((global Padded *)out)[32] = ((global Padded *)in)[0]; // fault: 8 bytes at offset 256
}
KERNEL(async_copy_too_long) {
    event_t copy = async_work_group_copy(scratch, in, 33, 0); // fault: of argument 'scratch'
    wait_group_events(1, &copy);
}
KERNEL(local_argument) {
    scratch[L + 1] = L; // fault: offset 128 of argument 'scratch', which has 128 bytes
}
KERNEL(local_array_into_its_neighbour) {
    local int first[32], second[32];
    second[L] = 0;
    first[L + 32] = 1; // fault: offset 128 of local variable 'first'
}
KERNEL(private_array) {
    int own[4] = {1, 2, 3, 4};
    out[I] = own[I % 5]; // fault: offset 16 of private variable 'own'
}
KERNEL(private_array_at_a_constant_index) {
    int own[4];
    int *p = own;
    p[4] = I; // fault: offset 16 of private variable 'own'
}
KERNEL(private_array_in_an_unrolled_loop) {
    int own[4];
    for (int k = 0; k <= 4; ++k)
        own[k] = I; // fault: write out of bounds
    out[I] = own[2];
}
KERNEL(private_scalar) {
    int one = I;
    out[I] = (&one)[n - 63]; // fault: offset 4 of private variable 'one'
}
KERNEL(constant_table) {
    out[I] = table[I % 5]; // fault: offset 16 of constant 'table'
}
KERNEL(program_variable) {
    out[I] = counts[I % 9]; // fault: offset 32 of global variable 'counts'
}
KERNEL(null_pointer) {
    global int *p = n == 64 ? 0 : in;
    out[I] = p[3]; // fault: read through a null pointer: 4 bytes at offset 12
}
KERNEL(null_pointer_from_memory) {
    if (I == 0)
        **(global int *global *)out = 1; // fault: write through a null pointer
}
KERNEL(wild_pointer) {
    out[I] = *(global int *)((ulong)n << 34); // fault: read of unmapped memory
}
KERNEL(misaligned_int) {
    out[I] = *(global int *)((global char *)in + 2); // fault: misaligned read: 4 bytes at offset 2
}
KERNEL(misaligned_vector) {
    if (I == 0)
        *(global int4 *)(out + 1) = 1; // fault: for a type that is aligned to 16
}

void store(global int *p, int i) {
    p[i] = 1; // fault: in store
}
void store_next(global int *p, int i) {
    store(p, i + 1); // also
}
KERNEL(in_a_function_that_is_called) {
    store_next(out, I); // also
}

KERNEL(guarded_neighbours) {
    out[I] = (I > 0 ? in[I - 1] : 0) + (I + 1 < n ? in[I + 1] : 0);
}
KERNEL(pointer_leaves_and_returns) {
    global int *p = in - 1000;
    out[I] = p[1000 + I];
}
KERNEL(last_vector) {
    out[I] = vload4(15, in).w + vload3(0, in + 61).z + table[3];
}
KERNEL(pointers_to_local_memory_in_an_array) {
    local int tile[32];
    local int *both[2] = {tile, scratch};
    both[n / 128][L] = L;
    barrier(LOCAL);
    out[I] = tile[31 - L];
}
