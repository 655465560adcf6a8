// Barriers wherever the language allows them. Each kernel has a model of one group in lockstep.
#include "harness.h"

enum { GROUPS = 5, MAX_GROUP = 64, ARGUMENT = 4 };

typedef void Model(int *values, int size, int group);

static void check(const char *name, Model *model) {
    if (strcmp(name, "with_varying_counter") == 0)
        skip_if_driver_has(ABORTS_ON_VARYING_COUNTER);
    if (strcmp(name, "after_divergent_loop") == 0)
        skip_if_driver_has(LOSES_DIVERGENT_COUNTER);
    pi_kernel kernel = load_kernel("barriers", name);
    const int sizes[] = {1, 7, 24, MAX_GROUP};
    for (size_t s = 0; s < LENGTH(sizes); ++s) {
        const size_t size = (size_t)sizes[s], bytes = GROUPS * size * sizeof(int);
        int *values = scratch(bytes);
        for (size_t i = 0; i < GROUPS * size; ++i)
            values[i] = (int)random_below(2 << random_below(10));
        pi_mem buffer = new_buffer(bytes, values);
        set_mem(kernel, 0, buffer);
        OK(pi->piKernelSetArg(kernel, 1, size * sizeof(int), NULL));
        SET_VALUE(kernel, 2, int, ARGUMENT);
        launch(kernel, GROUPS * size, size);
        for (size_t group = 0; group < GROUPS; ++group)
            model(values + group * size, sizes[s], (int)group);
        assert_memory_equal(read_buffer(buffer), values, bytes);
    }
}

#define BARRIER_TEST(name)          \
    static Model model_##name;      \
    TEST(barriers_##name) {         \
        check(#name, model_##name); \
    }                               \
    static void model_##name(int *values, int size, __attribute__((unused)) int group)

#define EACH_ITEM for (int i = 0; i < size; ++i)

static void rotate(int *values, int size) {
    const int first = values[0];
    memmove(values, values + 1, (size_t)(size - 1) * sizeof *values);
    values[size - 1] = first;
}

BARRIER_TEST(in_a_function) {
    rotate(values, size);
    rotate(values, size);
}

BARRIER_TEST(in_branches) {
    for (int turn = 0; turn <= group % 2; ++turn)
        rotate(values, size);
    EACH_ITEM values[i] = group % 2 ? values[i] * 2 : values[i] + 1;
}

BARRIER_TEST(in_nested_loops) {
    for (int outer = 0; outer < ARGUMENT; ++outer) {
        for (int inner = 0; outer != 1 && inner <= outer; ++inner) {
            rotate(values, size);
            EACH_ITEM values[i] += inner + 1000;
        }
    }
}

BARRIER_TEST(prefix_sum) {
    EACH_ITEM values[i] += i > 0 ? values[i - 1] : 0;
}

BARRIER_TEST(until_all_are_small) {
    int largest = 0;
    EACH_ITEM largest = values[i] > largest ? values[i] : largest;
    for (; largest >= 10; largest /= 2)
        EACH_ITEM values[i] /= 2;
}

BARRIER_TEST(with_varying_counter) {
    for (int round = 0; round < ARGUMENT; ++round) {
        EACH_ITEM values[i] += round * size + i;
        rotate(values, size);
    }
}

BARRIER_TEST(after_divergent_loop) {
    int bits[MAX_GROUP];
    EACH_ITEM bits[i] = values[i] ? 32 - __builtin_clz((unsigned)values[i]) : 0;
    EACH_ITEM values[i] = bits[(i + 1) % size] * 100 + bits[i];
}

BARRIER_TEST(with_private_array) {
    int history[8][MAX_GROUP];
    for (int k = 0; k < 8; ++k)
        EACH_ITEM history[k][i] = values[i] + k;
    for (int round = 0; round < ARGUMENT; ++round) {
        EACH_ITEM values[i] = history[round][(i + 1) % size];
        EACH_ITEM history[(history[7][i] + round) % 7][i] = values[i];
    }
    EACH_ITEM values[i] = 0;
    for (int k = 0; k < 8; ++k)
        EACH_ITEM values[i] += history[k][i] * (k + 1);
}

TEST(barriers_in_three_dimensions) {
    int values[128];
    for (int i = 0; i < 128; ++i)
        values[i] = i;
    pi_kernel kernel = load_kernel("barriers", "transpose_in_3d");
    pi_mem buffer = new_buffer(sizeof values, values);
    set_mem(kernel, 0, buffer);
    OK(pi->piEnqueueKernelLaunch(queue, kernel, 3, NULL, (size_t[]){4, 4, 8}, (size_t[]){4, 4, 4},
                                 NO_EVENTS));
    const int *got = read_buffer(buffer);
    for (int i = 0; i < 128; ++i) {
        const int x = i % 4, y = i / 4 % 4, z = i / 16 % 4;
        assert_int_equal(got[i], (i / 64 * 64 + x * 16 + z * 4 + y) * 1000 + i + 3);
    }
}
