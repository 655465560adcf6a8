#include "core/checks/scheduling.h"

#include "core/tracing.h"

#include <algorithm>

namespace pinion::core {

Devices devices_of_type(const Devices &devices, pi_device_type type) {
    if (type != PI_DEVICE_TYPE_ALL && (type == 0 || type >= 2 * PI_DEVICE_TYPE_CUSTOM))
        fail(PI_ERROR_INVALID_DEVICE_TYPE, "type {:#x} is no set of device types", type);
    Devices matches;
    for (Device *device : devices)
        if (type &
            (device->properties().type | (device == devices.front() ? PI_DEVICE_TYPE_DEFAULT : 0)))
            matches.push_back(device);
    return matches;
}

Devices distinct_devices(const Devices &devices) {
    Devices result;
    for (Device *device : devices) {
        if (&device->platform() != &devices.front()->platform())
            fail(PI_ERROR_INVALID_DEVICE, "devices '{}' and '{}' are of different platforms",
                 devices.front()->properties().name, device->properties().name);
        if (std::ranges::find(result, device) == result.end())
            result.push_back(device);
    }
    return result;
}

Ref<Queue> create_queue(Context &context, Device &device, pi_queue_properties flags) {
    const bool is_traced = tracing::wants_commands();
    Ref<Queue> queue =
        context.create_queue(device, flags | (is_traced ? PI_QUEUE_FLAG_PROFILING_ENABLE : 0));
    if (is_traced)
        queue->trace(flags);
    context.register_queue(*queue);
    return queue;
}

void wait_for_events(WaitList events) {
    for (size_t i = 0; i < events.size(); ++i)
        events[i].wait();
    for (size_t i = 0; i < events.size(); ++i)
        if (const Event &event = events[i]; event.status() < 0)
            fail(PI_ERROR_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                 "events[{}] failed with {}: {}", i, event.status(), event.failure());
}

void check_callback_status(pi_int32 status) {
    if (status < PI_EVENT_COMPLETE || status > PI_EVENT_SUBMITTED)
        fail(PI_ERROR_INVALID_VALUE, "status {} is none of complete, running and submitted",
             status);
}

void set_user_event(Event &event, pi_int32 status) {
    auto *user_event = dynamic_cast<UserEvent *>(&event);
    if (!user_event)
        fail(PI_ERROR_INVALID_EVENT, "event is not a user event");
    if (status > 0)
        fail(PI_ERROR_INVALID_VALUE, "status {} is neither complete nor negative", status);
    if (!user_event->set(status))
        fail(PI_ERROR_INVALID_OPERATION, "the event has been set before");
}

uint64_t profiling_time(Event &event, pi_profiling_info query) {
    if (query < PI_PROFILING_INFO_COMMAND_QUEUED || query > PI_PROFILING_INFO_COMMAND_END)
        unknown_query(query);
    if (!event.as_command())
        fail(PI_ERROR_PROFILING_INFO_NOT_AVAILABLE, "the event is not that of an enqueued command");
    if (!(event.as_command()->queue().flags() & PI_QUEUE_FLAG_PROFILING_ENABLE))
        fail(PI_ERROR_PROFILING_INFO_NOT_AVAILABLE,
             "the queue was created without PI_QUEUE_FLAG_PROFILING_ENABLE");
    return event.as_command()->time(query);
}

} // namespace pinion::core
