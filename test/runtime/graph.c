// Recording a managed device's work, and replaying it.
#include "managed.h"

#include <pthread.h>

static const char source[] = "kernel void shift(global int *x, int digit) {"
                             "    x[get_global_id(0)] = x[get_global_id(0)] * 10 + digit; }";

#define SHIFT(memory, digit) \
    "shift", PINION_GRID(1), PINION_ARGUMENTS(PINION_MEMORY(memory), PINION_VALUE((int){digit}))

static pinion_graph *recording(void) {
    pinion_graph **graph = graph_slot();
    DONE(pinion_record_begin(managed, graph));
    return *graph;
}

static int number_in(pinion_memory *memory) {
    return *(int *)contents_of(memory);
}

TEST(recorded_work_runs_in_order_at_each_replay_as_one_command) {
    open_managed(NULL);
    pinion_program *program = program_of(source);
    pinion_memory *a = allocated(4, NULL);
    int *host = scratch(2 * sizeof(int));
    pinion_graph *graph = recording();
    pinion_memory *b = allocated(8, (int[]){0, 0});
    DONE(pinion_fill(b, &(int){7}, 4));
    DONE(pinion_write_part(a, &host[0], &PART({0}, {4}, .is_async = true)));
    DONE(pinion_run(program, SHIFT(a, 2)));
    DONE(pinion_run(program, SHIFT(a, 3)));
    DONE(pinion_copy(b, 4, a, 0, 4));
    DONE(pinion_read_part(b, &host[1], &PART({4}, {4}, .is_async = true)));
    assert_int_equal(pinion_graph_get_size(graph), 6);
    DONE(pinion_record_end(graph));
    assert_int_equal(number_in(b), 0);

    const uint64_t before = summary().total;
    for (host[0] = 1; host[0] <= 2; ++host[0]) {
        DONE(pinion_replay(graph));
        DONE(pinion_wait(managed, PINION_FOREVER));
        assert_int_equal(host[1], host[0] * 100 + 23);
    }
    assert_int_equal(summary().total - before, 2);
    assert_int_equal(number_in(b), 7);
}

TEST(a_recorded_launch_is_updated_by_its_index) {
    open_managed(NULL);
    pinion_program *program = program_of(source);
    pinion_memory *a = allocated(4, &(int){0}), *b = allocated(4, &(int){0});
    pinion_graph *graph = recording();
    DONE(pinion_fill(b, &(int){5}, 4));
    DONE(pinion_run(program, SHIFT(a, 1)));
    const size_t second = pinion_graph_get_size(graph);
    DONE(pinion_run(program, SHIFT(a, 2)));
    REFUSED(INVALID_OPERATION, "not been finalised",
            pinion_graph_update(graph, second, program, SHIFT(b, 3)));
    DONE(pinion_record_end(graph));
    DONE(pinion_replay(graph));
    DONE(pinion_graph_update(graph, second, program, SHIFT(b, 3)));
    REFUSED(INVALID_VALUE, "not a launch", pinion_graph_update(graph, 0, program, SHIFT(b, 4)));
    REFUSED(INVALID_VALUE, "index is 3", pinion_graph_update(graph, 3, program, SHIFT(b, 4)));
    DONE(pinion_replay(graph));
    assert_int_equal(number_in(a), 121);
    assert_int_equal(number_in(b), 53);
}

TEST(a_graph_keeps_its_memory_from_the_pool) {
    open_managed(NULL);
    pinion_program *program = program_of(source);
    pinion_memory *result = allocated(4, NULL), *hidden = NULL;
    pinion_graph *graph = NULL;
    DONE(pinion_allocate(managed, 4, &(int){1}, &hidden));
    DONE(pinion_record_begin(managed, &graph));
    DONE(pinion_run(program, SHIFT(hidden, 2)));
    DONE(pinion_copy(result, 0, hidden, 0, 4));
    pinion_memory_release(hidden);
    DONE(pinion_record_end(graph));
    pinion_memory *later = allocated(4, &(int){9});
    DONE(pinion_replay(graph));
    assert_int_equal(budget().pooled, 0);
    pinion_graph_release(graph);
    assert_int_equal(budget().pooled, 4);
    assert_int_equal(number_in(result), 12);
    assert_int_equal(number_in(later), 9);
}

static void *fill_with_threes(void *memory) {
    return pinion_fill(memory, &(int){3}, 4) == PI_SUCCESS ? memory : NULL;
}

TEST(a_recording_takes_only_its_own_thread_s_work_until_it_is_released) {
    open_managed(NULL);
    pinion_program *program = program_of(source);
    pinion_memory *a = allocated(4, NULL);
    pinion_graph *graph = NULL;
    DONE(pinion_record_begin(managed, &graph));
    DONE(pinion_run(program, SHIFT(a, 1)));
    pthread_t thread;
    void *filled = NULL;
    assert_int_equal(pthread_create(&thread, NULL, fill_with_threes, a), 0);
    pthread_join(thread, &filled);
    assert_non_null(filled);
    assert_int_equal(pinion_graph_get_size(graph), 1);
    pinion_graph_release(graph);
    DONE(pinion_run(program, SHIFT(a, 2)));
    assert_int_equal(number_in(a), 32);
}

TEST(what_cannot_be_recorded_is_refused_and_the_recording_goes_on) {
    open_managed(NULL);
    pinion_program *program = program_of(source);
    pinion_memory *a = allocated(4, &(int){4});
    pinion_ring **ring = ring_slot();
    DONE(pinion_ring_create(managed, 16, 4, NULL, ring));
    pinion_graph *graph = recording();
    int host = 0;
    REFUSED(INVALID_OPERATION, "already recording", pinion_record_begin(managed, graph_slot()));
    REFUSED(INVALID_OPERATION, "only an asynchronous", pinion_read(a, &host, 4));
    REFUSED(INVALID_OPERATION, "only an asynchronous", pinion_write(a, &host, 4));
    REFUSED(INVALID_OPERATION, "a replay cannot be recorded", pinion_replay(graph));
    REFUSED(INVALID_OPERATION, "argument 0 is a ring",
            pinion_run(program, "shift", PINION_GRID(1),
                       PINION_ARGUMENTS(PINION_RING(*ring), PINION_VALUE(host))));
    REFUSED(INVALID_KERNEL_ARGS, "takes 2 arguments",
            pinion_run(program, "shift", PINION_GRID(1), PINION_ARGUMENTS(PINION_MEMORY(a))));
    REFUSED(INVALID_VALUE, "run past",
            pinion_read_part(a, &host, &PART({1}, {4}, .is_async = true)));
    DONE(pinion_run(program, SHIFT(a, 2)));
    assert_int_equal(pinion_graph_get_size(graph), 1);
    DONE(pinion_record_end(graph));
    REFUSED(INVALID_OPERATION, "finalised before", pinion_record_end(graph));
    REFUSED(INVALID_VALUE, "graph is null", pinion_replay(NULL));
    DONE(pinion_replay(graph));
    DONE(pinion_wait(managed, PINION_FOREVER));
    assert_int_equal(number_in(a), 42);
}
