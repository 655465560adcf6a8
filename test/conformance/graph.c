// Command buffers: recording, replaying and updating.
#include "graphs.h"
#include "images.h"

static pi_kernel kernel_on(const char *name, pi_mem values, int number) {
    pi_kernel kernel = load_kernel("basic", name);
    set_mem(kernel, 0, values);
    SET_VALUE(kernel, 1, int, number);
    return kernel;
}

#define assert_ints(buffer, ...) \
    assert_memory_equal(read_buffer(buffer), ((int[]){__VA_ARGS__}), sizeof((int[]){__VA_ARGS__}))

TEST(a_graph_runs_only_when_replayed_with_the_arguments_that_were_recorded) {
    assert_contains(ASK_TEXT(piDeviceGetInfo, device, PI_DEVICE_INFO_EXTENSIONS),
                    " ur_exp_command_buffer");
    pi_mem number = new_buffer(sizeof(int), NULL);
    pi_kernel kernel = kernel_on("append_digit", number, 1);
    pi_ext_command_buffer graph = new_graph();
    pi_ext_sync_point last = record_launch(graph, kernel, 1, 0, NULL);
    for (int digit = 2; digit <= 3; ++digit) {
        SET_VALUE(kernel, 1, int, digit);
        last = record_launch(graph, kernel, 1, 2, (pi_ext_sync_point[]){last, last});
    }
    finalize(graph);
    SET_VALUE(kernel, 1, int, 9);
    assert_ints(number, 0);
    replay(graph);
    launch(kernel, 1, 0);
    replay(graph);
    assert_ints(number, 1239123);
}

TEST(a_graph_moves_buffers_and_reads_the_host_at_each_replay) {
    pi_mem a = new_buffer(8, NULL), b = new_buffer(8, NULL);
    char *in = scratch(4), *out = scratch(8), *column = scratch(3), pattern[] = "-+";
    pi_buff_rect_offset_struct corner = {0}, second = {1, 0, 0}, fourth = {3, 0, 0};
    pi_buff_rect_region_struct two_rows = {1, 2, 1};
    pi_ext_command_buffer graph = new_graph();
    pi_ext_sync_point at = 0;
    OK(pi->piextCommandBufferMemBufferFill(graph, b, pattern, 2, 0, 8, 0, NULL, &at));
    OK(pi->piextCommandBufferMemBufferWrite(graph, a, 2, 4, in, AFTER(at)));
    OK(pi->piextCommandBufferMemBufferCopy(graph, a, b, 3, 0, 2, AFTER(at)));
    OK(pi->piextCommandBufferMemBufferCopyRect(graph, a, b, &fourth, &fourth, &two_rows, 2, 0, 4, 0,
                                               AFTER(at)));
    OK(pi->piextCommandBufferMemBufferWriteRect(graph, b, &(pi_buff_rect_offset_struct){4, 0, 0},
                                                &corner, &two_rows, 2, 0, 2, 0, in, AFTER(at)));
    OK(pi->piextCommandBufferMemBufferReadRect(graph, b, &second, &corner, &two_rows, 4, 0, 2, 0,
                                               column, AFTER(at)));
    OK(pi->piextCommandBufferMemBufferRead(graph, b, 0, 8, out, AFTER(at)));
    pattern[0] = '?';
    finalize(graph);
    const char *const rounds[][3] = {{"abcd", "bc-ba+cd", "c\0+"}, {"wxyz", "xy-xw+yz", "y\0+"}};
    for (size_t i = 0; i < LENGTH(rounds); ++i) {
        memcpy(in, rounds[i][0], 4);
        replay(graph);
        OK(pi->piQueueFinish(queue));
        assert_memory_equal(out, rounds[i][1], 8);
        assert_memory_equal(column, rounds[i][2], 3);
    }
}

TEST(a_graph_fills_copies_and_advises_usm) {
    const char *const patterns[] = {"a", "ab", "abc", "abcd", "abcdef", "abcdefghijkl"};
    for (size_t i = 0; i < LENGTH(patterns); ++i) {
        const size_t width = strlen(patterns[i]);
        char *values = new_usm(PI_MEM_TYPE_DEVICE, 24), *seen = new_usm(PI_MEM_TYPE_HOST, 24);
        pi_ext_command_buffer graph = new_graph();
        pi_ext_sync_point at = 0;
        OK(pi->piextCommandBufferFillUSM(graph, values, patterns[i], width, 24, 0, NULL, &at));
        if (width == 12) {
            OK(pi->piextCommandBufferPrefetchUSM(graph, values, 24, 0, AFTER(at)));
            OK(pi->piextCommandBufferAdviseUSM(graph, values, 24, PI_MEM_ADVICE_RESET, AFTER(at)));
        }
        OK(pi->piextCommandBufferMemcpyUSM(graph, seen, values, 24, AFTER(at)));
        finalize(graph);
        replay(graph);
        OK(pi->piQueueFinish(queue));
        for (size_t at_byte = 0; at_byte < 24; ++at_byte)
            assert_int_equal(seen[at_byte], patterns[i][at_byte % width]);
    }
}

