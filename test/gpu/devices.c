// What the devices report, their limits, and two of them together.
#include "vendor.h"

#include "../conformance/images.h"

#include <pinion/gpu_kernel.h>

static void restore_mock(void) {
    gpu_mock.memory_size = 8ULL << 30;
    gpu_mock.registers = 32;
    gpu_mock.init_result = 0;
    gpu_mock.has_xnack = false;
    unsetenv("MOCK_CUDA_VERSION");
    restart_plugin();
}

TEST(a_device_reports_what_the_driver_says) {
    assert_string_equal(ASK_TEXT(piDeviceGetInfo, device, PI_DEVICE_INFO_VERSION),
                        EITHER("sm_86", "gfx1100"));
    assert_int_equal(DEVICE_INFO(size_t, SUB_GROUP_SIZES_INTEL), 32);
    assert_int_equal(DEVICE_INFO(size_t, MAX_WORK_GROUP_SIZE), 1024);
    assert_int_equal(DEVICE_INFO(pi_uint64, LOCAL_MEM_SIZE), EITHER(99, 64) << 10);
    assert_contains(ASK_TEXT(piDeviceGetInfo, device, PI_DEVICE_INFO_PCI_ADDRESS), "1:00.0");
    assert_contains(ASK_TEXT(piDeviceGetInfo, device, PI_DEVICE_INFO_UUID), "mock-");
    assert_int_equal(
        ASK(pi_platform_backend, piPlatformGetInfo, platform, PI_EXT_PLATFORM_INFO_BACKEND),
        EITHER(PI_EXT_PLATFORM_BACKEND_CUDA, PI_EXT_PLATFORM_BACKEND_HIP));
}

TEST(the_limits_on_arguments_can_all_be_reached_at_once) {
    at_test_end(restore_mock);
    const struct {
        const char *version;
        size_t space; // by PTX's manual
    } drivers[] = {{"12000", 4352}, {"12010", 32764}};
    for (size_t i = 0; i < LENGTH(drivers); ++i) {
        setenv("MOCK_CUDA_VERSION", drivers[i].version, 1);
        restart_plugin();
        const size_t images = DEVICE_INFO(pi_uint32, MAX_READ_IMAGE_ARGS) +
                              DEVICE_INFO(pi_uint32, MAX_WRITE_IMAGE_ARGS);
        // Each image and sampler counts as a pointer towards the size, but takes more.
        const size_t most = DEVICE_INFO(size_t, MAX_PARAMETER_SIZE) + sizeof(pinion_gpu_grid) +
                            images * (sizeof(pinion_gpu_image) - sizeof(void *)) +
                            DEVICE_INFO(pi_uint32, MAX_SAMPLERS) * sizeof(void *);
        assert_in_range(most, 1024, EITHER(drivers[i].space, SIZE_MAX));
    }
}

TEST(memory_sizes_are_exact) {
    at_test_end(restore_mock);
    const pi_uint64 free =
        ASK(pi_uint64, piDeviceGetInfo, device, PI_EXT_INTEL_DEVICE_INFO_FREE_MEMORY);
    new_buffer(1000, NULL);
    assert_int_equal(ASK(pi_uint64, piDeviceGetInfo, device, PI_EXT_INTEL_DEVICE_INFO_FREE_MEMORY),
                     free - 1000);
    FAILS(MEM_OBJECT_ALLOCATION_FAILURE, "of the device's 8589934592 free",
          pi->piMemBufferCreate(context, 0, free, NULL, &(pi_mem){NULL}, NULL));
    const pi_uint64 sizes[] = {4ULL << 30, 16ULL << 30, 80ULL << 30};
    for (size_t i = 0; i < LENGTH(sizes); ++i) {
        gpu_mock.memory_size = sizes[i];
        restart_plugin();
        assert_int_equal(DEVICE_INFO(pi_uint64, GLOBAL_MEM_SIZE), sizes[i]);
        assert_in_range(DEVICE_INFO(pi_uint64, MAX_MEM_ALLOC_SIZE), 1 << 30, sizes[i]);
    }
}

