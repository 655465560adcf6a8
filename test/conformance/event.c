// Events: status, failure, callbacks and profiling.
#include "harness.h"

#include <pthread.h>

static pi_event fill_after(pi_event gate, pi_mem buffer, const char *byte) {
    pi_event *event = event_slot();
    OK(pi->piEnqueueMemBufferFill(queue, buffer, byte, 1, 0, 1, 1, &gate, event));
    return *event;
}

TEST(an_event_describes_its_command) {
    pi_event gate = new_user_event(), event = fill_after(gate, new_buffer(1, NULL), "x");
    assert_ptr_equal(ASK(pi_queue, piEventGetInfo, event, PI_EVENT_INFO_COMMAND_QUEUE), queue);
    assert_ptr_equal(ASK(pi_context, piEventGetInfo, event, PI_EVENT_INFO_CONTEXT), context);
    assert_int_equal(ASK(pi_command_type, piEventGetInfo, event, PI_EVENT_INFO_COMMAND_TYPE),
                     PI_COMMAND_TYPE_MEM_BUFFER_FILL);
    assert_int_equal(ASK(pi_uint32, piEventGetInfo, event, PI_EVENT_INFO_REFERENCE_COUNT), 1);
    assert_null(ASK(pi_queue, piEventGetInfo, gate, PI_EVENT_INFO_COMMAND_QUEUE));
    assert_int_equal(ASK(pi_command_type, piEventGetInfo, gate, PI_EVENT_INFO_COMMAND_TYPE),
                     PI_COMMAND_TYPE_USER);
    FAILS(INVALID_EVENT, "not a user event", pi->piEventSetStatus(event, PI_EVENT_COMPLETE));
}

TEST(a_created_event_is_complete) {
    pi_event *event = event_slot();
    OK(pi->piEventCreate(context, event));
    assert_int_equal(status_of(*event), PI_EVENT_COMPLETE);
    OK(pi->piEventsWait(1, (pi_event[]){fill_after(*event, new_buffer(1, NULL), "x")}));
}

TEST(a_user_event_is_set_once) {
    pi_event event = new_user_event();
    assert_int_equal(status_of(event), PI_EVENT_SUBMITTED);
    FAILS(INVALID_VALUE, "status 1", pi->piEventSetStatus(event, PI_EVENT_RUNNING));
    OK(pi->piEventSetStatus(event, PI_EVENT_COMPLETE));
    FAILS(INVALID_OPERATION, "set before", pi->piEventSetStatus(event, -1));
    assert_int_equal(status_of(event), PI_EVENT_COMPLETE);
}

static void *set_later(void *event) {
    linger();
    pi->piEventSetStatus(event, PI_EVENT_COMPLETE);
    return NULL;
}

TEST(a_wait_for_a_user_event_ends_when_another_thread_sets_it) {
    pi_event event = new_user_event();
    pthread_t thread;
    pthread_create(&thread, NULL, set_later, event);
    OK(pi->piEventsWait(1, &event));
    assert_int_equal(status_of(event), PI_EVENT_COMPLETE);
    pthread_join(thread, NULL);
}

TEST(waiting_checks_its_list) {
    FAILS(INVALID_VALUE, "event_count is 0", pi->piEventsWait(0, &(pi_event){NULL}));
    FAILS(INVALID_EVENT, "events[1] is null",
          pi->piEventsWait(2, (pi_event[]){new_user_event(), NULL}));
}

TEST(a_failure_stops_its_dependents_and_nothing_else) {
    pi_mem buffer = new_buffer(1, "a");
    pi_event gate = new_user_event();
    pi_event second = fill_after(fill_after(gate, buffer, "b"), buffer, "c");
    OK(pi->piEventSetStatus(gate, -77));
    FAILS(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "set to -77", pi->piEventsWait(1, &second));
    assert_int_equal(status_of(gate), -77);
    assert_true(status_of(second) < 0);
    FAILS(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "set to -77",
          pi->piEnqueueMemBufferWrite(queue, buffer, PI_TRUE, 0, 1, "d", 1, &gate, NULL));
    OK(pi->piQueueFinish(queue));
    assert_memory_equal(read_buffer(buffer), "a", 1);
}

TEST(releasing_an_unset_user_event_fails_its_dependents) {
    pi_event gate = NULL;
    OK(ext->pinionUserEventCreate(context, &gate));
    pi_event event = fill_after(gate, new_buffer(1, NULL), "x");
    OK(pi->piEventRelease(gate));
    FAILS(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "released before",
          pi->piEventsWait(1, &event));
}

typedef struct {
    atomic_int count;
    pi_int32 statuses[4];
} Calls;

static void record(pi_event event, pi_int32 status, void *data) {
    (void)event;
    Calls *calls = data;
    calls->statuses[calls->count] = status;
    ++calls->count;
}

