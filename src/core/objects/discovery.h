// The backend's platforms, which a plugin keeps for as long as it has a client of any front.
#pragma once

#include "core/objects/platform.h"

namespace pinion::core {

struct Discovery {
    Platforms platforms;
    std::string absence_reason; // why there are none, else empty
};

void add_client();
/// The last one drops the platforms and stops the watcher thread. False if there was no client.
[[nodiscard]] bool remove_client();

/// Asks the backend on first use, and keeps its answer until the last client goes. Returns null
/// while there is no client.
const Discovery *discover();

} // namespace pinion::core
