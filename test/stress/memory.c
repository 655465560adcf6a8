// Host memory: running out of it, and not using more and more.
#include "failing.h"
#include "scene.h"

static Scene blank;

static pi_result play_on_the_table(bool *was_reached) {
    Scene scene = blank;
    const pi_result result = play_scene(&scene);
    clear_scene(&scene);
    *was_reached = stop_failing();
    for (size_t i = 0; result == PI_SUCCESS && i < LENGTH(scene.result); ++i)
        assert_int_equal(scene.result[i], 42);
    return result;
}

TEST(each_allocation_of_a_plugin_may_fail) {
    blank.binary = binary_of(load_program("basic"), &blank.size);
    sweep(play_on_the_table);
}

static pi_result play_on_the_runtime(bool *was_reached) {
    const pinion_device_manager_options options = {sizeof options, plugin->path, .config = ""};
    const pinion_code code = {sizeof code, .binary = blank.binary, .binary_size = blank.size};
    pinion_device_manager *manager = NULL;
    pinion_device *acquired = NULL;
    pinion_program *program = NULL;
    pinion_memory *memory = NULL;
    pinion_ring *ring = NULL;
    pinion_graph *graph = NULL;
    int value = 30;
    const pi_result result =
        pinion_device_manager_create(&options, &manager)
            ?: pinion_acquire(manager, NULL, 0, &acquired)
            ?: pinion_build_code(acquired, &code, &program)
            ?: pinion_allocate(acquired, sizeof value, &value, &memory)
            ?: pinion_ring_create(acquired, 100, sizeof value, NULL, &ring)
            ?: pinion_ring_rotate(ring, 3)
            ?: pinion_ring_download(ring)
            ?: pinion_run(program, "add", PINION_GRID(1), PINION_ARGUMENTS(PINION_MEMORY(memory), PINION_VALUE((int){2})))
            ?: pinion_record_begin(acquired, &graph)
            ?: pinion_run(program, "add", PINION_GRID(1), PINION_ARGUMENTS(PINION_MEMORY(memory), PINION_VALUE((int){4})))
            ?: pinion_record_end(graph)
            ?: pinion_replay(graph)
            ?: pinion_graph_update(graph, 0, program, "add", PINION_GRID(1), PINION_ARGUMENTS(PINION_MEMORY(memory), PINION_VALUE((int){6})))
            ?: pinion_replay(graph)
            ?: pinion_read(memory, &value, sizeof value);
    pinion_graph_release(graph);
    pinion_ring_release(ring);
    pinion_memory_release(memory);
    pinion_program_release(program);
    pinion_close(acquired);
    pinion_device_manager_release(manager);
    *was_reached = stop_failing();
    assert_true(result != PI_SUCCESS || value == 42);
    return result;
}

TEST(each_allocation_of_the_runtime_may_fail) {
    blank.binary = binary_of(load_program("basic"), &blank.size);
    sweep(play_on_the_runtime);
}

TEST(launches_leave_memory_flat) {
    const int batch = 1000;
    const int batches = amount(20, strcmp(plugin->name, "emulator") == 0 ? 10000 : 500);
    pi_kernel kernel = load_kernel("basic", "add");
    pi_mem counter = new_buffer(sizeof(int), NULL);
    set_mem(kernel, 0, counter);
    SET_VALUE(kernel, 1, int, 1);
    long at_first = 0;
    for (int round = 0; round < batches; ++round) {
        for (int i = 0; i < batch; ++i) {
            pi_event event = NULL;
            OK(pi->piEnqueueKernelLaunch(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL,
                                         i % 3 == 0 ? &event : NULL));
            OK(event ? pi->piEventRelease(event) : PI_SUCCESS);
        }
        OK(pi->piQueueFinish(queue));
        at_first = round == 0 ? live_allocations() : at_first;
    }
    // Each launch of a batch may come to have a spare command, of a few allocations.
    assert_in_range(live_allocations(), 0, at_first + 10L * batch);
    assert_int_equal(*(int *)read_buffer(counter), batch * batches);
    report((long)batch * batches, "launches");
}
