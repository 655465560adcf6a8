// Calls on events.
#include "front/cl/table.h"
#include "front/events.h"

namespace pinion::front::cl {
namespace {

Ref<Event> clCreateUserEvent(Context &context) {
    return make<UserEvent>(context);
}

void clWaitForEvents(cl_uint count, NotNull<const cl_event *> handles) {
    const WaitList events = checked_events<Api>(count, handles);
    for (size_t i = 1; i < count; ++i)
        events[i].require_context(events[0].context(), "an event in event_list");
    wait_for_events(events);
}

// Unlike PI, OpenCL gives no time at all until the command is complete.
void clGetEventProfilingInfo(Event &event, cl_profiling_info query, Reply reply) {
    const uint64_t time = profiling_time(event, query == CL_PROFILING_COMMAND_COMPLETE
                                                    ? PI_PROFILING_INFO_COMMAND_END
                                                    : static_cast<pi_profiling_info>(query));
    if (query == CL_PROFILING_COMMAND_QUEUED || query == CL_PROFILING_COMMAND_SUBMIT)
        profiling_time(event, PI_PROFILING_INFO_COMMAND_END);
    reply.set<cl_ulong>(time);
}

} // namespace

void bind_events(Table &table) {
    PINION_CL_BIND(clCreateUserEvent, context, errcode_ret);
    PINION_CL_BIND_AS(clSetUserEventStatus, set_user_event, event, execution_status);
    PINION_CL_BIND(clWaitForEvents, num_events, event_list);
    PINION_CL_BIND_AS(clGetEventInfo, describe_event<Api>, event, PINION_CL_QUERY);
    PINION_CL_BIND(clGetEventProfilingInfo, event, PINION_CL_QUERY);
    PINION_CL_BIND_AS(clSetEventCallback, set_event_callback<Api>, event,
                      command_exec_callback_type, pfn_notify, user_data);
    PINION_CL_BIND_AS(clRetainEvent, retain<Event>, event);
    PINION_CL_BIND_AS(clReleaseEvent, release<Event>, event);
}

} // namespace pinion::front::cl