TEST(callbacks_come_in_order_with_nobody_waiting) {
    pi_event gate = new_user_event(), event = fill_after(gate, new_buffer(1, NULL), "x");
    Calls *calls = scratch(sizeof *calls);
    for (pi_int32 status = PI_EVENT_COMPLETE; status <= PI_EVENT_SUBMITTED; ++status)
        OK(pi->piEventSetCallback(event, status, record, calls));
    FAILS(INVALID_VALUE, "status 3", pi->piEventSetCallback(event, PI_EVENT_QUEUED, record, calls));
    FAILS(INVALID_VALUE, "notify is null",
          pi->piEventSetCallback(event, PI_EVENT_COMPLETE, NULL, NULL));
    linger();
    assert_int_equal(calls->count, 0);
    OK(pi->piEventSetStatus(gate, PI_EVENT_COMPLETE));
    await_count(&calls->count, 3);
    OK(pi->piEventSetCallback(event, PI_EVENT_RUNNING, record, calls));
    await_count(&calls->count, 4);
    const pi_int32 expected[] = {PI_EVENT_SUBMITTED, PI_EVENT_RUNNING, PI_EVENT_COMPLETE,
                                 PI_EVENT_RUNNING};
    assert_memory_equal(calls->statuses, expected, sizeof expected);
}

TEST(a_callback_learns_of_failure) {
    pi_event gate = new_user_event();
    Calls *calls = scratch(sizeof *calls);
    OK(pi->piEventSetCallback(fill_after(gate, new_buffer(1, NULL), "x"), PI_EVENT_COMPLETE, record,
                              calls));
    OK(pi->piEventSetStatus(gate, -1));
    OK(pi->piQueueFinish(queue));
    assert_int_equal(calls->count, 1);
    assert_int_equal(calls->statuses[0], PI_ERROR_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

static void release_and_open(pi_event event, pi_int32 status, void *gate) {
    pi->piEventRelease(event);
    pi->piEnqueueEventsWait(queue, NO_EVENTS);
    pi->piEventSetStatus(gate, status);
}

TEST(a_callback_may_release_enqueue_and_set_events) {
    pi_mem buffer = new_buffer(1 << 20, NULL);
    pi_event gate = new_user_event(), first = NULL;
    OK(pi->piEnqueueMemBufferFill(queue, buffer, "x", 1, 0, 1 << 20, 0, NULL, &first));
    fill_after(gate, buffer, "y");
    OK(pi->piEventSetCallback(first, PI_EVENT_COMPLETE, release_and_open, gate));
    assert_memory_equal(read_buffer(buffer), "yx", 2);
}

static pi_uint64 time_of(pi_event event, pi_profiling_info query) {
    return ASK(pi_uint64, piEventGetProfilingInfo, event, query);
}

TEST(profiling_times_are_ordered_and_on_the_device_clock) {
    pi_kernel kernel = load_kernel("basic", "spin");
    set_mem(kernel, 0, new_buffer(256, NULL));
    SET_VALUE(kernel, 1, unsigned, 20000);
    queue = new_queue(PI_QUEUE_FLAG_PROFILING_ENABLE);
    pi_event gate = new_user_event(), *event = event_slot(), *marker = event_slot();
    uint64_t before = 0, opened = 0, after = 0;
    OK(pi->piGetDeviceAndHostTimer(device, &before, NULL));
    OK(pi->piEnqueueKernelLaunch(queue, kernel, 1, NULL, &(size_t){64}, NULL, 1, &gate, event));
    OK(pi->piEnqueueEventsWait(queue, 0, NULL, marker));
    FAILS(PROFILING_INFO_NOT_AVAILABLE, "not completed",
          pi->piEventGetProfilingInfo(*event, PI_PROFILING_INFO_COMMAND_END, 0, NULL, NULL));
    OK(pi->piGetDeviceAndHostTimer(device, &opened, NULL));
    linger();
    OK(pi->piEventSetStatus(gate, PI_EVENT_COMPLETE));
    OK(pi->piQueueFinish(queue));
    linger();
    OK(pi->piGetDeviceAndHostTimer(device, &after, NULL));

    const pi_uint64 start = time_of(*event, PI_PROFILING_INFO_COMMAND_START);
    assert_in_range(time_of(*event, PI_PROFILING_INFO_COMMAND_QUEUED), before, opened);
    assert_in_range(time_of(*event, PI_PROFILING_INFO_COMMAND_SUBMIT), before, start);
    assert_in_range(start, opened, after);
    assert_in_range(time_of(*event, PI_PROFILING_INFO_COMMAND_END), start + 1, after);
    assert_in_range(time_of(*marker, PI_PROFILING_INFO_COMMAND_END), start, after);
}

TEST(profiling_needs_a_profiling_queue) {
    pi_event *event = event_slot();
    OK(pi->piEnqueueEventsWait(queue, 0, NULL, event));
    OK(pi->piQueueFinish(queue));
    FAILS(PROFILING_INFO_NOT_AVAILABLE, "PROFILING_ENABLE",
          pi->piEventGetProfilingInfo(*event, PI_PROFILING_INFO_COMMAND_END, 0, NULL, NULL));
    FAILS(PROFILING_INFO_NOT_AVAILABLE, "enqueued",
          pi->piEventGetProfilingInfo(new_user_event(), PI_PROFILING_INFO_COMMAND_END, 0, NULL,
                                      NULL));
}
