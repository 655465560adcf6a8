// A managed device: programs, launches, waits, tagged events, and the settings that bear on them.
#include "managed.h"

#include <pthread.h>
#include <time.h>

static const char *const add =
    "kernel void add(global int *x, int n) { x[get_global_id(0)] += n; }";

static pi_result add_to(pinion_program *program, pinion_memory *memory, int n) {
    return pinion_run(program, "add", PINION_GRID(1),
                      PINION_ARGUMENTS(PINION_MEMORY(memory), PINION_VALUE(n)));
}

TEST(a_job_is_open_build_allocate_run_and_read) {
    open_managed(NULL);
    pinion_program *program = program_of(
        "kernel void k(float a, global float *x, local float *shared, global int *none) {"
        "  shared[get_local_id(0)] = x[get_global_id(0)]; barrier(CLK_LOCAL_MEM_FENCE);"
        "  x[get_global_id(0)] = none ? 0 : a * shared[1 - get_local_id(0)]; }");
    pinion_memory *x = allocated(4 * sizeof(float), (float[]){1, 2, 3, 4});
    DONE(pinion_run(program, "k", &GRID({2}, {2}, {2}),
                    PINION_ARGUMENTS(PINION_VALUE((float){2}), PINION_MEMORY(x), PINION_LOCAL(8),
                                     PINION_MEMORY(NULL))));
    assert_memory_equal(contents_of(x), ((float[]){1, 2, 8, 6}), 4 * sizeof(float));
    assert_ptr_equal(pinion_program_get_handle(program_of(add)),
                     pinion_program_get_handle(program_of(add)));
}

TEST(a_bad_build_or_launch_names_its_cause_and_spoils_nothing) {
    open_managed(NULL);
    REFUSED(BUILD_PROGRAM_FAILURE, "oops",
            pinion_build(managed, "kernel void k() { oops; }", NULL, program_slot()));
    assert_contains(pinion_last_build_log(), "oops");
    REFUSED(INVALID_VALUE, "neither source nor",
            pinion_build_code(managed, &(pinion_code){sizeof(pinion_code)}, program_slot()));
    pinion_program *program = program_of(add);
    pinion_memory *x = allocated(4, NULL);
    REFUSED(INVALID_KERNEL_NAME, "it has: add", pinion_run(program, "ad", PINION_GRID(1), 0, NULL));
    REFUSED(INVALID_KERNEL_ARGS, "takes 2 arguments, not 1",
            pinion_run(program, "add", PINION_GRID(1), PINION_ARGUMENTS(PINION_MEMORY(x))));
    REFUSED(INVALID_VALUE, "grid is null", pinion_run(program, "add", NULL, 0, NULL));
    REFUSED(INVALID_VALUE, "struct's size is 0",
            pinion_run(program, "add", &(pinion_grid){0}, 0, NULL));
    DONE(pinion_wait(managed, PINION_FOREVER));
    check_that_it_computes();
    if (pinion_device_manager_get_info(devices, 1)) {
        managed = chosen("1");
        REFUSED(INVALID_CONTEXT, ":1, not on ", add_to(program, allocated(4, NULL), 1));
    }
}

TEST(named_programs_get_the_device_s_defines_and_options) {
    open_managed("build_options = '-DFROM_SETTINGS=20'\navoid_atomics = true");
    const pinion_code code = {
        sizeof code,
        "kernel void k(global int *x) { *x = OWN + FROM_SETTINGS + PINION_AVOID_ATOMICS;\n"
        "#if PINION_DEVICE_GPU && PINION_VENDOR_NVIDIA\n*x += 1000;\n#endif\n}",
        .options = "-DOWN=300"};
    DONE(pinion_device_manager_add_program(devices, "mine", &code));
    pinion_program **program = program_slot();
    REFUSED(INVALID_PROGRAM, "there are: mine",
            pinion_device_get_program(managed, "yours", program));
    DONE(pinion_device_get_program(managed, "mine", program));
    pinion_memory *x = allocated(sizeof(int), NULL);
    DONE(pinion_run(*program, "k", PINION_GRID(1), PINION_ARGUMENTS(PINION_MEMORY(x))));
    assert_int_equal(*(int *)contents_of(x), strcmp(plugin->name, "cuda") == 0 ? 1321 : 321);
    assert_true(pinion_device_get_info(managed)->settings->avoid_atomics);
}

