// Where a command goes, what it waits for, and who gets its event.
#pragma once

#include <pinion/pi.h>

#include <span>

namespace pinion::runtime {

struct Order {
    pi_queue queue = nullptr; // null for the session's own
    std::span<const pi_event> waits;
    pi_event *event = nullptr; // gets a reference of its own

    bool is_default() const { return !queue && waits.empty() && !event; }
    pi_uint32 wait_count() const { return static_cast<pi_uint32>(waits.size()); }
    const pi_event *wait_list() const { return waits.empty() ? nullptr : waits.data(); }
};

} // namespace pinion::runtime
