// When a graph goes to the driver, and what happens when that fails.
#include "vendor.h"

#include "graphs.h"

static pi_kernel adder_on(pi_mem values, int amount) {
    pi_kernel kernel = load_kernel("basic", "add");
    set_mem(kernel, 0, values);
    SET_VALUE(kernel, 1, int, amount);
    return kernel;
}

// Finalises and replays it, and gives how many of the driver's graphs that launched.
static int driver_launches_for(pi_ext_command_buffer graph) {
    const int before = gpu_mock.graphs_launched;
    finalize(graph);
    replay(graph);
    OK(pi->piQueueFinish(queue));
    return gpu_mock.graphs_launched - before;
}

TEST(a_replay_is_one_launch_of_the_driver_s_graph_which_is_updated_in_place) {
    pi_mem a = new_buffer(4, NULL), b = new_buffer(4, NULL);
    int *pinned = new_usm(PI_MEM_TYPE_HOST, 4);
    pi_kernel kernel = adder_on(b, 2);
    pi_ext_command_buffer graph = new_graph();
    pi_ext_sync_point at = 0;
    OK(pi->piextCommandBufferMemBufferFill(graph, a, &(int){40}, 4, 0, 4, 0, NULL, &at));
    OK(pi->piextCommandBufferMemBufferCopy(graph, a, b, 0, 0, 4, AFTER(at)));
    const pi_ext_sync_point add = record_launch(graph, kernel, 1, 1, &at);
    OK(pi->piextCommandBufferMemBufferRead(graph, b, 0, 4, pinned, 1, &add, NULL));
    const GpuMock before = gpu_mock;
    assert_int_equal(driver_launches_for(graph), 1);
    assert_int_equal(*pinned, 42);

    for (int amount = 3; amount <= 4; ++amount) {
        SET_VALUE(kernel, 1, int, amount);
        OK(update_launch(graph, add, kernel, 1));
    }
    replay(graph);
    replay(graph);
    OK(pi->piQueueFinish(queue));
    assert_int_equal(*pinned, 44);
    assert_int_equal(gpu_mock.graphs_instantiated - before.graphs_instantiated, 1);
    assert_int_equal(gpu_mock.nodes_updated - before.nodes_updated, 1);
    assert_int_equal(gpu_mock.graphs_launched - before.graphs_launched, 3);
}

TEST(a_graph_with_a_node_that_the_driver_cannot_hold_replays_in_order) {
    pi_mem a = new_buffer(16, NULL), b = new_buffer(16, NULL);
    char *pinned = new_usm(PI_MEM_TYPE_HOST, 16), *managed = new_usm(PI_MEM_TYPE_SHARED, 16);
    pi_buff_rect_offset_struct corner = {0};
    pi_ext_command_buffer graphs[5];
    for (size_t i = 0; i < LENGTH(graphs); ++i)
        record_launch(graphs[i] = new_graph(), adder_on(new_buffer(4, NULL), 1), 1, 0, NULL);
    OK(pi->piextCommandBufferMemBufferWrite(graphs[0], a, 0, 4, scratch(4), NO_SYNC));
    OK(pi->piextCommandBufferMemBufferFill(graphs[1], a, "8 bytes", 8, 0, 16, NO_SYNC));
    OK(pi->piextCommandBufferMemBufferCopyRect(graphs[2], a, b, &corner, &corner,
                                               &(pi_buff_rect_region_struct){2, 2, 1}, 4, 0, 4, 0,
                                               NO_SYNC));
    OK(pi->piextCommandBufferMemcpyUSM(graphs[3], pinned, pinned + 8, 8, NO_SYNC));
    OK(pi->piextCommandBufferPrefetchUSM(graphs[4], managed, 16, 0, NO_SYNC));
    for (size_t i = 0; i < LENGTH(graphs); ++i) {
        const int hints = gpu_mock.hints;
        const int launched = driver_launches_for(graphs[i]);
        // A device that takes no hints has nothing to do for one.
        assert_int_equal(launched, i == 4 && gpu_mock.hints == hints);
    }
}

TEST(a_graph_is_for_one_device_of_a_context) {
    pi_device devices[2];
    pi_queue queues[2];
    use_both_devices(devices, queues);
    pi_mem number = new_buffer(4, NULL);
    device = devices[1];
    pi_ext_command_buffer graph = new_graph();
    OK(pi->piextCommandBufferMemBufferFill(graph, number, &(int){7}, 4, 0, 4, NO_SYNC));
    queue = queues[1];
    assert_int_equal(driver_launches_for(graph), 1);
    assert_int_equal(*(int *)read_buffer(number), 7);
    FAILS(INCOMPATIBLE_COMMAND_QUEUE_KHR, "the queue is on another",
          pi->piextEnqueueCommandBuffer(graph, queues[0], NO_EVENTS));
}

TEST(a_launch_that_only_the_backend_refuses_is_refused_as_it_is_recorded) {
    pi_kernel kernel = load_kernel("basic", "reverse_in_groups");
    const size_t all = DEVICE_INFO(pi_uint64, LOCAL_MEM_SIZE);
    set_mem(kernel, 0, new_buffer(4, NULL));
    OK(pi->piKernelSetArg(kernel, 1, 1, NULL));
    OK(pi->piKernelSetArg(kernel, 2, 1, NULL));
    const size_t used =
        ASK(pi_uint64, piKernelGetGroupInfo, kernel, device, PI_KERNEL_GROUP_INFO_LOCAL_MEM_SIZE);
    OK(pi->piKernelSetArg(kernel, 2, all - used + 1, NULL));
    FAILS(OUT_OF_RESOURCES, "once aligned",
          pi->piextCommandBufferNDRangeKernel(new_graph(), kernel, 1, NULL, &(size_t){1}, NULL,
                                              NO_SYNC));
}

static void recover_from_fault(void) {
    gpu_mock.hip_release = 0;
    gpu_mock.reset();
}

TEST(a_fault_in_a_replay_fails_its_event_and_its_queue) {
    at_test_end(recover_from_fault);
    gpu_mock.hip_release = 700; // earlier ones abort
    pi_kernel kernel = load_kernel("basic", "add");
    set_pointer(kernel, 0, scratch(4)); // the host's memory, which this device cannot reach
    SET_VALUE(kernel, 1, int, 1);
    pi_ext_command_buffer graph = new_graph();
    record_launch(graph, kernel, 1, 0, NULL);
    finalize(graph);
    pi_event *event = event_slot();
    OK(pi->piextEnqueueCommandBuffer(graph, queue, 0, NULL, event));
    FAILS(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "(700)", pi->piEventsWait(1, event));
    FAILS(COMMAND_EXECUTION_FAILURE, "(700)", pi->piQueueFinish(queue));
}
