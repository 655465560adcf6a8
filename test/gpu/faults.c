// Drivers that fail.
#include "vendor.h"

#include "scene.h"

// The second device is idle, so all that the plugin keeps for it comes and goes with a scene.
static Scene scene_on_second_device(void) {
    Scene scene = {0};
    pi_device devices[2];
    scene.binary = binary_of(load_program("basic"), &scene.size);
    OK(pi->piDevicesGet(platform, PI_DEVICE_TYPE_ALL, 2, devices, NULL));
    device = devices[1];
    return scene;
}

TEST(each_driver_call_may_fail_and_nothing_leaks) {
    const Scene blank = scene_on_second_device();
    const int live = gpu_mock.live_objects;
    int call = 0;
    for (bool was_reached = true; was_reached;) {
        Scene scene = blank;
        gpu_mock.fail_in = ++call;
        const pi_result result = play_scene(&scene);
        was_reached = gpu_mock.fail_in == 0;
        gpu_mock.fail_in = 0;
        if (result == PI_SUCCESS) // an allocation is tried again
            assert_memory_equal(scene.result, ((int[]){42, 42, 42, 42, 42, 42}),
                                sizeof scene.result);
        else
            FAILS(MEM_OBJECT_ALLOCATION_FAILURE, " (2)", result);
        clear_scene(&scene);
        assert_int_equal(gpu_mock.live_objects, live);
        assert_int_equal(gpu_mock.active_contexts, 1);
        assert_int_equal(gpu_mock.leaked_objects + gpu_mock.broken_rules, 0);
    }
    assert_true(call > 50);
    printf("# stress on %s: %d failed driver calls\n", plugin->name, call - 1);
}

TEST(a_driver_s_results_have_their_codes) {
    const int codes[][2] = {{1, PI_ERROR_INVALID_VALUE},
                            {46, PI_ERROR_DEVICE_NOT_AVAILABLE},
                            {101, PI_ERROR_DEVICE_NOT_FOUND},
                            {201, PI_ERROR_INVALID_CONTEXT},
                            {220, PI_ERROR_COMMAND_EXECUTION_FAILURE},
                            {221, PI_ERROR_COMPILER_NOT_AVAILABLE},
                            {222, PI_ERROR_INVALID_BINARY},
                            {701, PI_ERROR_OUT_OF_RESOURCES},
                            {801, PI_ERROR_UNSUPPORTED_FEATURE},
                            {911, PI_ERROR_COMMAND_EXECUTION_FAILURE},
                            {999, PI_ERROR_UNKNOWN}};
    for (size_t i = 0; i < LENGTH(codes); ++i) {
        char number[16];
        snprintf(number, sizeof number, "(%d)", codes[i][0]);
        gpu_mock.failure = codes[i][0];
        gpu_mock.fail_in = 1;
        const pi_result result = pi->piQueueCreate(context, device, 0, &(pi_queue){NULL});
        gpu_mock.failure = 0;
        check_result(result, codes[i][1], number, __FILE__, __LINE__);
    }
}

static void note_failure(pi_event event, pi_int32 status, void *count) {
    (void)event;
    *(atomic_int *)count += status == PI_ERROR_COMMAND_EXECUTION_FAILURE;
}

static void reset_mock(void) {
    gpu_mock.is_shutting_down = false;
    gpu_mock.hip_release = 0;
    gpu_mock.reset();
}

TEST(a_fault_of_the_device_ends_every_wait_and_stays) {
    at_test_end(reset_mock);
    gpu_mock.hip_release = 700; // earlier ones abort
    pi_kernel kernel = load_kernel("basic", "add");
    pi_mem buffer = new_buffer(4, NULL);
    pi_queue other = new_queue(0);
    pi_event gate = new_user_event(), *faulty = event_slot(), *later = event_slot(),
             *held = event_slot();
    atomic_int *failures = scratch(sizeof *failures);
    set_pointer(kernel, 0, scratch(4)); // the host's memory, which this device cannot reach
    SET_VALUE(kernel, 1, int, 1);
    OK(pi->piEnqueueKernelLaunch(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, faulty));
    OK(pi->piEnqueueMemBufferFill(other, buffer, "x", 1, 0, 4, 1, faulty, later));
    OK(pi->piEnqueueMemBufferFill(other, buffer, "y", 1, 0, 4, 1, &gate, held));
    OK(pi->piEventSetCallback(*later, PI_EVENT_COMPLETE, note_failure, failures));
    await_count(failures, 1);

    const char *cause = EITHER("CUDA_ERROR_ILLEGAL_ADDRESS (700)", "hipErrorIllegalAddress (700)");
    FAILS(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, cause, pi->piEventsWait(1, faulty));
    OK(pi->piEventSetStatus(gate, PI_EVENT_COMPLETE));
    FAILS(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, cause, pi->piEventsWait(1, held));
    for (int twice = 0; twice < 2; ++twice)
        FAILS(COMMAND_EXECUTION_FAILURE, cause, pi->piQueueFinish(queue));
    FAILS(COMMAND_EXECUTION_FAILURE, cause,
          pi->piMemBufferCreate(context, 0, 4, NULL, &(pi_mem){NULL}, NULL));
}

TEST(objects_are_released_while_the_driver_shuts_down) {
    at_test_end(reset_mock);
    pi_mem buffer = new_buffer(4, NULL);
    load_kernel("basic", "add");
    OK(pi->piEnqueueMemBufferFill(queue, buffer, "x", 1, 0, 4, NO_EVENTS));
    gpu_mock.is_shutting_down = true;
    FAILS(DEVICE_NOT_AVAILABLE, "(4)",
          pi->piEnqueueMemBufferFill(queue, buffer, "y", 1, 0, 4, NO_EVENTS));
}
