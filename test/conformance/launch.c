// Launches: grids, work-groups and local memory.
#include "harness.h"

static void check_geometry(pi_kernel kernel, pi_uint32 dimensions, const size_t *offset,
                           const size_t *global, const size_t *local) {
    size_t sizes[3] = {1, 1, 1};
    memcpy(sizes, global, dimensions * sizeof *sizes);
    const size_t count = sizes[0] * sizes[1] * sizes[2];
    pi_mem out = new_buffer(count * 22 * sizeof(uint64_t), NULL);
    set_mem(kernel, 0, out);
    OK(pi->piEnqueueKernelLaunch(queue, kernel, dimensions, offset, global, local, NO_EVENTS));
    const uint64_t *first = read_buffer(out), *got = first;
    for (size_t item = 0; item < count; ++item) {
        for (size_t d = 0, rest = item; d < 3; rest /= sizes[d++], got += 7) {
            const size_t id = rest % sizes[d], start = offset && d < dimensions ? offset[d] : 0;
            const size_t group = d >= dimensions ? 1 : local ? local[d] : first[7 * d + 4];
            const uint64_t expected[] = {start + id, sizes[d],   start,           id % group,
                                         group,      id / group, sizes[d] / group};
            assert_memory_equal(got, expected, sizeof expected);
            assert_int_equal(sizes[d] % group, 0);
        }
        assert_int_equal(*got++, dimensions);
    }
}

TEST(work_items_know_their_place_in_one_to_three_dimensions) {
    pi_kernel kernel = load_kernel("basic", "geometry");
    for (pi_uint32 dimensions = 1; dimensions <= 3; ++dimensions) {
        check_geometry(kernel, dimensions, NULL, (size_t[]){12, 6, 4}, (size_t[]){4, 3, 2});
        check_geometry(kernel, dimensions, (size_t[]){1000, 7, 30}, (size_t[]){34, 5, 3},
                       (size_t[]){17, 1, 3});
        check_geometry(kernel, dimensions, (size_t[]){5, 0, 1}, (size_t[]){96, 7, 2}, NULL);
    }
}

TEST(every_work_item_of_an_awkward_grid_runs_once) {
    pi_kernel kernel = load_kernel("basic", "count_visits");
    const size_t grids[][3] = {{1, 1, 1},    {10007, 1, 1}, {1 << 18, 1, 1},
                               {3, 1009, 1}, {131, 37, 11}, {1, 1, 5000}};
    for (size_t g = 0; g < LENGTH(grids); ++g) {
        const size_t count = grids[g][0] * grids[g][1] * grids[g][2];
        pi_mem visits = new_buffer((count + 64) * sizeof(int), NULL);
        set_mem(kernel, 0, visits);
        OK(pi->piEnqueueKernelLaunch(queue, kernel, 3, NULL, grids[g], NULL, NO_EVENTS));
        const int *got = read_buffer(visits);
        for (size_t i = 0; i < count + 64; ++i)
            assert_int_equal(got[i], i < count);
    }
}

TEST(an_empty_grid_runs_nothing_but_gives_an_event) {
    pi_kernel kernel = load_kernel("basic", "count_visits");
    pi_mem visits = new_buffer(sizeof(int), NULL);
    pi_event *event = event_slot();
    set_mem(kernel, 0, visits);
    OK(pi->piEnqueueKernelLaunch(queue, kernel, 2, NULL, (size_t[]){1, 0}, NULL, 0, NULL, event));
    OK(pi->piEventsWait(1, event));
    assert_int_equal(*(int *)read_buffer(visits), 0);
}

TEST(a_required_group_size_is_applied_and_enforced) {
    pi_kernel kernel = load_kernel("basic", "fixed_group");
    typedef struct {
        size_t size[3];
    } Size3;
    const Size3 required = ASK(Size3, piKernelGetGroupInfo, kernel, device,
                               PI_KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE);
    assert_memory_equal(required.size, ((size_t[]){4, 2, 1}), sizeof required);
    assert_string_equal(ASK_TEXT(piKernelGetInfo, kernel, PI_KERNEL_INFO_ATTRIBUTES),
                        "reqd_work_group_size(4,2,1)");
    pi_mem out = new_buffer(32 * sizeof(int), NULL);
    set_mem(kernel, 0, out);
    FAILS(INVALID_WORK_GROUP_SIZE, "requires 4x2x1",
          pi->piEnqueueKernelLaunch(queue, kernel, 2, NULL, (size_t[]){8, 4}, (size_t[]){8, 1},
                                    NO_EVENTS));
    FAILS(INVALID_WORK_GROUP_SIZE, "multiple",
          pi->piEnqueueKernelLaunch(queue, kernel, 1, NULL, (size_t[]){8}, NULL, NO_EVENTS));
    OK(pi->piEnqueueKernelLaunch(queue, kernel, 2, NULL, (size_t[]){8, 4}, NULL, NO_EVENTS));
    const int *got = read_buffer(out);
    for (int i = 0; i < 32; ++i)
        assert_int_equal(got[i], i / 8 % 2 * 10 + i % 4);
}

