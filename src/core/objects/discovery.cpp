#include "core/objects/discovery.h"

#include "core/scheduling/watcher.h"
#include "core/tracing.h"
#include "support/immortal.h"

#include <mutex>
#include <optional>

namespace pinion::core {
namespace {

struct SharedState {
    std::mutex mutex;
    size_t clients = 0;
    std::optional<Discovery> discovery;
};

} // namespace

void add_client() {
    auto &state = immortal<SharedState>();
    const std::lock_guard lock(state.mutex);
    ++state.clients;
}

bool remove_client() {
    auto &state = immortal<SharedState>();
    std::unique_lock lock(state.mutex);
    if (state.clients == 0)
        return false;
    if (--state.clients != 0)
        return true;
    const std::optional<Discovery> dropped = std::exchange(state.discovery, std::nullopt);
    lock.unlock();
    stop_watching();
    return true;
}

const Discovery *discover() {
    auto &state = immortal<SharedState>();
    const std::lock_guard lock(state.mutex);
    if (state.clients == 0)
        return nullptr;
    if (!state.discovery) {
        try {
            tracing::configure();
            state.discovery = Discovery{discover_platforms(), ""};
        } catch (const Error &error) {
            state.discovery = Discovery{{}, error.what()};
        }
    }
    return &*state.discovery;
}

} // namespace pinion::core
