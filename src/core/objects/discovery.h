// What a plugin keeps from its first client's piPluginInit to its last client's piTearDown.
#pragma once

#include "core/objects/platform.h"

namespace pinion::core {

struct Discovery {
    Platforms platforms;
    std::string absence_reason; // why there are none, else empty
};

void add_client();
void remove_client();

/// Asks the backend on first use. The answer stands until the last client goes.
const Discovery &discovery();

} // namespace pinion::core
