// Graphs, and handing them to the driver where it can hold every node.
#pragma once

#include "core/scheduling/graph.h"
#include "gpu/device.h"

namespace pinion::gpu {

core::Ref<core::Graph> make_graph(core::Context &context, Device &device, ActiveDevice &active,
                                  bool is_in_order);

/// Launches the driver's graph for a replay. False if there is none, so that the caller must
/// enqueue the nodes in order. The stream's context is current.
bool launch_driver_graph(const core::Replay &replay, Handle stream);

} // namespace pinion::gpu
