#include "kernels.h"

KERNEL(in_a_branch) {
    if (L < 16)
        barrier(LOCAL); // fault: only 16 of the 32 work-items of a group reach a barrier
}
KERNEL(after_some_have_returned) {
    if (I >= 60)
        return;
    barrier(LOCAL); // fault: local linear ID 28 has returned
    out[I] = 1;
}
KERNEL(one_on_each_side) {
    if (L % 2 == 0) {
        out[I] = 1;
        barrier(LOCAL); // fault: another is reached
    } else {
        in[I] = 2;
        barrier(LOCAL); // also
    }
}
KERNEL(in_a_loop_of_uneven_length) {
    for (int k = L; k < 40; k += 32)
        barrier(LOCAL); // fault: only 8 of the 32
}

void wait(void) {
    barrier(LOCAL); // fault: in wait
}
KERNEL(in_a_function_that_one_calls) {
    if (L == 0)
        wait(); // also
}
KERNEL(work_group_function) {
    if (L < 16)
        out[I] = work_group_broadcast(I, 0); // fault: only 16 of the 32
}
KERNEL(waiting_for_a_copy) {
    event_t copy = async_work_group_copy(scratch, in, 32, 0);
    if (L == 0)
        wait_group_events(1, &copy); // fault: only 1 of the 32
}
KERNEL(sub_group_function) {
    if (L % 2 == 0)
        out[I] = sub_group_reduce_add(I); // fault: reach a function that all must call
}
KERNEL(barrier_of_a_sub_group) {
    if (L % 2 == 0)
        sub_group_barrier(LOCAL); // fault: of a sub-group reach a barrier
}

KERNEL(whole_groups_differ) {
    if (get_group_id(0) == 0)
        barrier(LOCAL);
}
KERNEL(all_agree_by_their_data) {
    for (int k = 0; k < in[I] - I + 3; ++k)
        barrier(LOCAL);
}
KERNEL(whole_sub_groups_differ) {
    if (get_sub_group_id() == 0)
        out[I] = sub_group_reduce_add(I);
}
