// The C interface of a managed device.
#include "runtime/api/handles.h"

using namespace pinion;
using namespace pinion::runtime;

namespace {

EventLog &collected_events(pinion_device *device) {
    EventLog &events = session_of(device)->events();
    events.collect();
    return events;
}

} // namespace

void pinion_close(pinion_device *device) {
    discard(device);
}

const pinion_device_info *pinion_device_get_info(const pinion_device *device) {
    return device ? &device->lease.session->view().info : nullptr;
}

const char *pinion_device_get_fallback_reason(const pinion_device *device) {
    return device ? device->lease.fallback_reason.c_str() : "";
}

pi_context pinion_device_get_context(const pinion_device *device) {
    return device ? device->lease.session->context() : nullptr;
}

pi_queue pinion_device_get_queue(const pinion_device *device) {
    return device ? device->lease.session->queue() : nullptr;
}

pi_result pinion_device_get_side_queue(pinion_device *device, size_t index,
                                       pi_queue_properties flags, pi_queue *queue) {
    return guarded(
        __func__, [&] { required(queue, "queue") = session_of(device)->side_queue(index, flags); });
}

pi_result pinion_wait(pinion_device *device, uint32_t milliseconds) {
    return guarded(__func__, [&] { session_of(device)->wait(milliseconds); });
}

pi_result pinion_cancel(pinion_device *device) {
    return guarded(__func__, [&] { session_of(device)->cancel(); });
}

const char *pinion_device_get_failure(const pinion_device *device) {
    return device ? device->lease.session->failure() : "";
}

pi_result pinion_device_set_aside(pinion_device *device, const char *reason) {
    return guarded(__func__, [&] {
        session_of(device)->set_aside(reason && *reason ? reason
                                                        : "the application gave no reason");
    });
}

pi_result pinion_device_get_summary(pinion_device *device, pinion_event_summary *summary) {
    return guarded(__func__, [&] { give_struct(collected_events(device).summary(), summary); });
}

pi_result pinion_device_add_event(pinion_device *device, const char *tag, pi_result result,
                                  pi_event event) {
    return guarded(__func__, [&] {
        Session &session = *session_of(device);
        EventLog &events = session.events();
        const EventLog::Ticket ticket = events.announce_foreign(&required(tag, "tag"));
        if (result != PI_SUCCESS)
            return events.add_loss(ticket,
                                   Error(result, session.pi().describe(result, "its call")));
        if (ticket.wants_event)
            PINION_CALL(session.pi(), piEventRetain, event);
        events.add(ticket, ticket.wants_event ? event : nullptr);
    });
}

pi_result pinion_device_get_profile(pinion_device *device, size_t capacity,
                                    pinion_profile_entry *entries, size_t *count) {
    return guarded(
        __func__, [&] { give_list(collected_events(device).profile(), capacity, entries, count); });
}

pi_result pinion_device_reset_profile(pinion_device *device) {
    return guarded(__func__, [&] { collected_events(device).reset_profile(); });
}
