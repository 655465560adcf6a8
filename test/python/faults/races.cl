#include "kernels.h"

global int total;

KERNEL(no_barrier_before_a_read) {
    scratch[L] = L;           // also
    out[I] = scratch[L & ~1]; // fault: data race on 4 bytes at offset 0 of argument 'scratch'
}
KERNEL(no_barrier_before_a_write) {
    local int tile[32];
    tile[L] = L;
    barrier(LOCAL);
    out[I] = tile[(L + 1) % 32]; // also
    tile[L] = 0;                 // fault: of local variable 'tile'
}
KERNEL(no_barrier_in_a_reduction) {
    scratch[L] = L;
    barrier(LOCAL);
    for (int step = 16; step > 0; step /= 2)
        if (L < step)
            scratch[L] += scratch[L + step]; // fault: earlier read
}
KERNEL(all_write_one_place) {
    out[0] = I; // fault: earlier write
}
KERNEL(counter_with_no_atomic) {
    if (I < 2)
        out[0]++; // fault: data race
}
KERNEL(two_groups_write_one_place) {
    out[L] = I; // fault: by work-item 32 (local ID 0 in group 1)
}
KERNEL(barrier_does_not_order_groups) {
    out[I] = I; // also
    barrier(GLOBAL);
    blank[I] = out[L]; // fault: by work-item 0 (local ID 0 in group 0)
}
KERNEL(a_later_group_writes_what_was_read) {
    out[I] = in[63]; // also
    barrier(GLOBAL);
    if (I == 63)
        in[63] = 0; // fault: of argument 'in'
}
KERNEL(local_fence_for_global_memory) {
    out[I] = I; // also
    barrier(LOCAL);
    blank[I] = out[I ^ 1]; // fault: of argument 'out'
}
KERNEL(global_fence_for_local_memory) {
    scratch[L] = L; // also
    barrier(GLOBAL);
    out[I] = scratch[L ^ 1]; // fault: of argument 'scratch'
}
KERNEL(first_reader_writes_after_a_local_fence) {
    blank[I] = out[get_group_id(0)]; // also
    barrier(LOCAL);
    if (L == 0)
        out[get_group_id(0)] = 1; // fault: by work-item 1 (local ID 1 in group 0)
}
KERNEL(read_and_write_after_a_barrier) {
    out[I] = I;
    barrier(GLOBAL);
    if (L == 1)
        blank[I] = out[I + 1]; // also
    if (L == 2)
        out[I] = 0; // fault: earlier read
}
KERNEL(bytes_overlap) {
    ((global char *)out)[I / 2] = I; // fault: data race on 1 byte at offset 0
}
KERNEL(byte_of_a_word) {
    if (I == 0)
        out[0] = 1; // also
    if (I == 1)
        blank[0] = ((global char *)out)[3]; // fault: 1 byte at offset 3
}
KERNEL(vectors_overlap) {
    if (I < 2)
        vstore2((int2)I, 0, out + I); // fault: offset 4
}
KERNEL(atomic_beside_a_plain_write) {
    if (I == 0)
        out[0] = 0;      // also
    atomic_inc(&out[0]); // fault: atomic write
}
KERNEL(plain_read_beside_atomics) {
    if (I < 63)
        atomic_inc(&out[0]); // also
    else
        blank[0] = out[0]; // fault: earlier atomic write
}
KERNEL(program_variable) {
    total = I; // fault: of global variable 'total'
}
KERNEL(structs_are_copied_to_one_place) {
    *(global Padded *)out = ((global Padded *)in)[L]; // fault: data race on 8 bytes
}
KERNEL(async_copy_is_not_waited_for) {
    scratch[L] = 0;
    barrier(LOCAL);
    event_t copy = async_work_group_copy(scratch, in, 32, 0); // also
    out[I] = scratch[0];                                      // fault: data race
    wait_group_events(1, &copy);
}
KERNEL(flag_with_no_fence) {
    if (I == 0) {
        out[1] = 7; // also
        atomic_xchg(&out[0], 1);
    }
    if (I == 63 && atomic_or(&out[0], 0) == 1)
        blank[0] = out[1]; // fault: data race
}
KERNEL(flag_is_set_too_early) {
    global atomic_int *flag = (global atomic_int *)out;
    if (I == 0) {
        out[2] = 1;
        atomic_store(flag, 1);
        out[1] = 7; // also
    }
    if (I == 63 && atomic_load(flag) == 1)
        blank[0] = out[1] + out[2]; // fault: offset 4
}
KERNEL(release_is_only_to_the_group) {
    global atomic_int *flag = (global atomic_int *)out;
    if (I == 0) {
        out[1] = 7; // also
        atomic_store_explicit(flag, 1, memory_order_release, memory_scope_work_group);
    }
    if (I == 63 && atomic_load(flag) == 1)
        blank[0] = out[1]; // fault: data race
}
KERNEL(lanes_hide_it) {
    scratch[L] = sub_group_broadcast(L, 0); // also
    out[I] = scratch[L ^ 1];                // fault: data race
}
KERNEL(sub_group_barrier_for_a_group) {
    scratch[L] = L; // also
    sub_group_barrier(LOCAL);
    out[I] = scratch[0]; // fault: data race
}

KERNEL(reduction) {
    scratch[L] = in[I];
    for (int step = 16; step > 0; step /= 2) {
        barrier(LOCAL);
        if (L < step)
            scratch[L] += scratch[L + step];
    }
    if (L == 0)
        atomic_add(out, scratch[0]);
}
KERNEL(all_write_the_same_value) {
    out[0] = 1;
    scratch[0] = n;
}
KERNEL(lanes_write_the_same_value) {
    out[0] = sub_group_broadcast(n, 0);
}
KERNEL(neighbouring_bytes) {
    ((global char *)out)[I] = I;
    ((global short *)blank)[I] = I;
}
KERNEL(neighbouring_components) {
    if (I == 0)
        ((global int4 *)out)->x = 1;
    if (I == 1)
        ((global int4 *)out)->y = 2;
}
KERNEL(global_memory_within_a_group) {
    out[I] = I;
    barrier(GLOBAL);
    blank[I] = out[I ^ 1];
    barrier(GLOBAL);
    out[I] = 0;
}
KERNEL(last_group_sums) {
    local int is_last;
    blank[I] = I;
    barrier(GLOBAL);
    if (L == 0) {
        atomic_work_item_fence(GLOBAL, memory_order_release, memory_scope_device);
        is_last = atomic_inc(out) == 1;
    }
    barrier(LOCAL | GLOBAL);
    if (is_last)
        out[L + 1] = blank[L] + blank[L + 32];
}
KERNEL(release_before_a_local_barrier) {
    if (L == 0) {
        blank[get_group_id(0)] = 1;
        atomic_fetch_add((global atomic_int *)in, 1);
    }
    barrier(LOCAL);
    out[I] = blank[get_group_id(0)];
}
KERNEL(lock) {
    global atomic_int *lock = (global atomic_int *)out;
    while (atomic_exchange_explicit(lock, 1, memory_order_acquire, memory_scope_device) != 0) {
    }
    out[1] += I;
    atomic_store_explicit(lock, 0, memory_order_release, memory_scope_device);
}
KERNEL(lanes_meet_at_their_barrier) {
    scratch[L] = L;
    sub_group_barrier(LOCAL);
    out[I] = scratch[L ^ 1];
}
KERNEL(group_functions) {
    out[I] = work_group_scan_inclusive_add(I) + work_group_broadcast(I, 3);
}
