// The watcher thread polls for what no client call will come to finish: callbacks on a driver's
// events, and queues released with work outstanding. Drivers' own callbacks cannot do this, since
// they may not call the driver and may be skipped after an error. The thread polls less often as
// time passes, and sleeps when it has nothing to watch.
#pragma once

#include <functional>

namespace pinion::core {

/// Calls `check` from that thread until it returns true. A check that throws is tried again.
void watch(std::function<bool()> check);

/// Runs every check once more and joins the thread. The next `watch` starts another.
void stop_watching();

} // namespace pinion::core
