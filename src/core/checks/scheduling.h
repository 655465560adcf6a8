// The checks of calls on contexts, queues and events that do not depend on the API.
#pragma once

#include "core/scheduling/queue.h"

namespace pinion::core {

/// Those of `devices` that have one of the types. The first of all is the default device.
Devices devices_of_type(const Devices &devices, pi_device_type type);
/// Returns each device once. Throws unless all are of one platform.
Devices distinct_devices(const Devices &devices);

/// The device is in the context, and `flags` have been checked. If a trace is being written, the
/// queue records its commands there.
Ref<Queue> create_queue(Context &context, Device &device, pi_queue_properties flags);

/// Blocks until all the events have settled, and then throws if one has failed.
void wait_for_events(WaitList events);
void check_callback_status(pi_int32 status);
void set_user_event(Event &event, pi_int32 status);
/// Throws unless the event is a command's, on a queue for which the client asked for profiling.
uint64_t profiling_time(Event &event, pi_profiling_info query);

} // namespace pinion::core
