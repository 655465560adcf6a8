kernel void add(global int *values, int amount) {
    values[get_global_id(0)] += amount;
}

// Order shows in the result: the digits come out in the order of the launches.
kernel void append_digit(global uint *number, uint digit) {
    *number = *number * 10 + digit;
}

kernel void geometry(global ulong *out) {
    size_t item = 0;
    for (int d = 2; d >= 0; --d)
        item = item * get_global_size(d) + get_global_id(d) - get_global_offset(d);
    out += item * 22;
    for (uint d = 0; d < 3; ++d) {
        *out++ = get_global_id(d);
        *out++ = get_global_size(d);
        *out++ = get_global_offset(d);
        *out++ = get_local_id(d);
        *out++ = get_local_size(d);
        *out++ = get_group_id(d);
        *out++ = get_num_groups(d);
    }
    *out = get_work_dim();
}

kernel void count_visits(global int *visits) {
    const size_t row = get_global_id(2) * get_global_size(1) + get_global_id(1);
    visits[row * get_global_size(0) + get_global_id(0)] += 1;
}

kernel void scalars(global long *out, char a, ushort b, int c, long d, float e, int3 f, float16 g) {
    out[0] = a;
    out[1] = b;
    out[2] = c;
    out[3] = d;
    out[4] = e * 4;
    out[5] = f.x + f.y * f.z;
    out[6] = g.s0 + g.sf;
}

typedef struct {
    char tag;
    long base;
    int table[40];
} Record;

// Each work-item has its own copy to change.
kernel void change_record(global long *out, Record record) {
    const size_t i = get_global_id(0);
    record.table[i % 40] += i;
    record.base += record.table[(i * 3) % 40];
    out[i] = record.base + record.tag;
}

kernel void read_record(global long *out, Record record) {
    out[get_global_id(0)] = record.base + record.table[get_global_id(0) % 40] + record.tag;
}

constant int primes[] = {2, 3, 5, 7};

kernel void pointers(global int *out, constant int *factors, global const int *maybe) {
    const size_t i = get_global_id(0);
    out[i] = factors[i] * primes[i % 4] + (maybe ? maybe[i] : -1);
}

kernel __attribute__((reqd_work_group_size(4, 2, 1))) void fixed_group(global int *out) {
    out[get_global_id(1) * get_global_size(0) + get_global_id(0)] =
        get_local_id(1) * 10 + get_local_id(0);
}

kernel void reverse_in_groups(global int *values, local char *first, local int *second) {
    local int third[64];
    const size_t i = get_local_id(0), mirror = get_local_size(0) - 1 - i;
    first[i] = 1;
    second[i] = values[get_global_id(0)];
    third[i] = 1000;
    barrier(CLK_LOCAL_MEM_FENCE);
    values[get_global_id(0)] = first[mirror] + second[mirror] + third[mirror];
}

kernel void follow(global const ulong *address, int value) {
    *(global int *)*address = value;
}

kernel void spin(global uint *out, uint rounds) {
    uint state = get_global_id(0);
    for (uint i = 0; i < rounds; ++i)
        state = (state ^ state >> 3) * 1664525 + 1;
    out[get_global_id(0)] = state;
}
