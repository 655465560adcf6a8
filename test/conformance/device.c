// Platforms, devices and contexts.
#include "harness.h"

TEST(the_platform_describes_itself) {
    assert_true(*ASK_TEXT(piPlatformGetInfo, platform, PI_PLATFORM_INFO_NAME));
    assert_true(*ASK_TEXT(piPlatformGetInfo, platform, PI_PLATFORM_INFO_VENDOR));
    assert_true(*ASK_TEXT(piPlatformGetInfo, platform, PI_PLATFORM_INFO_VERSION));
    assert_contains(ASK_TEXT(piPlatformGetInfo, platform, PI_PLATFORM_INFO_PROFILE), "PROFILE");
    assert_int_not_equal(
        ASK(pi_platform_backend, piPlatformGetInfo, platform, PI_EXT_PLATFORM_INFO_BACKEND), 0);
    FAILS(INVALID_VALUE, "capacity is 0", pi->piPlatformsGet(0, &(pi_platform){NULL}, NULL));

    const char *option = NULL;
    OK(pi->piPluginGetBackendOption(platform, "-O0", &option));
    assert_string_equal(option, "-cl-opt-disable");
    FAILS(INVALID_VALUE, "'-O9'", pi->piPluginGetBackendOption(platform, "-O9", &option));
}

TEST(devices_are_listed_by_type) {
    pi_uint32 count = 99;
    pi_device first = NULL;
    OK(pi->piDevicesGet(platform, DEVICE_INFO(pi_device_type, TYPE), 1, &first, NULL));
    assert_ptr_equal(first, device);
    OK(pi->piDevicesGet(platform, PI_DEVICE_TYPE_DEFAULT, 0, NULL, &count));
    assert_int_equal(count, 1);
    OK(pi->piDevicesGet(platform, PI_DEVICE_TYPE_CUSTOM, 0, NULL, &count));
    assert_int_equal(count, 0);
    FAILS(INVALID_DEVICE_TYPE, "0x400", pi->piDevicesGet(platform, 0x400, 0, NULL, &count));
}

TEST(the_device_describes_itself) {
    OK(pi->piDeviceRetain(device));
    OK(pi->piDeviceRelease(device));
    assert_true(*ASK_TEXT(piDeviceGetInfo, device, PI_DEVICE_INFO_NAME));
    assert_ptr_equal(DEVICE_INFO(pi_platform, PLATFORM), platform);
    assert_true(DEVICE_INFO(pi_bool, AVAILABLE));
    assert_true(DEVICE_INFO(pi_uint32, MAX_COMPUTE_UNITS) >= 1);
    assert_int_equal(DEVICE_INFO(pi_uint32, MAX_WORK_ITEM_DIMENSIONS), 3);
    assert_true(DEVICE_INFO(size_t, MAX_WORK_GROUP_SIZE) >= 256);
    assert_true(DEVICE_INFO(pi_uint64, LOCAL_MEM_SIZE) >= 16384);
    assert_in_range(DEVICE_INFO(pi_uint64, MAX_MEM_ALLOC_SIZE), 1 << 27,
                    DEVICE_INFO(pi_uint64, GLOBAL_MEM_SIZE));
    assert_true(DEVICE_INFO(pi_bitfield, QUEUE_PROPERTIES) & OUT_OF_ORDER);
}

TEST(every_device_query_is_answered_or_refused) {
    for (pi_uint32 query = 0; query < 0x20200; ++query) {
        size_t size = 0;
        const pi_result result = pi->piDeviceGetInfo(device, query, 0, NULL, &size);
        // PI has all of OpenCL 1.2's queries but one.
        if (result == PI_SUCCESS || (query >= PI_DEVICE_INFO_TYPE &&
                                     query <= PI_DEVICE_INFO_PRINTF_BUFFER_SIZE && query != 0x101A))
            OK(pi->piDeviceGetInfo(device, query, size, scratch(size), NULL));
        else
            FAILS(INVALID_VALUE, "piDeviceGetInfo", result);
    }
}

