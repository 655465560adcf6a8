// Native handles, out and back in. What ownership does to a driver's counts is tested on the mocks.
#include "images.h"

#define NATIVE(function, ...)                    \
    __extension__({                              \
        pi_native_handle native_ = 0;            \
        OK(pi->function(__VA_ARGS__, &native_)); \
        native_;                                 \
    })

TEST(platforms_and_devices_are_found_by_their_native_handles) {
    pi_platform same_platform = NULL;
    pi_device same_device = NULL;
    OK(pi->piextPlatformCreateWithNativeHandle(NATIVE(piextPlatformGetNativeHandle, platform),
                                               &same_platform));
    OK(pi->piextDeviceCreateWithNativeHandle(NATIVE(piextDeviceGetNativeHandle, device), platform,
                                             &same_device));
    assert_ptr_equal(same_platform, platform);
    assert_ptr_equal(same_device, device);
    FAILS(INVALID_VALUE, "0x1234", pi->piextPlatformCreateWithNativeHandle(0x1234, &same_platform));
    FAILS(INVALID_VALUE, "0x1234",
          pi->piextDeviceCreateWithNativeHandle(0x1234, NULL, &same_device));
}

TEST(a_borrowed_context_works_and_leaves_its_owner_working) {
    pi_context borrowed = NULL;
    pi_mem buffer = NULL;
    OK(pi->piextContextCreateWithNativeHandle(NATIVE(piextContextGetNativeHandle, context), 0, NULL,
                                              false, &borrowed));
    assert_ptr_equal(ASK(pi_device, piContextGetInfo, borrowed, PI_CONTEXT_INFO_DEVICES), device);
    OK(pi->piMemBufferCreate(borrowed, 0, 16, NULL, &buffer, NULL));
    OK(pi->piMemRelease(buffer));
    OK(pi->piContextRelease(borrowed));
    assert_memory_equal(read_buffer(new_buffer(2, "ok")), "ok", 2);
}

TEST(a_borrowed_queue_is_in_order_with_its_owner) {
    pi_native_handle native = 0;
    int32_t descriptor = 1;
    pi_queue borrowed = NULL;
    OK(pi->piextQueueGetNativeHandle(queue, &native, &descriptor));
    OK(pi->piextQueueCreateWithNativeHandle(native, descriptor, context, NULL, false, NULL,
                                            &borrowed));
    assert_ptr_equal(ASK(pi_device, piQueueGetInfo, borrowed, PI_QUEUE_INFO_DEVICE), device);
    pi_mem buffer = new_buffer(1 << 20, NULL);
    OK(pi->piEnqueueMemBufferFill(borrowed, buffer, "b", 1, 0, 1 << 20, NO_EVENTS));
    OK(pi->piQueueRelease(borrowed));
    assert_int_equal(((char *)read_buffer(buffer))[(1 << 20) - 1], 'b');
}

TEST(the_native_handle_of_an_out_of_order_queue_has_all_of_its_work) {
    enum { PARTS = 8, SIZE = 1 << 16 };
    pi_queue owner = new_queue(OUT_OF_ORDER), borrowed = NULL;
    pi_mem buffer = new_buffer(PARTS * SIZE, NULL);
    pi_native_handle native = 0;
    for (int part = 0; part < PARTS; ++part) {
        if (part == PARTS / 2)
            OK(pi->piextQueueGetNativeHandle(owner, &native, NULL));
        OK(pi->piEnqueueMemBufferFill(owner, buffer, "b", 1, part * SIZE, SIZE, NO_EVENTS));
    }
    OK(pi->piextQueueCreateWithNativeHandle(native, 0, context, device, false, NULL, &borrowed));
    OK(pi->piQueueFinish(borrowed));
    OK(pi->piQueueRelease(borrowed));
    assert_memory_equal(read_buffer(buffer), memset(scratch(PARTS * SIZE), 'b', PARTS * SIZE),
                        PARTS * SIZE);
}

TEST(a_borrowed_buffer_shares_its_owner_s_bytes) {
    pi_mem owner = new_buffer(256, NULL), borrowed = NULL;
    OK(pi->piextMemCreateWithNativeHandle(NATIVE(piextMemGetNativeHandle, owner, device), context,
                                          false, &borrowed));
    assert_int_equal(ASK(size_t, piMemGetInfo, borrowed, PI_MEM_SIZE), 256);
    OK(pi->piEnqueueMemBufferWrite(queue, borrowed, PI_TRUE, 0, 6, "shared", NO_EVENTS));
    OK(pi->piMemRelease(borrowed));
    assert_memory_equal(read_buffer(owner), "shared", 6);
    FAILS(INVALID_VALUE, "native is 0",
          pi->piextMemCreateWithNativeHandle(0, context, false, &borrowed));
}

TEST(a_borrowed_image_shares_its_owner_s_pixels) {
    const pi_image_desc desc = shape(4, 2, 0);
    const uint8_t *pixels = noise(32);
    pi_mem owner = new_image(FORMAT(RGBA, UNORM_INT8), desc, pixels), borrowed = NULL;
    OK(pi->piextMemImageCreateWithNativeHandle(NATIVE(piextMemGetNativeHandle, owner, NULL),
                                               context, false, &FORMAT(RGBA, UNORM_INT8), &desc,
                                               &borrowed));
    assert_memory_equal(read_image(borrowed), pixels, 32);
    OK(pi->piMemRelease(borrowed));
    assert_memory_equal(read_image(owner), pixels, 32);
}

TEST(a_borrowed_program_and_kernel_run) {
    pi_program owner = load_program("basic"), program = NULL;
    pi_kernel kernels[2] = {NULL};
    OK(pi->piextProgramCreateWithNativeHandle(NATIVE(piextProgramGetNativeHandle, owner), context,
                                              false, &program));
    kernels[0] = kernel_of(KEEP(program), "add");
    OK(pi->piextKernelCreateWithNativeHandle(
        NATIVE(piextKernelGetNativeHandle, kernel_of(owner, "add")), context, owner, false,
        &kernels[1]));
    KEEP(kernels[1]);
    pi_mem value = new_buffer(sizeof(int), NULL);
    for (int i = 0; i < 2; ++i) {
        OK(pi->piKernelSetArg(kernels[i], 0, sizeof value, (void *)&value));
        SET_VALUE(kernels[i], 1, int, 20 + i);
        launch(kernels[i], 1, 0);
    }
    assert_int_equal(*(int *)read_buffer(value), 41);
}

TEST(a_borrowed_event_orders_another_queue) {
    pi_mem buffer = new_buffer(1 << 20, NULL);
    pi_event *filled = event_slot(), *borrowed = event_slot();
    OK(pi->piEnqueueMemBufferFill(new_queue(0), buffer, "e", 1, 0, 1 << 20, 0, NULL, filled));
    OK(pi->piextEventCreateWithNativeHandle(NATIVE(piextEventGetNativeHandle, *filled), context,
                                            false, borrowed));
    char last = 0;
    OK(pi->piEnqueueMemBufferRead(queue, buffer, PI_TRUE, (1 << 20) - 1, 1, &last, 1, borrowed,
                                  NULL));
    assert_int_equal(last, 'e');
    OK(pi->piEventsWait(1, borrowed));
    assert_int_equal(status_of(*borrowed), PI_EVENT_COMPLETE);
}
