// Commands that are the client's own. What they do with a driver is tested on the mocks.
#include "harness.h"

typedef struct {
    atomic_int calls;
    pi_native_handle queue;
    pi_result result;
} Native;

static pi_result note_call(pi_native_handle on, void *data) {
    Native *native = data;
    native->queue = on;
    ++native->calls;
    return native->result;
}

TEST(a_native_command_gets_the_native_queue_after_its_wait_list) {
    Native *native = scratch(sizeof *native);
    pi_event gate = new_user_event(), *event = event_slot();
    OK(ext->pinionEnqueueNativeCommand(queue, note_call, native, 1, &(pi_mem){new_buffer(4, NULL)},
                                       1, &gate, event));
    linger();
    assert_int_equal(native->calls, 0);
    OK(pi->piEventSetStatus(gate, PI_EVENT_COMPLETE));
    OK(pi->piEventsWait(1, event));
    assert_int_equal(native->calls, 1);
    pi_native_handle own = 0;
    OK(pi->piextQueueGetNativeHandle(queue, &own, NULL));
    assert_int_equal(native->queue, own);
}

TEST(a_native_command_may_fail) {
    Native *native = scratch(sizeof *native);
    native->result = PI_ERROR_OUT_OF_RESOURCES;
    FAILS(OUT_OF_RESOURCES, "the native command gave -5",
          ext->pinionEnqueueNativeCommand(queue, note_call, native, 0, NULL, NO_EVENTS));
    FAILS(INVALID_VALUE, "function is null",
          ext->pinionEnqueueNativeCommand(queue, NULL, NULL, 0, NULL, NO_EVENTS));
    FAILS(INVALID_MEM_OBJECT, "mems[0]",
          ext->pinionEnqueueNativeCommand(queue, note_call, native, 1, &(pi_mem){NULL}, NO_EVENTS));
    OK(pi->piQueueFinish(queue));
    assert_int_equal(native->calls, 1);
}