TEST(the_timers_advance) {
    uint64_t before[2], after[2];
    OK(pi->piGetDeviceAndHostTimer(device, &before[0], &before[1]));
    linger();
    OK(pi->piGetDeviceAndHostTimer(device, &after[0], NULL));
    OK(pi->piGetDeviceAndHostTimer(device, NULL, &after[1]));
    assert_true(after[0] > before[0] && after[1] > before[1]);
}

TEST(an_image_for_another_device_is_not_selected) {
    static const unsigned char code[] = "not code for any device";
    pi_device_binary_struct image = {
        .DeviceTargetSpec = "z80", .BinaryStart = code, .BinaryEnd = code + sizeof code};
    pi_uint32 selected = 99;
    FAILS(INVALID_BINARY, "z80",
          pi->piextDeviceSelectBinary(device, &(pi_device_binary){&image}, 1, &selected));
    FAILS(INVALID_VALUE, "binaries[0]",
          pi->piextDeviceSelectBinary(device, &(pi_device_binary){NULL}, 1, &selected));
    assert_int_equal(selected, 99);
}

TEST(a_context_describes_itself) {
    assert_ptr_equal(ASK(pi_device, piContextGetInfo, context, PI_CONTEXT_INFO_DEVICES), device);
    assert_ptr_equal(ASK(pi_platform, piContextGetInfo, context, PI_CONTEXT_INFO_PLATFORM),
                     platform);
    assert_int_equal(ASK(pi_uint32, piContextGetInfo, context, PI_CONTEXT_INFO_NUM_DEVICES), 1);
    assert_true(ASK(pi_bitfield, piContextGetInfo, context,
                    PI_EXT_CONTEXT_INFO_ATOMIC_MEMORY_ORDER_CAPABILITIES) &
                PI_MEMORY_ORDER_RELAXED);
    OK(pi->piContextRetain(context));
    assert_int_equal(ASK(pi_uint32, piContextGetInfo, context, PI_CONTEXT_INFO_REFERENCE_COUNT), 2);
    OK(pi->piContextRelease(context));
    assert_int_equal(ASK(pi_uint32, piContextGetInfo, context, PI_CONTEXT_INFO_REFERENCE_COUNT), 1);
}

TEST(a_context_checks_its_arguments) {
    pi_context made = NULL;
    FAILS(INVALID_VALUE, "device_count is 0",
          pi->piContextCreate(NULL, 0, NULL, NULL, NULL, &made));
    FAILS(INVALID_VALUE, "devices is null", pi->piContextCreate(NULL, 1, NULL, NULL, NULL, &made));
    FAILS(INVALID_DEVICE, "devices[1]",
          pi->piContextCreate(NULL, 2, (pi_device[]){device, NULL}, NULL, NULL, &made));
    FAILS(INVALID_VALUE, "user_data", pi->piContextCreate(NULL, 1, &device, NULL, &made, &made));
    FAILS(INVALID_PROPERTY, "0x5",
          pi->piContextCreate((intptr_t[]){5, 0, 0}, 1, &device, NULL, NULL, &made));
    FAILS(INVALID_VALUE, "deleter", pi->piextContextSetExtendedDeleter(context, NULL, NULL));

    const intptr_t properties[] = {PI_CONTEXT_INFO_PLATFORM, (intptr_t)platform, 0};
    OK(pi->piContextCreate(properties, 2, (pi_device[]){device, device}, NULL, NULL, &made));
    assert_int_equal(ASK(pi_uint32, piContextGetInfo, KEEP(made), PI_CONTEXT_INFO_NUM_DEVICES), 1);
}

static char deleted[8];

static void note_deletion(void *name) {
    strncat(deleted, name, 2);
}

TEST(deleters_run_in_order_when_the_last_child_goes) {
    pi_context own = NULL;
    pi_queue own_queue = NULL;
    pi_mem buffer = NULL;
    OK(pi->piContextCreate(NULL, 1, &device, NULL, NULL, &own));
    OK(pi->piextContextSetExtendedDeleter(own, note_deletion, "a"));
    OK(pi->piextContextSetExtendedDeleter(own, note_deletion, "b"));
    OK(pi->piQueueCreate(own, device, 0, &own_queue));
    OK(pi->piMemBufferCreate(own, 0, 1 << 20, NULL, &buffer, NULL));
    OK(pi->piContextRelease(own));
    FAILS(INVALID_CONTEXT, "released as often", pi->piContextRelease(own));
    OK(pi->piEnqueueMemBufferFill(own_queue, buffer, "x", 1, 0, 1 << 20, NO_EVENTS));
    OK(pi->piMemRelease(buffer));
    OK(pi->piQueueFinish(own_queue));
    assert_string_equal(deleted, "");
    OK(pi->piQueueRelease(own_queue));
    assert_string_equal(deleted, "ab");
}

