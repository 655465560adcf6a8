// Calls on events.
#include "front/events.h"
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

void piEventGetProfilingInfo(Event &event, pi_profiling_info query, Reply reply) {
    reply.set<pi_uint64>(profiling_time(event, query));
}

void piEventsWait(pi_uint32 count, NotNull<const pi_event *> events) {
    wait_for_events(checked_events<Api>(count, events));
}

void piextEventCreateWithNativeHandle(pi_native_handle native, Context &context, bool owned,
                                      Out<Event> result) {
    result.give(context.import_event(require_native(native), owned));
}

} // namespace

void bind_events(Table &table) {
    PINION_BIND(pinionUserEventCreate);
    PINION_BIND(piEventCreate);
    PINION_BIND_AS(piEventGetInfo, describe_event<Api>);
    PINION_BIND(piEventGetProfilingInfo);
    PINION_BIND(piEventsWait);
    PINION_BIND_AS(piEventSetCallback, set_event_callback<Api>);
    PINION_BIND_AS(piEventSetStatus, set_user_event);
    PINION_BIND_AS(piEventRetain, retain<Event>);
    PINION_BIND_AS(piEventRelease, release<Event>);
    PINION_BIND_AS(piextEventGetNativeHandle, get_native<Event>);
    PINION_BIND(piextEventCreateWithNativeHandle);
}

} // namespace pinion::front::pi