TEST(a_graph_s_kernels_get_their_local_memory_grids_and_images) {
    pi_mem values = new_buffer(4 * sizeof(int), (int[]){1, 2, 3, 4});
    pi_mem colors = new_buffer(8 * sizeof(int), NULL);
    pi_kernel reverse = load_kernel("basic", "reverse_in_groups");
    pi_kernel read = load_kernel("images", "read_i");
    set_mem(reverse, 0, values);
    OK(pi->piKernelSetArg(reverse, 1, 2, NULL));
    OK(pi->piKernelSetArg(reverse, 2, 2 * sizeof(int), NULL));
    set_mem(read, 0,
            new_image(FORMAT(RGBA, SIGNED_INT8), shape(1, 2, 0), (char[]){1, 2, 3, 4, 5, 6, 7, 8}));
    set_mem(read, 1, colors);
    pi_ext_command_buffer graph = new_graph();
    OK(pi->piextCommandBufferNDRangeKernel(graph, reverse, 1, &(size_t){2}, &(size_t){2},
                                           &(size_t){2}, NO_SYNC));
    OK(pi->piextCommandBufferNDRangeKernel(graph, read, 2, NULL, (size_t[]){1, 2}, NULL, NO_SYNC));
    finalize(graph);
    replay(graph);
    assert_ints(values, 1, 2, 1005, 1004);
    assert_ints(colors, 1, 2, 3, 4, 5, 6, 7, 8);
}

TEST(commands_with_no_work_still_order_a_graph_and_it_may_have_none) {
    pi_mem number = new_buffer(sizeof(int), NULL);
    pi_ext_command_buffer graph = new_graph(), empty = new_graph();
    pi_kernel kernel = kernel_on("append_digit", number, 1);
    pi_ext_sync_point at = record_launch(graph, kernel, 1, 0, NULL);
    at = record_launch(graph, kernel, 0, 1, &at);
    OK(pi->piextCommandBufferMemBufferFill(graph, number, "x", 1, 0, 0, AFTER(at)));
    SET_VALUE(kernel, 1, int, 2);
    record_launch(graph, kernel, 1, 1, &at);
    finalize(graph);
    finalize(empty);
    pi_event *event = event_slot();
    replay(graph);
    OK(pi->piextEnqueueCommandBuffer(empty, queue, 0, NULL, event));
    OK(pi->piEventsWait(1, event));
    assert_ints(number, 12);
}

TEST(a_replay_is_one_command_with_an_event_a_wait_list_and_times) {
    queue = new_queue(OUT_OF_ORDER | PI_QUEUE_FLAG_PROFILING_ENABLE);
    pi_mem values = new_buffer(2 * sizeof(int), NULL);
    pi_ext_command_buffer graph = new_graph();
    record_launch(graph, kernel_on("add", values, 5), 2, 0, NULL);
    finalize(graph);
    pi_event gate = new_user_event(), *event = event_slot();
    OK(pi->piextEnqueueCommandBuffer(graph, queue, 1, &gate, event));
    assert_int_equal(ASK(pi_command_type, piEventGetInfo, *event, PI_EVENT_INFO_COMMAND_TYPE),
                     PI_COMMAND_TYPE_EXT_COMMAND_BUFFER);
    assert_ints(values, 0, 0);
    OK(pi->piEventSetStatus(gate, PI_EVENT_COMPLETE));
    OK(pi->piEventsWait(1, event));
    assert_ints(values, 5, 5);
    assert_in_range(
        ASK(uint64_t, piEventGetProfilingInfo, *event, PI_PROFILING_INFO_COMMAND_START),
        ASK(uint64_t, piEventGetProfilingInfo, *event, PI_PROFILING_INFO_COMMAND_QUEUED),
        ASK(uint64_t, piEventGetProfilingInfo, *event, PI_PROFILING_INFO_COMMAND_END));
}

