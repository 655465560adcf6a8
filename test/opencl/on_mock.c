// The OpenCL plugin over the mock driver.
#include "fixture.h"
#include "graphs.h"

static const char *absence_reason(void) {
    const char *reason = NULL;
    OK(ext->pinionPluginGetAbsenceReason(&reason));
    return reason;
}

MOCK_TEST(no_platform_is_no_error_and_has_a_reason) {
    use_platforms((MockPlatform){0}, (MockPlatform){0});
    pi_uint32 count = 9;
    OK(pi->piPlatformsGet(0, NULL, &count));
    assert_int_equal(count, 0);
    assert_contains(absence_reason(), "lists no platform");

    use_platforms((MockPlatform){"OpenCL 1.1 old"},
                  (MockPlatform){"OpenCL 3.0", .has_no_device = true});
    assert_contains(absence_reason(),
                    "'OpenCL 1.1 old', but 1.2 is needed; platform 'mock' has no device");
}

MOCK_TEST(a_useless_platform_costs_only_itself) {
    use_platforms((MockPlatform){"garbage"}, modern);
    assert_string_equal(ASK_TEXT(piPlatformGetInfo, platform, PI_PLATFORM_INFO_VERSION),
                        modern.version);
    assert_string_equal(ASK_TEXT(piDeviceGetInfo, device, PI_DEVICE_INFO_EXTENSIONS),
                        "cl_intel_unified_shared_memory ur_exp_command_buffer");
    assert_string_equal(absence_reason(), "");
}

MOCK_TEST(an_opencl_1_2_driver_works_without_usm_or_spirv) {
    use_platforms((MockPlatform){"OpenCL 1.2 mock"}, (MockPlatform){0});
    context = new_context();
    queue = new_queue(OUT_OF_ORDER);
    assert_memory_equal(read_buffer(new_buffer(3, "1.2")), "1.2", 3);
    pi_kernel kernel = build_kernel("source", "", "k");
    set_pointer(kernel, 0, NULL);
    SET_VALUE(kernel, 1, uint64_t, 12);
    OK(pi->piKernelSetExecInfo(kernel, PI_USM_INDIRECT_ACCESS, sizeof(pi_bool),
                               &(pi_bool){PI_TRUE}));
    launch(kernel, 1, 0);
    OK(pi->piQueueFinish(queue));
    assert_int_equal(opencl_mock.arguments[1], 12);

    void *pointer = NULL;
    assert_int_equal(DEVICE_INFO(pi_bitfield, USM_DEVICE_SUPPORT), 0);
    FAILS(UNSUPPORTED_FEATURE, "no USM",
          pi->piextUSMDeviceAlloc(&pointer, context, device, NULL, 8, 0));
    FAILS(UNSUPPORTED_FEATURE, "neither USM nor SVM",
          pi->piextUSMEnqueueMemset(queue, scratch(8), 0, 8, NO_EVENTS));
    FAILS(UNSUPPORTED_FEATURE, "neither USM nor SVM",
          pi->piextCommandBufferFillUSM(new_graph(), scratch(8), "x", 1, 8, NO_SYNC));
    FAILS(UNSUPPORTED_FEATURE, "SPIR-V",
          pi->piProgramCreate(context, scratch(20), 20, &(pi_program){NULL}));
    FAILS(UNSUPPORTED_FEATURE, "images", pi->piSamplerCreate(context, NULL, &(pi_sampler){NULL}));
}

static pi_kernel kernel_on(MockPlatform only) {
    use_platforms(only, (MockPlatform){0});
    context = new_context();
    queue = new_queue(0);
    return build_kernel("source", "", "k");
}

#define SUB_GROUP_TEST(name, size, ...)                                                       \
    MOCK_TEST(name) {                                                                         \
        pi_kernel kernel = kernel_on((MockPlatform){__VA_ARGS__});                            \
        pi_uint32 found = 0;                                                                  \
        OK(pi->piKernelGetSubGroupInfo(kernel, device, PI_KERNEL_MAX_SUB_GROUP_SIZE, 0, NULL, \
                                       sizeof found, &found, NULL));                          \
        assert_int_equal(found, size);                                                        \
    }

SUB_GROUP_TEST(sub_groups_of_3_0_need_no_extension, 16, "OpenCL 3.0 mock", .has_sub_groups = true)
SUB_GROUP_TEST(sub_groups_of_2_1_need_no_extension, 16, "OpenCL 2.1 mock", .has_sub_groups = true)
SUB_GROUP_TEST(sub_groups_are_optional_in_3_0, 1, "OpenCL 3.0 mock")
SUB_GROUP_TEST(sub_groups_of_2_0_come_with_the_extension, 16, "OpenCL 2.0 mock",
               .extensions = "cl_khr_subgroups", .has_sub_groups = true)
