// The handles that several parts of the device manager's C interface take.
#pragma once

#include "runtime/api/boundary.h"
#include "runtime/devices/device_manager.h"
#include "runtime/graphs/graph.h"
#include "runtime/rings/ring.h"

#include <pinion/graph.h>

struct pinion_device {
    pinion::runtime::Lease lease;
};

struct pinion_memory {
    pinion::runtime::Memory::Ptr memory;
};

struct pinion_graph {
    pinion::runtime::Graph::Ptr graph;
};

struct pinion_ring {
    pinion::runtime::Ring ring;
};

namespace pinion::runtime {

inline const Session::Ptr &session_of(const pinion_device *device) {
    return required(device, "device").lease.session;
}

} // namespace pinion::runtime
