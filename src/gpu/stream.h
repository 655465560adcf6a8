// A driver's stream, for DriverQueue.
#pragma once

#include "core/scheduling/driver_queue.h"
#include "gpu/device.h"

namespace pinion::gpu {

std::unique_ptr<core::Stream> make_stream(const Device &device, ActiveDevice &active, Owned stream,
                                          pi_queue_properties flags);

} // namespace pinion::gpu
