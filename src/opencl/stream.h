// A command queue as a stream, and its events as fences.
#pragma once

#include "core/scheduling/driver_queue.h"
#include "opencl/device.h"
#include "opencl/usm.h"

namespace pinion::opencl {

/// `properties` are those that the queue was created with.
std::unique_ptr<core::Stream> make_stream(OwnedQueue queue, cl_command_queue_properties properties,
                                          Device &device, Usm &usm);

/// For a client's own event.
core::FencePtr make_fence(OwnedEvent event);

} // namespace pinion::opencl