SUB_GROUP_TEST(sub_groups_of_1_2_come_with_intel_s_extension, 16, "OpenCL 1.2 mock",
               .extensions = "cl_intel_subgroups", .has_sub_groups = true)

// Gives how many pointers the kernel has in its list after the one allocation has gone.
static size_t svm_pointers_left(bool refuses_empty_list) {
    pi_kernel kernel = kernel_on((MockPlatform){"OpenCL 2.0 mock", .has_svm = true,
                                                .refuses_empty_svm_list = refuses_empty_list});
    set_pointer(kernel, 0, NULL);
    set_pointer(kernel, 1, NULL);
    OK(pi->piKernelSetExecInfo(kernel, PI_USM_INDIRECT_ACCESS, sizeof(pi_bool),
                               &(pi_bool){PI_TRUE}));
    void *pointer = NULL;
    OK(pi->piextUSMDeviceAlloc(&pointer, context, device, NULL, 8, 0));
    launch(kernel, 1, 0);
    OK(pi->piQueueFinish(queue));
    assert_int_equal(opencl_mock.svm_pointers, 1);
    OK(pi->piextUSMFree(context, pointer));
    launch(kernel, 1, 0);
    OK(pi->piQueueFinish(queue));
    return opencl_mock.svm_pointers;
}

MOCK_TEST(a_kernel_s_list_of_svm_pointers_is_emptied_with_the_last_allocation) {
    assert_int_equal(svm_pointers_left(false), 0);
}

MOCK_TEST(a_driver_that_takes_no_empty_list_of_svm_pointers_gets_a_live_one) {
    assert_int_equal(svm_pointers_left(true), 1);
}

MOCK_TEST(spirv_that_is_cut_never_reaches_the_driver) {
    use_platforms((MockPlatform){"OpenCL 3.0 mock", .takes_spirv = true}, (MockPlatform){0});
    context = new_context();
    size_t size = 0;
    const void *code = read_spirv("needs_helpers", &size);
    for (size_t cut = 20; cut < size; cut += 4) {
        pi_program program = NULL;
        OK(pi->piProgramCreate(context, code, cut, &program));
        FAILS(BUILD_PROGRAM_FAILURE, "cut short",
              pi->piProgramBuild(program, 0, NULL, "", NULL, NULL));
        OK(pi->piProgramRelease(program));
    }
}

MOCK_TEST(extension_functions_follow_the_platform_and_not_the_context_s_address) {
    use_platforms(modern, modern);
    pi_platform platforms[2];
    pi_device devices[2];
    pi_native_handle natives[2];
    OK(pi->piPlatformsGet(2, platforms, NULL));
    for (int i = 0; i < 2; ++i) {
        pi_context own = NULL;
        void *pointer = NULL;
        OK(pi->piDevicesGet(platforms[i], PI_DEVICE_TYPE_GPU, 1, &devices[i], NULL));
        OK(pi->piContextCreate(NULL, 1, &devices[i], NULL, NULL, &own));
        OK(pi->piextContextGetNativeHandle(own, &natives[i]));
        OK(pi->piextUSMDeviceAlloc(&pointer, own, devices[i], NULL, 8, 0));
        OK(pi->piextUSMFree(own, pointer));
        OK(pi->piContextRelease(own));
        assert_int_equal(opencl_mock.platforms[0].usm_allocations, 1);
        assert_int_equal(opencl_mock.platforms[1].usm_allocations, i);
    }
    assert_int_equal(natives[0], natives[1]);
    FAILS(INVALID_DEVICE, "different platforms",
          pi->piContextCreate(NULL, 2, devices, NULL, NULL, &(pi_context){NULL}));
}

MOCK_TEST(without_a_signature_a_value_is_looked_up_among_live_handles) {
    pi_kernel kernel = build_kernel("source", "", "k");
    pi_mem buffer = new_buffer(64, NULL);
    pi_native_handle native = 0;
    OK(pi->piextMemGetNativeHandle(buffer, NULL, &native));
    OK(pi->piKernelSetArg(kernel, 0, sizeof buffer, (void *)&buffer));
    SET_VALUE(kernel, 1, uintptr_t, 0x10); // following this would crash
    FAILS(INVALID_ARG_SIZE,
          "argument 1 of kernel 'k' cannot take a value: clSetKernelArg failed with "
          "CL_INVALID_ARG_SIZE (-51)",
          pi->piKernelSetArg(kernel, 1, 2, "ab"));
    FAILS(MISALIGNED_SUB_BUFFER_OFFSET, "origin 3",
          pi->piextKernelSetArgMemObj(kernel, 0, NULL, &(pi_mem){new_sub_buffer(buffer, 3, 8)}));
    FAILS(KERNEL_ARG_INFO_NOT_AVAILABLE, "no signature",
          ext->pinionKernelGetParameterInfo(kernel, 0, PINION_PARAMETER_INFO_KIND, 0, NULL, NULL));
    launch(kernel, 1, 0);
    OK(pi->piQueueFinish(queue));
    assert_memory_equal(opencl_mock.arguments, ((uintptr_t[]){native, 0x10}),
                        sizeof opencl_mock.arguments);
}

