#include "core/objects/discovery.h"

#include "core/scheduling/watcher.h"
#include "core/tracing.h"
#include "support/immortal.h"
#include "support/settings.h"

#include <mutex>
#include <optional>

namespace pinion::core {
namespace {

struct Session {
    std::mutex mutex;
    size_t clients = 0;
    std::optional<Discovery> discovery;
};

} // namespace

bool serves_dpcpp() {
    return setting("PINION_SYCL_PLUGIN").has_value();
}

void add_client() {
    auto &session = immortal<Session>();
    const std::lock_guard lock(session.mutex);
    ++session.clients;
}

void remove_client() {
    auto &session = immortal<Session>();
    std::unique_lock lock(session.mutex);
    if (session.clients == 0)
        fail(PI_ERROR_INVALID_OPERATION, "every piPluginInit has had its piTearDown already");
    if (--session.clients != 0)
        return;
    const std::optional<Discovery> dropped = std::exchange(session.discovery, std::nullopt);
    lock.unlock();
    stop_watching();
}

const Discovery &discovery() {
    auto &session = immortal<Session>();
    const std::lock_guard lock(session.mutex);
    if (session.clients == 0)
        fail(PI_ERROR_UNINITIALIZED, "the plugin has been torn down; call piPluginInit again");
    if (!session.discovery) {
        forbid_forked_children();
        try {
            tracing::configure();
            session.discovery = Discovery{discover_platforms(), ""};
        } catch (const Error &error) {
            session.discovery = Discovery{{}, error.what()};
        }
    }
    return *session.discovery;
}

} // namespace pinion::core
