// The C interface of a managed device's further queues, and of events.
#include "runtime/api/handles.h"

using namespace pinion;
using namespace pinion::runtime;

pi_result pinion_queue_create(pinion_device *device, const pinion_queue_options *options,
                              pinion_queue **queue) {
    return guarded(__func__, [&] {
        pinion_queue *&result = required(queue, "the place for the result");
        const Session::Ptr &session = session_of(device);
        result = new pinion_queue{session, session->add_queue(options_from(options).profiles)};
    });
}

void pinion_queue_release(pinion_queue *queue) {
    if (queue)
        queue->queue->is_released = true;
    discard(queue);
}

pi_queue pinion_queue_get_handle(const pinion_queue *queue) {
    return queue ? queue->queue->handle.get() : nullptr;
}

pi_result pinion_enqueue_marker(const pinion_order *order, pinion_device *device) {
    return guarded(__func__, [&] {
        Session &session = *session_of(device);
        if (Graph::recording_on(session))
            fail(PI_ERROR_INVALID_OPERATION,
                 "this thread is recording on {}, and a marker cannot be recorded",
                 session.view().id);
        with_order(order, session, [&](const Order &checked) { session.mark(checked); });
    });
}

pi_result pinion_event_wait(pinion_event *event, uint32_t milliseconds) {
    return guarded(__func__, [&] {
        const pinion_event &given = required(event, "event");
        given.session->wait_for(given.handle.get(), milliseconds);
    });
}

pi_result pinion_event_get_times(const pinion_event *event, uint64_t *start, uint64_t *end) {
    return guarded(__func__, [&] {
        const pinion_event &given = required(event, "event");
        const auto read = [&](pi_profiling_info query, uint64_t &time) {
            PINION_CALL(given.session->pi(), piEventGetProfilingInfo, given.handle.get(), query,
                        sizeof time, &time, nullptr);
        };
        if (!given.is_timed)
            fail(PI_ERROR_PROFILING_INFO_NOT_AVAILABLE,
                 "the event has no times, since neither its queue nor its device profiles");
        read(PI_PROFILING_INFO_COMMAND_START, required(start, "start"));
        read(PI_PROFILING_INFO_COMMAND_END, required(end, "end"));
    });
}

pi_event pinion_event_get_handle(const pinion_event *event) {
    return event ? event->handle.get() : nullptr;
}

void pinion_event_release(pinion_event *event) {
    discard(event);
}