TEST(objects_of_another_context_are_refused) {
    pi_mem buffer = new_buffer(4, NULL);
    pi_event event = new_user_event();
    pi_kernel kernel = load_kernel("basic", "add");
    context = new_context();
    queue = new_queue(0);
    FAILS(INVALID_CONTEXT, "buffer belongs",
          pi->piEnqueueMemBufferRead(queue, buffer, PI_TRUE, 0, 4, scratch(4), NO_EVENTS));
    FAILS(INVALID_CONTEXT, "wait_list", pi->piEnqueueEventsWait(queue, 1, &event, NULL));
    FAILS(INVALID_CONTEXT, "kernel belongs",
          pi->piEnqueueKernelLaunch(queue, kernel, 1, NULL, &(size_t){1}, NULL, NO_EVENTS));
    FAILS(INVALID_CONTEXT, "argument belongs",
          pi->piextKernelSetArgMemObj(kernel, 0, NULL, &(pi_mem){new_buffer(4, NULL)}));
}

static pi_device second_device(void) {
    pi_device devices[2] = {NULL};
    OK(pi->piDevicesGet(platform, PI_DEVICE_TYPE_ALL, 2, devices, NULL));
    if (!devices[1])
        skip_because("the platform has only one device");
    return devices[1];
}

TEST(two_devices_share_a_context_and_its_buffers) {
    pi_device devices[] = {device, second_device()};
    FAILS(INVALID_DEVICE, "not in the context",
          pi->piQueueCreate(context, devices[1], 0, &(pi_queue){NULL}));
    OK(pi->piContextCreate(NULL, 2, devices, NULL, NULL, &context));
    KEEP(context);
    pi_queue queues[2];
    for (int i = 0; i < 2; ++i) {
        device = devices[i];
        queues[i] = new_queue(0);
    }
    size_t size = 0;
    pi_program program = new_program(read_file("basic.cl", &size));
    pi_mem number = new_buffer(4, NULL);

    pi_kernel kernel = NULL;
    OK(pi->piProgramBuild(program, 1, &devices[0], "", NULL, NULL));
    OK(pi->piKernelCreate(program, "append_digit", &kernel));
    FAILS(INVALID_PROGRAM_EXECUTABLE, "not built for",
          pi->piEnqueueKernelLaunch(queues[1], kernel, 1, NULL, &(size_t){1}, NULL, NO_EVENTS));
    OK(pi->piKernelRelease(kernel));
    OK(pi->piProgramBuild(program, 1, &devices[1], "", NULL, NULL));

    kernel = kernel_of(program, "append_digit");
    set_mem(kernel, 0, number);
    pi_event *previous = NULL;
    for (unsigned digit = 1; digit <= 6; ++digit) {
        pi_event *next = event_slot();
        SET_VALUE(kernel, 1, unsigned, digit);
        OK(pi->piEnqueueKernelLaunch(queues[digit % 2], kernel, 1, NULL, &(size_t){1}, NULL,
                                     previous ? 1 : 0, previous, next));
        previous = next;
    }
    queue = queues[0];
    assert_int_equal(*(unsigned *)read_buffer(number), 123456);
}

TEST(peer_access_follows_its_query) {
    FAILS(INVALID_OPERATION, "peer", pi->piextEnablePeerAccess(device, device));
    pi_device peer = second_device();
    if (ASK(pi_int32, piextPeerAccessGetInfo, device, peer, PI_PEER_ACCESS_SUPPORTED)) {
        OK(pi->piextEnablePeerAccess(device, peer));
        OK(pi->piextDisablePeerAccess(device, peer));
    } else {
        FAILS(INVALID_OPERATION, "peer", pi->piextEnablePeerAccess(device, peer));
    }
}