TEST(a_driver_that_does_not_start_gives_no_platform_and_a_reason) {
    at_test_end(restore_mock);
    const int results[] = {34, 100, 101, 803, 999};
    for (size_t i = 0; i < LENGTH(results); ++i) {
        gpu_mock.init_result = results[i];
        restart_plugin();
        assert_null(platform);
        const char *reason = NULL;
        char number[16];
        OK(ext->pinionPluginGetAbsenceReason(&reason));
        snprintf(number, sizeof number, "(%d)", results[i]);
        assert_contains(reason, number);
        if (results[i] == 100)
            assert_contains(reason, "GPU is visible");
    }
}

TEST(registers_limit_a_work_group_exactly) {
    at_test_end(restore_mock);
    pi_mem visits = new_buffer(1024 * sizeof(int), NULL);
    const size_t shapes[][2] = {{1024, 1}, {32, 32}};
    for (gpu_mock.registers = 64; gpu_mock.registers <= 65; ++gpu_mock.registers) {
        pi_kernel kernel = load_kernel("basic", "count_visits");
        set_mem(kernel, 0, visits);
        for (int i = 0; i < 2; ++i) {
            const pi_result result =
                pi->piEnqueueKernelLaunch(queue, kernel, 2, NULL, shapes[i], shapes[i], NO_EVENTS);
            if (gpu_mock.registers == 64)
                OK(result);
            else
                FAILS(INVALID_WORK_GROUP_SIZE, "takes 1 to 992", result);
        }
        launch(kernel, 1024, 0);
    }
    assert_int_equal(((int *)read_buffer(visits))[1023], 4);
}

TEST(a_chosen_work_group_suits_the_device_and_its_limits) {
    const struct {
        size_t global[3];
        unsigned block[3];
    } cases[] = {
        {{1000003, 1, 1}, {256, 1, 1}}, {{7, 1, 1}, {7, 1, 1}},       {{1001, 997, 1}, {64, 4, 1}},
        {{1, 1, 70001}, {1, 1, 64}},    {{3, 300007, 1}, {3, 85, 1}},
    };
    pi_kernel kernel = load_kernel("basic", "count_visits");
    for (size_t c = 0; c < LENGTH(cases); ++c) {
        const size_t *global = cases[c].global, count = global[0] * global[1] * global[2];
        pi_mem visits = new_buffer((count + 1) * sizeof(int), NULL);
        set_mem(kernel, 0, visits);
        OK(pi->piEnqueueKernelLaunch(queue, kernel, 3, NULL, global, NULL, NO_EVENTS));
        assert_memory_equal(gpu_mock.last_block, cases[c].block, sizeof cases[c].block);
        const int *got = read_buffer(visits);
        for (size_t i = 0; i <= count; ++i)
            if (got[i] != (i < count))
                fail_msg("work-item %zu of case %zu ran %d times", i, c, got[i]);
    }
    // This kernel sees its groups, so they must divide the grid; and 70001 is a prime.
    kernel = load_kernel("basic", "geometry");
    set_mem(kernel, 0, new_buffer(8, NULL));
    FAILS(INVALID_GLOBAL_WORK_SIZE, "no work-group cuts a grid of 1x70001x1",
          pi->piEnqueueKernelLaunch(queue, kernel, 2, NULL, (size_t[]){1, 70001}, NULL, NO_EVENTS));
}

TEST(a_kernel_may_declare_more_than_48_kib_of_local_memory) {
    pi_kernel kernel =
        build_kernel("kernel void k(global int *out, local int *more) {"
                     "local int big[15000]; const int i = get_local_id(0);"
                     "big[14999 - i] = i; more[i] = 100; barrier(CLK_LOCAL_MEM_FENCE);"
                     "out[i] = big[14998 + i] + more[1 - i]; }",
                     "", "k");
    pi_mem out = new_buffer(8, NULL);
    set_mem(kernel, 0, out);
    OK(pi->piKernelSetArg(kernel, 1, 8, NULL));
    assert_int_equal(
        ASK(pi_uint64, piKernelGetGroupInfo, kernel, device, PI_KERNEL_GROUP_INFO_LOCAL_MEM_SIZE),
        60008 + EITHER(0, 32)); // AMD pads up to the dynamic part
    launch(kernel, 2, 2);
    assert_memory_equal(read_buffer(out), ((int[]){101, 100}), 8);
}

