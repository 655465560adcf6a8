#include "core/memory/bindable.h"

#include "support/immortal.h"

#include <unordered_map>

namespace pinion::core {
namespace {

struct Live {
    std::mutex mutex;
    std::unordered_map<const void *, Bindable *> by_handle;
    uint64_t created = 0;
};

} // namespace

Bindable::Bindable(const Kind &kind, Context &context) : ContextObject(kind, context) {
    auto &live = immortal<Live>();
    const std::lock_guard lock(live.mutex);
    identity_ = ++live.created;
    live.by_handle.emplace(static_cast<Object *>(this), this);
}

Bindable::~Bindable() {
    auto &live = immortal<Live>();
    const std::lock_guard lock(live.mutex);
    live.by_handle.erase(static_cast<Object *>(this));
}

Ref<Bindable> Bindable::find(const void *handle) {
    auto &live = immortal<Live>();
    const std::lock_guard lock(live.mutex);
    const auto found = live.by_handle.find(handle);
    if (found == live.by_handle.end() || !found->second->try_hold())
        return {};
    return Ref<Bindable>::adopt(found->second);
}

} // namespace pinion::core
