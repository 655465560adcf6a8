// Calls on events.
#include "core/checks/scheduling.h"
#include "front/pi/table.h"

namespace pinion::front::pi {
namespace {

void pinionUserEventCreate(Context &context, Out<Event> result) {
    result.give(make<UserEvent>(context));
}

void piEventCreate(Context &context, Out<Event> result) {
    const auto event = make<UserEvent>(context);
    event->set(PI_EVENT_COMPLETE);
    result.give(event);
}

void piEventGetInfo(Event &event, pi_event_info query, Reply reply) {
    switch (query) {
    case PI_EVENT_INFO_COMMAND_QUEUE:
        return reply.set<pi_queue>(event.as_command() ? handle_of(event.as_command()->queue())
                                                      : nullptr);
    case PI_EVENT_INFO_CONTEXT: return reply.set<pi_context>(handle_of(event.context()));
    case PI_EVENT_INFO_COMMAND_TYPE: return reply.set<pi_command_type>(event.type());
    case PI_EVENT_INFO_REFERENCE_COUNT: return reply.set<pi_uint32>(event.reference_count());
    case PI_EVENT_INFO_COMMAND_EXECUTION_STATUS:
        event.poll();
        return reply.set<pi_int32>(event.status());
    }
    unknown_query(query);
}

void piEventGetProfilingInfo(Event &event, pi_profiling_info query, Reply reply) {
    reply.set<pi_uint64>(profiling_time(event, query));
}

void piEventsWait(pi_uint32 count, NotNull<const pi_event *> events) {
    if (count == 0)
        fail(PI_ERROR_INVALID_VALUE, "event_count is 0");
    for (size_t i = 0; i < count; ++i)
        if (!object_of<Event>(events[i]))
            fail_bad_handle(format("events[{}]", i), events[i], Event::kind,
                            PI_ERROR_INVALID_EVENT);
    wait_for_events({Api::front, events.pointer, count});
}

void piEventSetCallback(Event &event, pi_int32 status, pi_event_notify notify, void *user_data) {
    if (!notify)
        fail(PI_ERROR_INVALID_VALUE, "notify is null");
    check_callback_status(status);
    event.add_callback(status, [notify, user_data](Event &source, pi_int32 reached) {
        notify(handle_of(source), reached, user_data);
    });
}

void piextEventCreateWithNativeHandle(pi_native_handle native, Context &context, bool owned,
                                      Out<Event> result) {
    result.give(context.import_event(require_native(native), owned));
}

} // namespace

void bind_events(Table &table) {
    PINION_BIND(pinionUserEventCreate);
    PINION_BIND(piEventCreate);
    PINION_BIND(piEventGetInfo);
    PINION_BIND(piEventGetProfilingInfo);
    PINION_BIND(piEventsWait);
    PINION_BIND(piEventSetCallback);
    PINION_BIND_AS(piEventSetStatus, set_user_event);
    PINION_BIND_AS(piEventRetain, retain<Event>);
    PINION_BIND_AS(piEventRelease, release<Event>);
    PINION_BIND_AS(piextEventGetNativeHandle, get_native<Event>);
    PINION_BIND(piextEventCreateWithNativeHandle);
}

} // namespace pinion::front::pi