TEST(spirv_is_built_with_its_constants) {
    pinion_code code = {sizeof code, .constant_count = 1,
                        .constants = &(pinion_constant){"3", &(int){-4}, 4}};
    code.binary = read_spirv("constants", &code.binary_size);
    open_managed(NULL);
    pinion_program **program = program_slot();
    DONE(pinion_build_code(managed, &code, program));
    pinion_memory *out = allocated(5 * sizeof(int64_t), NULL);
    DONE(pinion_run(*program, "constants", PINION_GRID(1), PINION_ARGUMENTS(PINION_MEMORY(out))));
    assert_memory_equal(contents_of(out), ((int64_t[]){0, 3, 9, -4, 25}), 5 * sizeof(int64_t));
    code.constants = &(pinion_constant){"none", "", 1};
    REFUSED(INVALID_VALUE, "no constant 'none'", pinion_build_code(managed, &code, program_slot()));
}

TEST(a_grid_is_rounded_up_only_where_that_is_allowed) {
    open_managed("round_up_width = 8\nround_up_height = 3");
    pinion_program *program = program_of(
        "kernel void k(global int *x) { x[0] = get_global_size(0); x[1] = get_global_size(1); }");
    const struct {
        pinion_grid grid;
        int sizes[2];
    } cases[] = {{GRID({9, 4}), {9, 4}},
                 {GRID({9, 4}, .may_round_up = true), {16, 6}},
                 {GRID({9, 4}, {5, 1}, .may_round_up = true), {10, 4}},
                 {GRID({9, 0}, .dimensions = 2), {0, 0}},
                 {GRID({0}, .may_round_up = true), {0, 0}}};
    for (size_t i = 0; i < LENGTH(cases); ++i) {
        pinion_memory *x = allocated(8, (int[2]){0});
        DONE(pinion_run(program, "k", &cases[i].grid, PINION_ARGUMENTS(PINION_MEMORY(x))));
        assert_memory_equal(contents_of(x), cases[i].sizes, 8);
    }
}

TEST(a_timed_wait_gives_up_and_covers_side_queues) {
    open_managed(NULL);
    pi_queue queues[2] = {pinion_device_get_queue(managed)};
    DONE(pinion_device_get_side_queue(managed, 5, OUT_OF_ORDER, &queues[1]));
    DONE(pinion_wait(managed, 0));
    for (int i = 0; i < 2; ++i) {
        pi_event gate = NULL;
        OK(ext->pinionUserEventCreate(pinion_device_get_context(managed), &gate));
        OK(pi->piEnqueueEventsWait(queues[i], 1, &gate, NULL));
        TIMES_OUT("still at work after 0 ms", pinion_wait(managed, 0));
        TIMES_OUT("after 5 ms", pinion_wait(managed, 5));
        OK(pi->piEventSetStatus(gate, PI_EVENT_COMPLETE));
        OK(pi->piEventRelease(gate));
        DONE(pinion_wait(managed, 60000));
    }
}

TEST(events_are_bounded_counted_and_profiled_by_tag) {
    open_managed("event_limit = 4");
    pinion_program *program = program_of(add);
    pinion_memory *x = allocated(1 << 20, scratch(1 << 20));
    for (int i = 0; i < 30; ++i)
        DONE(add_to(program, x, 1));
    DONE(pinion_run(program, "add", &GRID({1 << 18}, .tag = "wide"),
                    PINION_ARGUMENTS(PINION_MEMORY(x), PINION_VALUE((int){1}))));
    REFUSED(INVALID_VALUE, "past the end", pinion_copy(x, 0, x, 1 << 20, 1));
    pi_event event = NULL;
    const pi_result result =
        pi->piEnqueueEventsWait(pinion_device_get_queue(managed), 0, NULL, &event);
    DONE(pinion_device_add_event(managed, "own", result, event));
    OK(pi->piEventRelease(event));
    DONE(pinion_wait(managed, PINION_FOREVER));

    const pinion_event_summary counts = summary();
    assert_memory_equal(&counts, (&(pinion_event_summary){sizeof counts, 34, 33, 0, 1, 0, 4}),
                        sizeof counts);
    pinion_profile_entry entries[4];
    size_t count = 0;
    DONE(pinion_device_get_profile(managed, 4, entries, &count));
    assert_int_equal(count, 4);
    for (size_t i = 0; i < count; ++i) {
        assert_string_equal(entries[i].tag, ((const char *[]){"write", "add", "wide", "own"})[i]);
        assert_int_equal(entries[i].count, i == 1 ? 30 : 1);
    }
    assert_true(entries[2].nanoseconds > 0);
    DONE(pinion_device_reset_profile(managed));
    DONE(pinion_device_get_profile(managed, 0, NULL, &count));
    assert_int_equal(count, 0);
}