TEST(a_replay_after_a_failed_event_fails_and_the_graph_lives_on) {
    pi_mem number = new_buffer(sizeof(int), NULL);
    pi_ext_command_buffer graph = new_graph();
    record_launch(graph, kernel_on("add", number, 1), 1, 0, NULL);
    finalize(graph);
    pi_event gate = new_user_event(), *event = event_slot();
    OK(pi->piextEnqueueCommandBuffer(graph, queue, 1, &gate, event));
    OK(pi->piEventSetStatus(gate, -77));
    FAILS(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "-77", pi->piEventsWait(1, event));
    replay(graph);
    assert_ints(number, 1);
}

TEST(an_update_changes_later_replays_only) {
    pi_mem number = new_buffer(sizeof(int), NULL), other = new_buffer(2 * sizeof(int), NULL);
    pi_kernel kernel = kernel_on("append_digit", number, 1);
    pi_ext_command_buffer graph = new_graph();
    const pi_ext_sync_point first = record_launch(graph, kernel, 1, 0, NULL);
    const pi_ext_sync_point second = record_launch(graph, kernel, 1, 1, &first);
    finalize(graph);

    // The older replay is held back until the newer has run.
    pi_event gate = new_user_event(), *held = event_slot();
    OK(pi->piextEnqueueCommandBuffer(graph, new_queue(0), 1, &gate, held));
    SET_VALUE(kernel, 1, int, 2);
    OK(update_launch(graph, second, kernel, 1));
    replay(graph);
    assert_ints(number, 12);
    OK(pi->piEventSetStatus(gate, PI_EVENT_COMPLETE));
    OK(pi->piEventsWait(1, held));
    replay(graph);
    assert_ints(number, 121112);

    OK(update_launch(graph, first, kernel_on("add", other, 7), 2));
    OK(update_launch(graph, second, kernel, 0));
    replay(graph);
    OK(update_launch(graph, second, kernel, 1));
    replay(graph);
    assert_ints(other, 14, 14);
    assert_ints(number, 1211122);
}

TEST(a_graph_holds_its_kernels_buffers_and_usm) {
    size_t size = 0;
    const unsigned char *binary = binary_of(load_program("basic"), &size);
    int *result = scratch(2 * sizeof(int));
    new_usm(PI_MEM_TYPE_DEVICE, 1);
    pi_program program = NULL;
    pi_kernel kernel = NULL;
    pi_mem buffer = NULL;
    void *usm = NULL;
    pi_ext_command_buffer graph = NULL;
    OK(pi->piProgramCreateWithBinary(context, 1, &device, &size, &binary, 0, NULL, NULL, &program));
    OK(pi->piProgramBuild(program, 0, NULL, "", NULL, NULL));
    OK(pi->piKernelCreate(program, "add", &kernel));
    OK(pi->piMemBufferCreate(context, PI_MEM_FLAGS_HOST_PTR_COPY, 4, result, &buffer, NULL));
    OK(pi->piextUSMDeviceAlloc(&usm, context, device, NULL, 4, 0));
    OK(pi->piextCommandBufferCreate(context, device, NULL, &graph));

    pi_ext_sync_point at = 0;
    OK(pi->piextCommandBufferFillUSM(graph, usm, &(int){40}, 4, 4, 0, NULL, &at));
    SET_VALUE(kernel, 1, int, 2);
    set_pointer(kernel, 0, usm);
    at = record_launch(graph, kernel, 1, 1, &at);
    set_mem(kernel, 0, buffer);
    at = record_launch(graph, kernel, 1, 1, &at);
    OK(pi->piextCommandBufferMemcpyUSM(graph, &result[0], usm, 4, AFTER(at)));
    OK(pi->piextCommandBufferMemBufferRead(graph, buffer, 0, 4, &result[1], AFTER(at)));
    OK(pi->piextUSMFree(context, usm));
    OK(pi->piMemRelease(buffer));
    OK(pi->piKernelRelease(kernel));
    OK(pi->piProgramRelease(program));
    finalize(graph);

    pi_event gate = new_user_event();
    replay(graph);
    OK(pi->piextEnqueueCommandBuffer(graph, queue, 1, &gate, NULL));
    OK(pi->piextCommandBufferRetain(graph));
    OK(pi->piextCommandBufferRelease(graph));
    OK(pi->piextCommandBufferRelease(graph));
    OK(pi->piEventSetStatus(gate, PI_EVENT_COMPLETE));
    OK(pi->piQueueFinish(queue));
    assert_memory_equal(result, ((int[]){42, 4}), 2 * sizeof(int));
}

