#include "kernels.h"

KERNEL(device_memory_is_stored) {
    out[I] = blank[I]; // fault: stored, which comes from 4 bytes at offset 0 of argument 'blank'
}
KERNEL(device_memory_is_added_to) {
    blank[I] += 1; // fault: an uninitialised value is stored
}
KERNEL(device_memory_decides_a_branch) {
    const int flag = blank[I]; // also
    if (flag > 0)              // fault: a branch depends on an uninitialised value
        out[I] = 1;
}
KERNEL(device_memory_is_an_index) {
    out[I] = in[blank[I] & 63]; // fault: an address depends on an uninitialised value
}
KERNEL(counter_was_never_cleared) {
    atomic_inc(blank); // fault: of argument 'blank'
}
KERNEL(half_of_local_memory) {
    if (L < 16)
        scratch[L] = L;
    barrier(LOCAL);
    out[I] = scratch[L]; // fault: offset 64 of argument 'scratch'
}
KERNEL(local_memory_of_the_group_before) {
    local int tile[32];
    if (get_group_id(0) == 0)
        tile[L] = L;
    barrier(LOCAL);
    out[I] = tile[L]; // fault: by work-item 32
}
KERNEL(goes_to_local_memory) {
    scratch[L] = blank[I]; // fault: is stored
}
KERNEL(sum_is_not_cleared) {
    int sum;
    for (int k = 0; k < n; ++k)
        sum += in[k];
    out[I] = sum; // fault: comes from private variable 'sum'
}
KERNEL(set_on_one_path) {
    int value;
    if (I != 5)
        value = 1;
    out[I] = value; // fault: by work-item 5
}
KERNEL(switch_on_a_variable) {
    int mode;
    switch (mode) { // fault: a branch depends
    case 1: out[I] = 1; break;
    case 2: in[I] = 1; break;
    }
}
KERNEL(private_array) {
    int own[8];
    for (int k = 0; k < 7; ++k)
        own[k] = k;
    out[I] = own[I % 8]; // fault: offset 28 of private variable 'own'
}
KERNEL(component_of_a_vector) {
    int2 pair;
    pair.x = I;
    out[I] = pair.x + pair.y; // fault: private variable 'pair'
}
KERNEL(field_of_a_struct) {
    Padded item;
    item.tag = 1;
    out[I] = item.value; // fault: private variable 'item'
}
KERNEL(through_a_built_in_function) {
    float x;
    out[I] = (int)sqrt(fabs(x) + 1); // fault: private variable 'x'
}
KERNEL(one_byte_of_a_word) {
    ((global char *)blank)[4 * I] = 1;
    out[I] = blank[I] + 1; // fault: of argument 'blank'
}
KERNEL(from_another_lane) {
    int value;
    if (get_sub_group_local_id() != 0)
        value = 1;
    value = sub_group_broadcast(value, 0);
    if (get_sub_group_local_id() == 1)
        out[I] = value; // fault: an uninitialised value is stored
}

int first_of(int *values) {
    return values[0];
}
KERNEL(returned_by_a_function) {
    int values[2];
    values[1] = 1;
    out[I] = first_of(values); // fault: private variable 'values'
}

KERNEL(struct_with_padding) {
    Padded item;
    item.tag = 1;
    item.value = I;
    if (I < 32)
        ((global Padded *)out)[I] = item;
}
KERNEL(padding_is_copied_twice) {
    global Padded *items = (global Padded *)blank;
    if (I < 16) {
        items[I].tag = 1;
        items[I].value = I;
        const Padded copy = items[I];
        items[I + 16] = copy;
        out[I] = items[I + 16].value;
    }
}
KERNEL(read_and_never_used) {
    const int unused = blank[I] * 2;
    out[I] = I < n ? 1 : unused;
}
KERNEL(masked_away) {
    ((global char *)blank)[4 * I] = 1;
    out[I] = blank[I] & 0xFF;
}
KERNEL(vector_of_three) {
    int4 four;
    four.xyz = (int3)I;
    if (I < 16)
        ((global int3 *)out)[I] = four.xyz;
}
KERNEL(chosen_by_select) {
    int unset;
    out[I] = select(unset, I, n);
}
KERNEL(filled_by_a_built_in_function) {
    float whole;
    int exponent;
    out[I] = modf(I / 3.0f, &whole) + frexp(whole, &exponent) + exponent;
}
KERNEL(set_through_a_stored_pointer) {
    int first, second;
    int *both[2] = {&first, &second};
    *both[n / 64] = 1;
    out[I] = second;
}