MOCK_TEST(commands_that_nobody_observes_share_one_event_in_256) {
    for (int i = 0; i < 2560; ++i)
        OK(pi->piEnqueueEventsWait(queue, NO_EVENTS));
    assert_int_equal(opencl_mock.events_created, 10);
    assert_in_range(opencl_mock.live_objects, 2,
                    3); // the context, the queue, and at most one event
}

MOCK_TEST(a_stream_of_launches_holds_its_buffers_until_they_are_done_and_no_longer) {
    pi_kernel kernel = build_kernel("source", "", "k");
    SET_VALUE(kernel, 1, uint64_t, 0);
    const int before = opencl_mock.live_objects;
    for (int i = 1; i <= 1000; ++i) {
        pi_mem buffer = NULL;
        OK(pi->piMemBufferCreate(context, 0, 4, NULL, &buffer, NULL));
        set_mem(kernel, 0, buffer);
        OK(pi->piMemRelease(buffer));
        launch(kernel, 1, 0);
        assert_in_range(opencl_mock.live_objects - before, i % 256, 256);
    }
    assert_int_equal(opencl_mock.events_created, 1000 / 256);
    OK(pi->piQueueFinish(queue));
    assert_int_equal(opencl_mock.live_objects - before, 1); // the kernel's own argument
}

int clRetainContext(uintptr_t), clRetainCommandQueue(uintptr_t), clRetainMemObject(uintptr_t),
    clRetainEvent(uintptr_t);

// A borrowed handle ends with the count that it began with, and an owned one with one less.
#define CHECK_OWNERSHIP(native, cl_retain, import, release)           \
    for (int owned = 0; owned < 2; ++owned) {                         \
        const int before = opencl_mock_references(native);            \
        if (owned)                                                    \
            cl_retain(native);                                        \
        OK(import);                                                   \
        assert_int_equal(opencl_mock_references(native), before + 1); \
        OK(release);                                                  \
        assert_int_equal(opencl_mock_references(native), before);     \
    }

MOCK_TEST(the_ownership_flag_decides_who_releases_a_native_handle) {
    pi_native_handle native = 0;
    pi_context c = NULL;
    OK(pi->piextContextGetNativeHandle(context, &native));
    CHECK_OWNERSHIP(native, clRetainContext,
                    pi->piextContextCreateWithNativeHandle(native, 0, NULL, owned, &c),
                    pi->piContextRelease(c))
    pi_queue q = NULL;
    OK(pi->piextQueueGetNativeHandle(queue, &native, NULL));
    CHECK_OWNERSHIP(
        native, clRetainCommandQueue,
        pi->piextQueueCreateWithNativeHandle(native, 0, context, device, owned, NULL, &q),
        pi->piQueueRelease(q))
    pi_event e = NULL, *marker = event_slot();
    OK(pi->piEnqueueEventsWait(queue, 0, NULL, marker));
    OK(pi->piextEventGetNativeHandle(*marker, &native));
    CHECK_OWNERSHIP(native, clRetainEvent,
                    pi->piextEventCreateWithNativeHandle(native, context, owned, &e),
                    pi->piEventRelease(e))
    pi_mem m = NULL;
    OK(pi->piextMemGetNativeHandle(new_buffer(8, NULL), NULL, &native));
    CHECK_OWNERSHIP(native, clRetainMemObject,
                    pi->piextMemCreateWithNativeHandle(native, context, owned, &m),
                    pi->piMemRelease(m))

    FAILS(INVALID_CONTEXT, "another context",
          pi->piextMemCreateWithNativeHandle(native, new_context(), true, &m));
    assert_int_equal(opencl_mock_references(native), 1);
}

static void keep_message(const char *message, const void *details, size_t size, void *text) {
    (void)details;
    (void)size;
    snprintf(text, 200, "%s", message);
}