TEST(peers_copy_and_with_access_share_their_memory) {
    pi_device devices[2];
    pi_queue queues[2];
    use_both_devices(devices, queues);
    int *memory[2];
    for (int i = 0; i < 2; ++i) {
        OK(pi->piextUSMDeviceAlloc((void **)&memory[i], context, devices[i], NULL, 16, 0));
        OK(pi->piextUSMEnqueueMemcpy(queues[i], PI_TRUE, memory[i], (int[]){i, 2, 3, 4 + i}, 16,
                                     NO_EVENTS));
    }
    OK(pi->piextUSMEnqueueMemcpy2D(queue, PI_FALSE, memory[0] + 1, 4, memory[1], 12, 4, 2,
                                   NO_EVENTS));
    OK(pi->piextUSMEnqueueMemcpy(queue, PI_FALSE, memory[1], memory[0], 16, NO_EVENTS));
    pi_kernel kernel = load_kernel("basic", "add");
    set_pointer(kernel, 0, memory[1]);
    SET_VALUE(kernel, 1, int, 10);
    for (int twice = 0; twice < 2; ++twice)
        OK(pi->piextEnablePeerAccess(devices[0], devices[1]));
    launch(kernel, 4, 0);
    assert_memory_equal(read_usm(memory[1], 16), ((int[]){10, 11, 15, 14}), 16);
    assert_false(
        ASK(pi_int32, piextPeerAccessGetInfo, devices[0], devices[1], PI_PEER_ATOMICS_SUPPORTED));
    for (int i = 0; i < 2; ++i) {
        OK(pi->piextDisablePeerAccess(devices[0], devices[1]));
        OK(pi->piextUSMFree(context, memory[i]));
    }
}

TEST(two_devices_share_an_image_and_no_more_managed_memory_than_fits) {
    at_test_end(restore_mock);
    gpu_mock.has_xnack = true;
    restart_plugin();
    pi_device devices[2];
    pi_queue queues[2];
    use_both_devices(devices, queues);
    size_t size = 0;
    pi_program program = new_program("kernel void k(write_only image2d_t image, int row) {"
                                     "write_imagei(image, (int2)(1, row), 5 + row); }");
    OK(pi->piProgramBuild(program, 0, NULL, "", NULL, NULL));
    pi_kernel kernel = kernel_of(program, "k");
    pi_mem image = new_image(FORMAT(R, SIGNED_INT32), shape(2, 2, 0), (int[]){1, 2, 3, 4});
    set_mem(kernel, 0, image);
    for (int i = 1; i >= 0; --i) {
        SET_VALUE(kernel, 1, int, i);
        queue = queues[i];
        launch(kernel, 1, 0);
        OK(pi->piQueueFinish(queue));
    }
    assert_memory_equal(read_image(image), ((int[]){1, 5, 3, 6}), 16);
    gpu_mock.memory_size = size = 1 << 20;
    FAILS(MEM_OBJECT_ALLOCATION_FAILURE, "no device of the context has 1048577 bytes free",
          pi->piMemBufferCreate(context, 0, size + 1, NULL, &(pi_mem){NULL}, NULL));
}

TEST(hints_reach_the_driver_only_for_managed_memory) {
    const int before = gpu_mock.hints;
    const pi_usm_type types[] = {PI_MEM_TYPE_DEVICE, PI_MEM_TYPE_HOST, PI_MEM_TYPE_SHARED};
    for (size_t t = 0; t < LENGTH(types); ++t) {
        void *memory = new_usm(types[t], 64);
        OK(pi->piextUSMEnqueuePrefetch(queue, memory, 64, 0, NO_EVENTS));
        OK(pi->piextUSMEnqueueMemAdvise(queue, memory, 64, PI_MEM_ADVICE_RESET, NULL));
        assert_int_equal(gpu_mock.hints - before, types[t] == PI_MEM_TYPE_SHARED ? 4 : 0);
    }
}