TEST(with_no_profile_runs_of_commands_are_bounded_and_counted) {
    use_devices_with((pinion_device_manager_options){.settings = "defaults.event_limit = 10"});
    managed = chosen(NULL);
    pinion_program *program = program_of(add);
    pinion_memory *x = allocated(sizeof(int), &(int){0});
    for (int i = 0; i < 52; ++i)
        DONE(add_to(program, x, 1));
    assert_int_equal(*(int *)contents_of(x), 52);
    const pinion_event_summary counts = summary();
    assert_true(counts.succeeded == 54 && counts.pending == 0 && counts.most_pending == 10);
    pinion_profile_entry entries[2];
    DONE(pinion_device_get_profile(managed, 2, entries, NULL));
    assert_true(entries[1].count == 52 && entries[1].nanoseconds == 0);
}

TEST(a_packed_launch_runs_or_leaves_the_wait_to_its_caller) {
    use_devices_with((pinion_device_manager_options){0});
    managed = chosen(NULL);
    pinion_memory *x = allocated(sizeof(int), &(int){0});
    const struct {
        pinion_packed_launch head;
        pinion_launch_argument arguments[2];
    } launch = {{program_of(add), "add", PINION_GRID(1), 2, 1},
                {PINION_MEMORY(x), PINION_VALUE((int){3})}};
    for (int i = 0; i < 2; ++i) {
        DONE(pinion_wait(managed, PINION_FOREVER));
        DONE(pinion_run_packed(&launch.head));
        TIMES_OUT("are pending", pinion_run_packed(&launch.head));
    }
    assert_int_equal(*(int *)contents_of(x), 6);
}

TEST(with_no_events_commands_are_still_counted) {
    open_managed("event_limit = 0");
    check_that_it_computes();
    DONE(pinion_device_add_event(managed, "own", PI_ERROR_OUT_OF_HOST_MEMORY, NULL));
    REFUSED(OUT_OF_HOST_MEMORY, "'own' was not enqueued", pinion_wait(managed, PINION_FOREVER));
    assert_true(summary().succeeded == 3 && summary().lost == 1 && summary().pending == 0);
}

// A sleep is never shorter than was asked, however slow the machine.
TEST(a_nap_leaves_the_device_idle_before_each_launch) {
    open_managed("micro_nap = 20000");
    pinion_program *program = program_of(add);
    pinion_memory *x = allocated(sizeof(int), &(int){0});
    DONE(add_to(program, x, 1));
    struct timespec before, after;
    clock_gettime(CLOCK_MONOTONIC, &before);
    DONE(add_to(program, x, 1));
    clock_gettime(CLOCK_MONOTONIC, &after);
    assert_true((after.tv_sec - before.tv_sec) * 1000000000 + after.tv_nsec - before.tv_nsec >=
                20000000);
    assert_true(summary().succeeded >= 2);
}

static void *count_to_100(void *result) {
    pinion_program *program = NULL;
    pinion_memory *x = NULL;
    pi_result status =
        pinion_build(managed, add, NULL, &program) ?: pinion_allocate(managed, 4, result, &x);
    for (int i = 0; i < 100; ++i)
        status = status ?: add_to(program, x, 1) ?: i % 40 == 0 ? pinion_wait(managed, 60000) : PI_SUCCESS;
    if (status == PI_SUCCESS)
        pinion_read(x, result, 4);
    pinion_memory_release(x);
    pinion_program_release(program);
    return NULL;
}

TEST(threads_share_a_device_and_its_kernels) {
    open_managed("event_limit = 8");
    pthread_t threads[4];
    int results[] = {0, 1000, 2000, 3000};
    for (int i = 0; i < 4; ++i)
        pthread_create(&threads[i], NULL, count_to_100, &results[i]);
    for (int i = 0; i < 4; ++i)
        pthread_join(threads[i], NULL);
    assert_memory_equal(results, ((int[]){100, 1100, 2100, 3100}), sizeof results);
    assert_int_equal(summary().succeeded, 4 * 102);
}

TEST(source_that_is_given_as_a_binary_is_called_that) {
    static const char source[] = "kernel void k() {}";
    const char *cause = "are OpenCL C, not a binary";
    open_managed("");
    for (size_t size = sizeof source - 1; size <= sizeof source; ++size) {
        const pinion_code code = {sizeof code, .binary = source, .binary_size = size};
        REFUSED(INVALID_BINARY, cause, pinion_build_code(managed, &code, program_slot()));
        REFUSED(INVALID_BINARY, cause, pinion_register_code(NULL, source, size, NULL, NULL));
        FAILS(INVALID_BINARY, cause,
              pi->piProgramCreateWithBinary(context, 1, &device, &size,
                                            &(const unsigned char *){(const void *)source}, 0, NULL,
                                            NULL, &(pi_program){NULL}));
    }
}
