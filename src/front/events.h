// The calls on events, which are the same in every front.
#pragma once

#include "core/checks/scheduling.h"
#include "front/binding.h"

namespace pinion::front {

template <class Api>
void describe_event(Event &event, pi_uint32 query, Reply reply) {
    switch (query) {
    case PI_EVENT_INFO_COMMAND_QUEUE:
        return reply.set<Handle<Api, Queue>>(
            event.as_command() ? to_handle<Api>(event.as_command()->queue()) : nullptr);
    case PI_EVENT_INFO_CONTEXT:
        return reply.set<Handle<Api, Context>>(to_handle<Api>(event.context()));
    case PI_EVENT_INFO_COMMAND_TYPE: return reply.set<pi_command_type>(event.type());
    case PI_EVENT_INFO_REFERENCE_COUNT: return reply.set<pi_uint32>(event.reference_count());
    case PI_EVENT_INFO_COMMAND_EXECUTION_STATUS:
        event.poll();
        return reply.set<pi_int32>(event.status());
    default: unknown_query(query);
    }
}

/// For a list that is a call's subject. Unlike an enqueue call's wait list, it may not be empty.
template <class Api>
WaitList checked_events(pi_uint32 count, NotNull<const Handle<Api, Event> *> events) {
    if (count == 0)
        fail(PI_ERROR_INVALID_VALUE, "event_count is 0");
    for (size_t i = 0; i < count; ++i)
        if (!from_handle<Api, Event>(events[i]))
            fail_bad_handle(format("events[{}]", i), events[i], Event::kind,
                            PI_ERROR_INVALID_EVENT);
    return {Api::front, events.pointer, count};
}

template <class Api>
void set_event_callback(Event &event, pi_int32 status,
                        void (*notify)(Handle<Api, Event>, pi_int32, void *), void *user_data) {
    require_callback(notify);
    check_callback_status(status);
    event.add_callback(status, [notify, user_data](Event &source, pi_int32 reached) {
        notify(to_handle<Api>(source), reached, user_data);
    });
}

} // namespace pinion::front