TEST(local_arguments_and_variables_do_not_overlap) {
    enum { GROUP = 37, COUNT = 50 * GROUP };
    int *values = scratch(COUNT * sizeof(int));
    for (int i = 0; i < COUNT; ++i)
        values[i] = i;
    pi_kernel kernel = load_kernel("basic", "reverse_in_groups");
    pi_mem buffer = new_buffer(COUNT * sizeof(int), values);
    set_mem(kernel, 0, buffer);
    OK(pi->piKernelSetArg(kernel, 1, GROUP, NULL));
    OK(pi->piKernelSetArg(kernel, 2, DEVICE_INFO(pi_uint64, LOCAL_MEM_SIZE), NULL));
    FAILS(OUT_OF_RESOURCES, "local memory",
          pi->piEnqueueKernelLaunch(queue, kernel, 1, NULL, &(size_t){COUNT}, &(size_t){GROUP},
                                    NO_EVENTS));
    for (int large = 0; large < 2; ++large) {
        OK(pi->piKernelSetArg(
            kernel, 2, large ? DEVICE_INFO(pi_uint64, LOCAL_MEM_SIZE) - 1024 : GROUP * sizeof(int),
            NULL));
        launch(kernel, COUNT, GROUP);
        const int *got = read_buffer(buffer);
        for (int i = 0; i < COUNT; ++i)
            assert_int_equal(got[i],
                             large ? 2002 + i : 1001 + i / GROUP * GROUP + GROUP - 1 - i % GROUP);
    }
}

TEST(a_bad_grid_is_named_and_runs_nothing) {
    pi_kernel kernel = load_kernel("basic", "count_visits");
    pi_mem visits = new_buffer(sizeof(int), NULL);
    set_mem(kernel, 0, visits);
    const size_t most =
        ASK(size_t, piKernelGetGroupInfo, kernel, device, PI_KERNEL_GROUP_INFO_WORK_GROUP_SIZE);
    const size_t one[] = {1, 1, 1}, oversized[] = {most, 2}, huge[] = {1ULL << 32, 1ULL << 32};
    pi_event event = NULL;
#define LAUNCH(...) pi->piEnqueueKernelLaunch(queue, kernel, __VA_ARGS__, 0, NULL, &event)
    FAILS(INVALID_WORK_DIMENSION, "is 0", LAUNCH(0, NULL, one, NULL));
    FAILS(INVALID_WORK_DIMENSION, "is 4", LAUNCH(4, NULL, one, NULL));
    FAILS(INVALID_GLOBAL_WORK_SIZE, "null", LAUNCH(1, NULL, NULL, NULL));
    FAILS(INVALID_GLOBAL_WORK_SIZE, "4294967296x4294967296", LAUNCH(2, NULL, huge, NULL));
    FAILS(INVALID_GLOBAL_OFFSET, "overflows", LAUNCH(1, &(size_t){SIZE_MAX}, one, NULL));
    FAILS(INVALID_WORK_GROUP_SIZE, "takes 1 to", LAUNCH(2, NULL, oversized, oversized));
    FAILS(INVALID_WORK_GROUP_SIZE, "takes 1 to", LAUNCH(2, NULL, one, huge));
    FAILS(INVALID_WORK_GROUP_SIZE, "0x1x1", LAUNCH(1, NULL, one, &(size_t){0}));
    FAILS(INVALID_WORK_GROUP_SIZE, "10, which is not a multiple",
          LAUNCH(1, NULL, &(size_t){10}, &(size_t){4}));
    assert_null(event);
    launch(kernel, 1, 1);
    assert_int_equal(*(int *)read_buffer(visits), 1);
}
