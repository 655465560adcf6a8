// The thread that looks after what no client call will: callbacks on a driver's events, and queues
// released with work outstanding. It polls, less often as time passes, because drivers forbid calls
// from their own callbacks and may skip them after an error. With nothing to watch it sleeps.
#pragma once

#include <functional>

namespace pinion::core {

/// Calls `check` from that thread until it returns true. A check that throws is tried again.
void watch(std::function<bool()> check);

/// Runs every check once more and joins the thread. The next `watch` starts another.
void stop_watching();

} // namespace pinion::core