TEST(a_bad_command_is_refused_as_it_is_recorded_and_leaves_no_trace) {
    pi_mem number = new_buffer(8, NULL);
    pi_kernel kernel = load_kernel("basic", "append_digit");
    pi_ext_command_buffer graph = new_graph();
    pi_ext_sync_point at = 0;
    const size_t one = 1;
    FAILS(INVALID_KERNEL_ARGS, "is not set",
          pi->piextCommandBufferNDRangeKernel(graph, kernel, 1, NULL, &one, NULL, NO_SYNC));
    set_mem(kernel, 0, number);
    SET_VALUE(kernel, 1, int, 3);
    FAILS(INVALID_WORK_GROUP_SIZE, "not a multiple",
          pi->piextCommandBufferNDRangeKernel(graph, kernel, 1, NULL, &one, &(size_t){2}, NO_SYNC));
    FAILS(INVALID_SYNC_POINT_WAIT_LIST_KHR, "sync point 0 is none of the 0 commands",
          pi->piextCommandBufferNDRangeKernel(graph, kernel, 1, NULL, &one, NULL, AFTER(at)));
    FAILS(INVALID_SYNC_POINT_WAIT_LIST_KHR, "wait_count",
          pi->piextCommandBufferMemBufferFill(graph, number, "x", 1, 0, 1, 1, NULL, NULL));
    FAILS(INVALID_VALUE, "run past the end",
          pi->piextCommandBufferMemBufferFill(graph, number, "x", 1, 0, 9, NO_SYNC));
    FAILS(MEM_COPY_OVERLAP, "overlap",
          pi->piextCommandBufferMemBufferCopy(graph, number, number, 0, 1, 2, NO_SYNC));
    FAILS(INVALID_VALUE, "host is null",
          pi->piextCommandBufferMemBufferRead(graph, number, 0, 1, NULL, NO_SYNC));
    FAILS(INVALID_COMMAND_BUFFER_KHR, "no live command buffer",
          pi->piextCommandBufferFinalize((pi_ext_command_buffer)queue));

    pi_context own = context;
    context = new_context();
    FAILS(INVALID_CONTEXT, "buffer belongs to another context",
          pi->piextCommandBufferMemBufferFill(graph, new_buffer(4, NULL), "x", 1, 0, 1, NO_SYNC));
    pi_queue foreign = new_queue(0);
    context = own;

    record_launch(graph, kernel, 1, 0, NULL);
    finalize(graph);
    FAILS(INVALID_CONTEXT, "another context",
          pi->piextEnqueueCommandBuffer(graph, foreign, NO_EVENTS));
    replay(graph);
    assert_ints(number, 3, 0);
}

TEST(a_graph_is_recorded_then_finalised_once_then_replayed_and_updated) {
    pi_mem number = new_buffer(sizeof(int), NULL);
    pi_kernel kernel = kernel_on("add", number, 1);
    pi_ext_command_buffer graph = new_graph();
    pi_ext_sync_point fill = 0;
    OK(pi->piextCommandBufferMemBufferFill(graph, number, &(int){10}, 4, 0, 4, 0, NULL, &fill));
    const pi_ext_sync_point add = record_launch(graph, kernel, 1, 1, &fill);
    FAILS(INVALID_OPERATION, "not been finalised",
          pi->piextEnqueueCommandBuffer(graph, queue, NO_EVENTS));
    FAILS(INVALID_OPERATION, "not been finalised", update_launch(graph, add, kernel, 1));
    finalize(graph);
    FAILS(INVALID_OPERATION, "finalised before", pi->piextCommandBufferFinalize(graph));
    FAILS(INVALID_OPERATION, "has been finalised",
          pi->piextCommandBufferMemBufferFill(graph, number, "x", 1, 0, 4, NO_SYNC));
    FAILS(INVALID_VALUE, "not a launch", update_launch(graph, fill, kernel, 1));
    FAILS(INVALID_VALUE, "none of the 2 commands", update_launch(graph, 2, kernel, 1));
    FAILS(INVALID_KERNEL_ARGS, "is not set",
          update_launch(graph, add, load_kernel("basic", "add"), 1));
    replay(graph);
    assert_ints(number, 11);
    FAILS(INVALID_VALUE, "stype is 7",
          pi->piextCommandBufferCreate(context, device, &(pi_ext_command_buffer_desc){7},
                                       &(pi_ext_command_buffer){NULL}));
}
