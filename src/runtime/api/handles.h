// The handles that several parts of the device manager's C interface take.
#pragma once

#include "runtime/api/boundary.h"
#include "runtime/devices/device_manager.h"
#include "runtime/graphs/graph.h"
#include "runtime/rings/ring.h"

#include <pinion/queue.h>

struct pinion_device {
    pinion::runtime::Lease lease;
};

struct pinion_memory {
    pinion::runtime::Memory::Ptr memory;
};

struct pinion_graph {
    pinion::runtime::Graph::Ptr graph;
};

struct pinion_queue {
    pinion::runtime::Session::Ptr session;
    std::shared_ptr<pinion::runtime::ExtraQueue> queue;
};

struct pinion_event {
    pinion::runtime::Session::Ptr session;
    pinion::runtime::Held<pi_event> handle;
    bool is_timed;
};

struct pinion_ring {
    pinion::runtime::Ring ring;
};

namespace pinion::runtime {

inline const Session::Ptr &session_of(const pinion_device *device) {
    return required(device, "device").lease.session;
}

/// Checks a caller's order, which may be null, and has `enqueue` carry it out.
template <class Enqueue>
void with_order(const pinion_order *given, Session &session, Enqueue enqueue) {
    if (!given)
        return enqueue(Order{});
    const pinion_order asked = options_from(given);
    if (asked.queue)
        session.require_same(*asked.queue->session, "the queue");
    std::vector<pi_event> waits;
    for (size_t i = 0; i < asked.wait_count; ++i) {
        if (const pinion_event *earlier = (&required(asked.wait_list, "wait_list"))[i]) {
            session.require_same(*earlier->session, "an event in the wait list");
            waits.push_back(earlier->handle.get());
        }
    }
    Order order{pinion_queue_get_handle(asked.queue), waits};
    if (!asked.event)
        return enqueue(order);

    // The handle comes first, so that a command is never enqueued by a call that then fails.
    auto result = std::make_unique<pinion_event>(
        pinion_event{session.shared_from_this(),
                     {nullptr, session.pi().piEventRelease},
                     asked.queue ? asked.queue->queue->profiles : session.profiles()});
    pi_event event = nullptr;
    order.event = &event;
    try {
        enqueue(order);
    } catch (...) {
        result->handle.reset(event);
        throw;
    }
    result->handle.reset(event);
    *asked.event = result.release();
}

} // namespace pinion::runtime
