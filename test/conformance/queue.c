// Queues: order, barriers, and work that goes on by itself.
#include "harness.h"

#include <pthread.h>

static pi_kernel digits_into(pi_mem number) {
    pi_kernel kernel = load_kernel("basic", "append_digit");
    set_mem(kernel, 0, number);
    return kernel;
}

// `after` may be null.
static pi_event append(pi_queue on, pi_kernel kernel, unsigned digit, pi_event after) {
    pi_event *event = event_slot();
    SET_VALUE(kernel, 1, unsigned, digit);
    OK(pi->piEnqueueKernelLaunch(on, kernel, 1, NULL, &(size_t){1}, NULL, after ? 1 : 0,
                                 after ? &after : NULL, event));
    return *event;
}

TEST(a_queue_describes_itself) {
    pi_queue_properties properties[] = {PI_QUEUE_FLAGS,
                                        OUT_OF_ORDER | PI_EXT_ONEAPI_QUEUE_FLAG_PRIORITY_LOW,
                                        PI_QUEUE_COMPUTE_INDEX, 0, 0};
    OK(pi->piextQueueCreate(context, device, properties, &queue));
    KEEP(queue);
    assert_int_equal(ASK(pi_bitfield, piQueueGetInfo, queue, PI_QUEUE_INFO_PROPERTIES),
                     properties[1]);
    assert_ptr_equal(ASK(pi_context, piQueueGetInfo, queue, PI_QUEUE_INFO_CONTEXT), context);
    assert_ptr_equal(ASK(pi_device, piQueueGetInfo, queue, PI_QUEUE_INFO_DEVICE), device);
    OK(pi->piQueueRetain(KEEP(queue)));
    assert_int_equal(ASK(pi_uint32, piQueueGetInfo, queue, PI_QUEUE_INFO_REFERENCE_COUNT), 2);
}

TEST(a_queue_checks_its_properties) {
    pi_queue made = NULL;
    FAILS(INVALID_VALUE, "0x1000", pi->piQueueCreate(context, device, 0x1000, &made));
    FAILS(INVALID_QUEUE_PROPERTIES, "on the device",
          pi->piQueueCreate(context, device, PI_QUEUE_FLAG_ON_DEVICE, &made));
    FAILS(INVALID_VALUE, "0x7",
          pi->piextQueueCreate(context, device, (pi_queue_properties[]){7, 0, 0}, &made));
}

TEST(wait_lists_are_checked) {
    pi_event event = new_user_event();
    FAILS(INVALID_EVENT_WAIT_LIST, "wait_list is null",
          pi->piEnqueueEventsWait(queue, 1, NULL, NULL));
    FAILS(INVALID_EVENT_WAIT_LIST, "wait_count is 0",
          pi->piEnqueueEventsWait(queue, 0, &event, NULL));
    FAILS(INVALID_EVENT_WAIT_LIST, "wait_list[1]",
          pi->piEnqueueEventsWait(queue, 2, (pi_event[]){event, (pi_event)queue}, NULL));
    assert_true(ASK(pi_bool, piQueueGetInfo, queue, PI_EXT_ONEAPI_QUEUE_INFO_EMPTY));
}

TEST(an_in_order_queue_keeps_its_order_behind_a_held_command) {
    pi_mem number = new_buffer(4, NULL);
    pi_kernel kernel = digits_into(number);
    pi_event gate = new_user_event();
    append(queue, kernel, 1, NULL);
    append(queue, kernel, 2, gate);
    pi_event last = append(queue, kernel, 3, NULL);
    OK(pi->piQueueFlush(queue));
    linger();
    assert_true(status_of(last) > PI_EVENT_RUNNING);
    assert_false(ASK(pi_bool, piQueueGetInfo, queue, PI_EXT_ONEAPI_QUEUE_INFO_EMPTY));
    OK(pi->piEventSetStatus(gate, PI_EVENT_COMPLETE));
    OK(pi->piQueueFinish(queue));
    assert_int_equal(status_of(last), PI_EVENT_COMPLETE);
    assert_true(ASK(pi_bool, piQueueGetInfo, queue, PI_EXT_ONEAPI_QUEUE_INFO_EMPTY));
    assert_int_equal(*(unsigned *)read_buffer(number), 123);
}

TEST(launches_without_events_keep_their_place_behind_a_held_command) {
    pi_mem number = new_buffer(4, NULL);
    pi_kernel kernel = digits_into(number);
    pi_event gate = new_user_event();
    for (unsigned digit = 1; digit <= 6; ++digit) {
        SET_VALUE(kernel, 1, unsigned, digit);
        OK(pi->piEnqueueKernelLaunch(queue, kernel, 1, NULL, &(size_t){1}, NULL, digit == 3,
                                     digit == 3 ? &gate : NULL, NULL));
    }
    OK(pi->piEventSetStatus(gate, PI_EVENT_COMPLETE));
    assert_int_equal(*(unsigned *)read_buffer(number), 123456);
}

TEST(an_out_of_order_queue_passes_a_held_command) {
    pi_queue unordered = new_queue(OUT_OF_ORDER);
    pi_mem number = new_buffer(4, NULL);
    pi_kernel kernel = digits_into(number);
    pi_event gate = new_user_event();
    append(unordered, kernel, 3, gate);
    pi_event second = append(unordered, kernel, 2, append(unordered, kernel, 1, NULL));
    OK(pi->piEventsWait(1, &second));
    OK(pi->piEventSetStatus(gate, PI_EVENT_COMPLETE));
    OK(pi->piQueueFinish(unordered));
    assert_int_equal(*(unsigned *)read_buffer(number), 123);
}

