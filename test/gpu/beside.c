// Living beside the application's own calls to the driver.
#include "vendor.h"

static void deselect(void) {
    select_device(-1);
}

static void do_some_of_everything(void) {
    pi_kernel kernel = load_kernel("basic", "add");
    pi_mem values = new_buffer(sizeof(int), NULL);
    set_mem(kernel, 0, values);
    SET_VALUE(kernel, 1, int, 3);
    launch(kernel, 1, 0);
    assert_int_equal(*(int *)read_buffer(values), 3);
}

TEST(the_caller_s_current_device_is_left_as_it_was) {
    const int at_first = selected_device();
    do_some_of_everything();
    assert_int_equal(selected_device(), at_first);

    retain_primary(1);
    for (int ordinal = 0; ordinal < 2; ++ordinal) {
        select_device(ordinal);
        do_some_of_everything();
        assert_int_equal(selected_device(), ordinal);
    }
    deselect();
    release_primary(1);
}

TEST(a_context_is_the_primary_one_and_listing_activates_no_device) {
    pi_native_handle native = 0;
    OK(pi->piextContextGetNativeHandle(context, &native));
    assert_int_equal(native, retain_primary(0));
    release_primary(0);
    assert_int_equal(gpu_mock.active_contexts, 1);

    pi_context adopted = NULL;
    OK(pi->piextContextCreateWithNativeHandle(retain_primary(1), 0, NULL, true, &adopted));
    assert_contains(ASK_TEXT(piDeviceGetInfo,
                             ASK(pi_device, piContextGetInfo, adopted, PI_CONTEXT_INFO_DEVICES),
                             PI_DEVICE_INFO_NAME),
                    "GPU 1");
    OK(pi->piContextRelease(adopted));
    assert_int_equal(gpu_mock.active_contexts, 1);
    FAILS(INVALID_CONTEXT, "",
          pi->piextContextCreateWithNativeHandle(64, 0, NULL, false, &adopted));
}

TEST(foreign_streams_and_pointers_serve_launches_and_copies) {
    at_test_end(deselect);
    select_device(0);
    int *values = raw_allocate(4 * sizeof(int)), got[4] = {0};
    Stream stream = raw_stream();
    pi_queue borrowed = NULL;
    OK(pi->piextQueueCreateWithNativeHandle((pi_native_handle)stream, 0, context, NULL, false, NULL,
                                            &borrowed));
    pi_kernel kernel = load_kernel("basic", "add");
    set_pointer(kernel, 0, values + 1);
    SET_VALUE(kernel, 1, int, 5);

    RAW(raw_fill(values, 10, 4, stream));
    OK(pi->piEnqueueKernelLaunch(borrowed, kernel, 1, NULL, &(size_t){2}, NULL, NO_EVENTS));
    OK(pi->piextUSMEnqueueMemcpy2D(borrowed, PI_FALSE, values, 12, (int[]){1, 2}, 4, 4, 2,
                                   NO_EVENTS));
    RAW(raw_copy(got, values, sizeof got, stream));
    RAW(raw_synchronize(stream));
    assert_memory_equal(got, ((int[]){1, 15, 15, 2}), sizeof got);
    OK(pi->piQueueFinish(borrowed));
    OK(pi->piQueueRelease(borrowed));
    RAW(raw_destroy_stream(stream));
    RAW(raw_free(values));
}

TEST(owned_handles_are_destroyed_with_their_objects) {
    at_test_end(deselect);
    select_device(0);
    const int live = gpu_mock.live_objects;
    char *memory = raw_allocate(100);
    Stream stream = raw_stream();
    Event event = raw_event(0);
    pi_mem buffer = NULL;
    pi_queue adopted = NULL;
    pi_event done = NULL;
    RAW(raw_fill(memory, 0x2E2E2E2E, 25, stream));
    RAW(raw_record(event, stream));
    OK(pi->piextMemCreateWithNativeHandle((pi_native_handle)(memory + 40), context, true, &buffer));
    OK(pi->piextEventCreateWithNativeHandle((pi_native_handle)event, context, true, &done));
    OK(pi->piextQueueCreateWithNativeHandle((pi_native_handle)stream, 0, context, device, true,
                                            NULL, &adopted));
    assert_int_equal(ASK(size_t, piMemGetInfo, buffer, PI_MEM_SIZE), 60);
    char *got = scratch(61);
    OK(pi->piEnqueueMemBufferRead(queue, buffer, PI_FALSE, 0, 60, got, 1, &done, NULL));
    OK(pi->piQueueFinish(queue));
    assert_int_equal(strspn(got, "."), 60);
    FAILS(
        INVALID_MEM_OBJECT, "no memory that the driver knows",
        pi->piextMemCreateWithNativeHandle((pi_native_handle)got, context, true, &(pi_mem){NULL}));
    OK(pi->piMemRelease(buffer));
    OK(pi->piEventRelease(done));
    OK(pi->piQueueRelease(adopted));
    assert_int_equal(gpu_mock.live_objects, live);
}

static pi_result fill_with_sevens(pi_native_handle stream, void *values) {
    return selected_device() == 0 && raw_fill(values, 7, 1, (Stream)stream) == 0
               ? PI_SUCCESS
               : PI_ERROR_INVALID_OPERATION;
}

TEST(a_native_command_s_work_lies_between_its_wait_list_and_its_event) {
    pi_mem value = new_buffer(sizeof(int), NULL);
    pi_native_handle address = 0;
    OK(pi->piextMemGetNativeHandle(value, device, &address));
    pi_kernel kernel = load_kernel("basic", "append_digit");
    set_mem(kernel, 0, value);
    SET_VALUE(kernel, 1, unsigned, 3);
    pi_event *before = event_slot(), *native = event_slot();
    const size_t one = 1;
    OK(pi->piEnqueueKernelLaunch(new_queue(0), kernel, 1, NULL, &one, NULL, 0, NULL, before));
    OK(ext->pinionEnqueueNativeCommand(new_queue(OUT_OF_ORDER), fill_with_sevens, (void *)address,
                                       1, &value, 1, before, native));
    OK(pi->piEnqueueKernelLaunch(queue, kernel, 1, NULL, &one, NULL, 1, native, NULL));
    assert_int_equal(*(unsigned *)read_buffer(value), 73);
    OK(pi->piEventsWait(1, before));
    assert_int_equal(*(unsigned *)read_buffer(value), 73);
}
