// The arguments that order a recorded command, which are the same in every front.
#pragma once

#include "core/scheduling/graph.h"
#include "front/binding.h"

namespace pinion::front {

/// The nodes that a command depends on, and the place for its own number, which may be null.
struct SyncPoints {
    std::span<const NodeId> waits;
    NodeId *result;

    /// `work` is an Operation or a LaunchRequest.
    template <class Work>
    NodeId record(Graph &graph, Work &&work) const {
        const NodeId id = graph.add(std::forward<Work>(work), waits);
        if (result)
            *result = id;
        return id;
    }
};

template <class Api>
struct Convert<Api, SyncPoints> {
    static constexpr size_t width = 3;
    static SyncPoints from(Name name, pi_uint32 count, const NodeId *waits, NodeId *result) {
        check_list(name, count, waits, PI_ERROR_INVALID_SYNC_POINT_WAIT_LIST_KHR);
        return {{waits, count}, result};
    }
};

} // namespace pinion::front