MOCK_TEST(a_failure_that_comes_later_reaches_the_event_the_queue_and_the_context) {
    char *message = scratch(200);
    OK(pi->piContextCreate(NULL, 1, &device, keep_message, message, &context));
    KEEP(context);
    queue = new_queue(0);
    pi_mem buffer = new_buffer(4, NULL);
    pi_event *event = event_slot(), gate = new_user_event();
    opencl_mock.event_status = PI_ERROR_OUT_OF_RESOURCES;
    OK(pi->piEnqueueMemBufferWrite(queue, buffer, PI_FALSE, 0, 4, "abcd", 0, NULL, event));
    FAILS(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "CL_OUT_OF_RESOURCES",
          pi->piEventsWait(1, event));
    assert_contains(message, "CL_OUT_OF_RESOURCES");
    FAILS(OUT_OF_RESOURCES, "an earlier command failed", pi->piQueueFinish(queue));
    opencl_mock.event_status = 0;

    OK(pi->piEnqueueMemBufferWrite(queue, buffer, PI_FALSE, 0, 4, "abcd", 1, &gate, NULL));
    opencl_mock.calls_until_failure = 1;
    OK(pi->piEventSetStatus(gate, PI_EVENT_COMPLETE));
    FAILS(OUT_OF_RESOURCES, "clEnqueueWriteBuffer", pi->piQueueFinish(queue));
    OK(pi->piQueueFinish(queue));
}

// Stops at the first failure, and releases whatever it made.
static pi_result use_every_object(void) {
    pi_context c = NULL;
    pi_queue q = NULL;
    pi_mem m = NULL;
    pi_program p = NULL;
    pi_kernel k = NULL;
    pi_event e = NULL;
    void *usm = NULL;
    char got[4] = "";
    pi_result result = PI_SUCCESS;
#define STEP(call) result = result ?: (call)
    STEP(pi->piContextCreate(NULL, 1, &device, NULL, NULL, &c));
    STEP(pi->piQueueCreate(c, device, OUT_OF_ORDER, &q));
    STEP(pi->piMemBufferCreate(c, 0, 4, NULL, &m, NULL));
    STEP(pi->piextUSMDeviceAlloc(&usm, c, device, NULL, 8, 0));
    STEP(ext->pinionProgramCreateWithSource(c, "source", 0, &p));
    STEP(pi->piProgramBuild(p, 0, NULL, "", NULL, NULL));
    STEP(pi->piKernelCreate(p, "k", &k));
    STEP(pi->piextKernelSetArgMemObj(k, 0, NULL, &m));
    STEP(pi->piextKernelSetArgMemObj(k, 1, NULL, NULL));
    STEP(pi->piEnqueueMemBufferWrite(q, m, PI_FALSE, 0, 4, "abc", 0, NULL, &e));
    STEP(pi->piEnqueueKernelLaunch(q, k, 1, NULL, &(size_t){1}, NULL, 1, &e, NULL));
    STEP(pi->piEnqueueEventsWaitWithBarrier(q, NO_EVENTS));
    STEP(pi->piEnqueueMemBufferRead(q, m, PI_TRUE, 0, 4, got, NO_EVENTS));
    STEP(pi->piQueueFinish(q));
    if (result == PI_SUCCESS)
        assert_string_equal(got, "abc");
    else
        check_result(result, result, "CL_OUT_OF_RESOURCES (-5)", __FILE__, __LINE__);

    opencl_mock.calls_until_failure = -opencl_mock.calls_until_failure;
    pi->piQueueFinish(q);
    pi->piextUSMFree(c, usm);
    pi->piContextRelease(c);
    pi->piQueueRelease(q);
    pi->piMemRelease(m);
    pi->piProgramRelease(p);
    pi->piKernelRelease(k);
    pi->piEventRelease(e);
    return result;
}

MOCK_TEST(each_driver_call_fails_in_turn_with_its_cause_named_and_nothing_leaked) {
    const int before = opencl_mock.live_objects;
    int failures = 0;
    for (int call = 1; opencl_mock.calls_until_failure == 0; ++call) {
        opencl_mock.calls_until_failure = call;
        failures += use_every_object() != PI_SUCCESS;
        assert_int_equal(opencl_mock.live_objects, before);
    }
    assert_true(failures >= 30);
    printf("# stress on opencl: %d failed driver calls\n", failures);
}

MOCK_TEST(each_call_of_discovery_fails_in_turn) {
    for (int call = 1;; ++call) {
        opencl_mock.calls_until_failure = call;
        restart_plugin();
        if (opencl_mock.calls_until_failure != 0)
            break;
        assert_null(platform);
        assert_contains(absence_reason(), "CL_OUT_OF_RESOURCES");
    }
    assert_non_null(device);
}
