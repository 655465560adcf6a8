// Each kernel rewrites the values of its group, with `shared` as large as the group.
#define KERNEL(name) kernel void name(global int *values, local int *shared, int argument)
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define MINE values[get_global_id(0)]

// Gives each work-item the value of the next one.
int rotate_group(local int *shared, int value) {
    shared[get_local_id(0)] = value;
    BARRIER;
    value = shared[(get_local_id(0) + 1) % get_local_size(0)];
    BARRIER;
    return value;
}

KERNEL(in_a_function) {
    MINE = rotate_group(shared, rotate_group(shared, MINE));
}

KERNEL(in_branches) {
    int value = MINE;
    if (get_group_id(0) % 2 == 0)
        value = rotate_group(shared, value) + 1;
    else if (argument > 0)
        value = rotate_group(shared, rotate_group(shared, value * 2));
    MINE = value;
}

KERNEL(in_nested_loops) {
    int value = MINE, steps = 0;
    for (int i = 0; i < argument; ++i) {
        if (i == 1)
            continue;
        for (int j = 0;; ++j) {
            value = rotate_group(shared, value) + j;
            ++steps;
            if (j >= i)
                break;
        }
    }
    MINE = value + 1000 * steps;
}

KERNEL(prefix_sum) {
    const size_t i = get_local_id(0);
    shared[i] = MINE;
    for (size_t distance = 1; distance < get_local_size(0); distance *= 2) {
        BARRIER;
        const int earlier = i >= distance ? shared[i - distance] : 0;
        BARRIER;
        shared[i] += earlier;
    }
    MINE = shared[i];
}

// The loop ends on a value that the group works out together.
KERNEL(until_all_are_small) {
    int value = MINE;
    local int largest;
    for (;;) {
        if (get_local_id(0) == 0)
            largest = 0;
        BARRIER;
        atomic_max(&largest, value);
        BARRIER;
        const int seen = largest;
        BARRIER;
        if (seen < 10)
            break;
        value /= 2;
    }
    MINE = value;
}

// Every work-item makes the same number of rounds, though each has its own counter.
KERNEL(with_varying_counter) {
    int value = MINE;
    for (size_t i = get_local_id(0); i < argument * get_local_size(0); i += get_local_size(0))
        value = rotate_group(shared, value + (int)i);
    MINE = value;
}

// Work-items leave the first loop at different times, with a counter that was uniform inside it.
KERNEL(after_divergent_loop) {
    const int value = MINE;
    int bits = 0;
    while (value >> bits)
        ++bits;
    MINE = rotate_group(shared, bits) * 100 + bits;
}

KERNEL(with_private_array) {
    int history[8];
    for (int i = 0; i < 8; ++i)
        history[i] = MINE + i;
    for (int i = 0; i < argument; ++i)
        history[(history[7] + i) % 7] = rotate_group(shared, history[i % 8]);
    int sum = 0;
    for (int i = 0; i < 8; ++i)
        sum += history[i] * (i + 1);
    MINE = sum;
}

kernel void transpose_in_3d(global int *values) {
    local int cube[4][4][4];
    const size_t x = get_local_id(0), y = get_local_id(1), z = get_local_id(2);
    global int *mine = values + (get_global_id(2) * 4 + y) * 4 + x;
    const float4 kept = (float4)(*mine, 1, 2, 3);
    cube[z][y][x] = *mine;
    BARRIER;
    *mine = cube[x][z][y] * 1000 + (int)(kept.x + kept.w);
}