TEST(barriers_order_an_out_of_order_queue) {
    pi_queue unordered = new_queue(OUT_OF_ORDER);
    pi_mem number = new_buffer(4, NULL);
    pi_kernel kernel = digits_into(number);
    pi_event gate = new_user_event();
    OK(pi->piEnqueueEventsWaitWithBarrier(unordered, 1, &gate, NULL));
    for (unsigned digit = 2; digit <= 9; ++digit) {
        append(unordered, kernel, digit, NULL);
        OK(pi->piEnqueueEventsWaitWithBarrier(unordered, NO_EVENTS));
    }
    linger();
    append(queue, kernel, 1, NULL);
    OK(pi->piQueueFinish(queue));
    OK(pi->piEventSetStatus(gate, PI_EVENT_COMPLETE));
    OK(pi->piQueueFinish(unordered));
    assert_int_equal(*(unsigned *)read_buffer(number), 123456789);
}

TEST(a_marker_waits_for_all_earlier_commands_and_holds_up_none) {
    pi_queue unordered = new_queue(OUT_OF_ORDER);
    pi_mem number = new_buffer(4, NULL);
    pi_kernel kernel = digits_into(number);
    pi_event gate = new_user_event(), *marker = event_slot();
    append(unordered, kernel, 2, gate);
    OK(pi->piEnqueueEventsWait(unordered, 0, NULL, marker));
    OK(pi->piEventsWait(1, (pi_event[]){append(unordered, kernel, 1, NULL)}));
    assert_true(status_of(*marker) > PI_EVENT_COMPLETE);
    OK(pi->piEventSetStatus(gate, PI_EVENT_COMPLETE));
    OK(pi->piEventsWait(1, marker));
    assert_int_equal(*(unsigned *)read_buffer(number), 12);
}

TEST(work_completes_for_a_client_that_only_polls) {
    pi_kernel kernel = digits_into(new_buffer(4, NULL));
    pi_event event = append(queue, kernel, 1, NULL);
    for (int i = 0; i < 1000 && status_of(event) != PI_EVENT_COMPLETE; ++i)
        linger();
    assert_int_equal(status_of(event), PI_EVENT_COMPLETE);

    launch(kernel, 1, 0);
    for (int i = 0;
         i < 1000 && !ASK(pi_bool, piQueueGetInfo, queue, PI_EXT_ONEAPI_QUEUE_INFO_EMPTY); ++i)
        linger();
    assert_true(ASK(pi_bool, piQueueGetInfo, queue, PI_EXT_ONEAPI_QUEUE_INFO_EMPTY));
}

TEST(held_work_outlives_the_release_of_all_that_it_uses) {
    pi_queue own_queue = NULL;
    pi_mem source = NULL, target = new_buffer(4, NULL);
    pi_kernel kernel = NULL;
    pi_event gate = new_user_event(), *done = event_slot();
    OK(pi->piQueueCreate(context, device, 0, &own_queue));
    OK(pi->piMemBufferCreate(context, PI_MEM_FLAGS_HOST_PTR_COPY, 4, &(unsigned){4}, &source,
                             NULL));
    OK(pi->piKernelCreate(load_program("basic"), "append_digit", &kernel));
    set_mem(kernel, 0, source);
    append(own_queue, kernel, 2, gate);
    OK(pi->piEnqueueMemBufferCopy(own_queue, source, target, 0, 0, 4, 0, NULL, done));
    OK(pi->piKernelRelease(kernel));
    OK(pi->piMemRelease(source));
    OK(pi->piQueueRelease(own_queue));
    OK(pi->piEventSetStatus(gate, PI_EVENT_COMPLETE));
    OK(pi->piEventsWait(1, done));
    assert_int_equal(*(unsigned *)read_buffer(target), 42);
}

TEST(a_long_chain_of_held_commands_unwinds) {
    pi_queue unordered = new_queue(OUT_OF_ORDER);
    pi_event gate = new_user_event(), last = gate;
    OK(pi->piEventRetain(last));
    for (int i = 0; i < 100000; ++i) {
        pi_event previous = last;
        OK(pi->piEnqueueEventsWait(unordered, 1, &previous, &last));
        OK(pi->piEventRelease(previous));
    }
    OK(pi->piEventSetStatus(gate, -1));
    FAILS(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "set to -1", pi->piEventsWait(1, &last));
    OK(pi->piEventRelease(last));
}

enum { THREADS = 4, LAUNCHES = 500 };

static void *launch_repeatedly(void *kernel) {
    pi_result result = PI_SUCCESS;
    for (int i = 0; i < LAUNCHES && result == PI_SUCCESS; ++i) {
        pi_event event = NULL;
        result = pi->piEnqueueKernelLaunch(queue, kernel, 1, NULL, &(size_t){64}, NULL, 0, NULL,
                                           i % 7 ? NULL : &event);
        if (event)
            result = pi->piEventsWait(1, &event) ?: pi->piEventRelease(event);
    }
    return result == PI_SUCCESS && pi->piQueueFinish(queue) == PI_SUCCESS ? kernel : NULL;
}

TEST(threads_share_a_queue_and_a_kernel) {
    pi_mem values = new_buffer(64 * sizeof(int), NULL);
    pi_kernel kernel = load_kernel("basic", "add");
    set_mem(kernel, 0, values);
    SET_VALUE(kernel, 1, int, 1);
    pthread_t threads[THREADS];
    void *results[THREADS];
    for (int i = 0; i < THREADS; ++i)
        pthread_create(&threads[i], NULL, launch_repeatedly, kernel);
    for (int i = 0; i < THREADS; ++i)
        pthread_join(threads[i], &results[i]);
    for (int i = 0; i < THREADS; ++i)
        assert_non_null(results[i]);
    const int *sums = read_buffer(values);
    for (int i = 0; i < 64; ++i)
        assert_int_equal(sums[i], THREADS * LAUNCHES);
}
