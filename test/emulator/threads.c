// The pool, and the threads that kernels run on.
#include "c_program.h"
#include "graphs.h"

#include <float.h>
#include <glob.h>
#include <pmmintrin.h>
#include <pthread.h>

// `state` is a letter of /proc's, or 0 for any.
static int count_workers(char state) {
    glob_t tasks;
    int count = 0;
    glob("/proc/self/task/*/stat", 0, NULL, &tasks);
    for (size_t i = 0; i < tasks.gl_pathc; ++i) {
        char line[128] = "";
        FILE *file = fopen(tasks.gl_pathv[i], "r");
        const char *name =
            file && fgets(line, sizeof line, file) ? strstr(line, "(pinion-worker) ") : NULL;
        count += name && (!state || name[strlen("(pinion-worker) ")] == state);
        if (file)
            fclose(file);
    }
    globfree(&tasks);
    return count;
}

static void await_workers(char state, int wanted) {
    for (int i = 0; i < 1000 && count_workers(state) != wanted; ++i)
        linger();
    assert_int_equal(count_workers(state), wanted);
}

static void restore_thread_count(void) {
    OK(ext->pinionPluginSetOption("PINION_EMULATOR_THREADS", NULL));
    restart_plugin();
    await_workers(0, 0);
}

static void use_threads(const char *count) {
    at_test_end(restore_thread_count);
    OK(ext->pinionPluginSetOption("PINION_EMULATOR_THREADS", count));
    restart_plugin();
    context = new_context();
    queue = new_queue(0);
}

TEST(all_threads_work_with_nobody_waiting_then_sleep_and_go_with_the_plugin) {
    use_threads("5");
    assert_int_equal(DEVICE_INFO(pi_uint32, MAX_COMPUTE_UNITS), 5);
    const int before = count_workers(0);
    atomic_int *arrived = scratch(6 * sizeof(int));
    pi_kernel kernel = c_kernel("meet");
    set_pointer(kernel, 0, arrived);
    launch(kernel, 5, 1);
    for (int group = 1; group <= 5; ++group)
        await_count(&arrived[group], 5);
    await_workers('S', before + 5);
}

TEST(a_replay_shares_a_launch_s_groups_and_runs_independent_launches_at_once) {
    use_threads("3");
    atomic_int *groups = scratch(4 * sizeof(int)), *launches = scratch(2 * sizeof(int));
    pi_kernel meet = c_kernel("meet"), meet_another = c_kernel("meet_another");
    set_pointer(meet, 0, groups);
    set_pointer(meet_another, 0, launches);
    pi_ext_command_buffer graph = new_graph();
    pi_ext_sync_point first = 0;
    OK(pi->piextCommandBufferNDRangeKernel(graph, meet, 1, NULL, &(size_t){3}, &(size_t){1}, 0,
                                           NULL, &first));
    for (int twice = 0; twice < 2; ++twice)
        record_launch(graph, meet_another, 1, 1, &first);
    finalize(graph);
    replay(graph);
    OK(pi->piQueueFinish(queue));
    assert_memory_equal(groups, ((int[]){3, 3, 3, 3}), 4 * sizeof(int));
    assert_int_equal(launches[1], 2);
}

TEST(a_replay_shares_again_a_stage_that_was_short_and_has_been_long) {
    use_threads("3");
    atomic_int *arrived = scratch(4 * sizeof(int));
    unsigned *microseconds = scratch(sizeof *microseconds);
    pi_kernel meet = c_kernel("meet"), nap = c_kernel("nap");
    set_pointer(meet, 0, arrived);
    set_pointer(nap, 0, microseconds);
    pi_ext_command_buffer graph = new_graph();
    OK(pi->piextCommandBufferNDRangeKernel(graph, meet, 1, NULL, &(size_t){3}, &(size_t){1},
                                           NO_SYNC));
    record_launch(graph, nap, 1, 0, NULL);
    finalize(graph);
    for (int round = -20; round <= 1; ++round) {
        *arrived = round == 1 ? 0 : 3; // until the last round, no group waits for the others
        *microseconds = round == 0 ? 100 : 0;
        replay(graph);
        OK(pi->piQueueFinish(queue));
    }
    assert_memory_equal(arrived, ((int[]){3, 3, 3, 3}), 4 * sizeof(int));
}

static void block(pi_event event, pi_int32 status, void *stage) {
    (void)event;
    (void)status;
    atomic_int *at = stage;
    for (*at = 1; *at == 1;)
        linger();
}

TEST(a_waiting_thread_runs_its_own_work) {
    use_threads("1");
    pi_kernel kernel = c_kernel("count_launches");
    pi_mem count = new_buffer(sizeof(int), NULL);
    set_mem(kernel, 0, count);
    // The only worker gets stuck in a callback of another queue.
    atomic_int *stage = scratch(sizeof *stage);
    pi_event gate = new_user_event(), *event = event_slot();
    OK(pi->piEnqueueKernelLaunch(new_queue(0), kernel, 1, NULL, &(size_t){1}, NULL, 1, &gate,
                                 event));
    OK(pi->piEventSetCallback(*event, PI_EVENT_COMPLETE, block, stage));
    OK(pi->piEventSetStatus(gate, PI_EVENT_COMPLETE));
    await_count(stage, 1);
    launch(kernel, 1, 0);
    const int launches = *(int *)read_buffer(count);
    *stage = 2;
    assert_int_equal(launches, 2);
}

enum { ITEMS = 64 };

static void check_all_become(const char *name, float expected, void *(*finish)(void *)) {
    pi_kernel kernel = c_kernel(name);
    float *values = scratch(ITEMS * sizeof(float));
    set_pointer(kernel, 0, values);
    for (int round = 0; round < 20; ++round) {
        assert_non_null(finish(kernel));
        for (int i = 0; i < ITEMS; ++i)
            assert_memory_equal(&values[i], &expected, sizeof expected);
    }
}

static void *launch_and_finish(void *kernel) {
    pi->piEnqueueKernelLaunch(queue, kernel, 1, NULL, &(size_t){ITEMS}, &(size_t){1}, NO_EVENTS);
    return pi->piQueueFinish(queue) == PI_SUCCESS ? kernel : NULL;
}

static void *with_denormals_flushed(void *kernel) {
    const unsigned saved = _mm_getcsr(),
                   flushing = saved | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON;
    _mm_setcsr(flushing);
    void *result = launch_and_finish(kernel);
    const bool kept = (_mm_getcsr() & ~_MM_EXCEPT_MASK) == (flushing & ~_MM_EXCEPT_MASK);
    _mm_setcsr(saved);
    return kept ? result : NULL;
}

TEST(kernels_keep_denormals_whatever_the_caller_does) {
    use_threads("2"); // so that the workers start from the flushing thread
    check_all_become("halve_least_normal", FLT_MIN / 2, with_denormals_flushed);
}

static void *on_a_small_stack(void *kernel) {
    pthread_attr_t attributes;
    pthread_t thread;
    void *result = NULL;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    pthread_create(&thread, &attributes, launch_and_finish, kernel);
    pthread_join(thread, &result);
    pthread_attr_destroy(&attributes);
    return result;
}

TEST(kernels_get_their_stack_whichever_thread_waits) {
    check_all_become("use_the_stack", 1, launch_and_finish);
    check_all_become("use_the_stack", 1, on_a_small_stack);
}
