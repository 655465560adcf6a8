#include "core/memory/bindable.h"

#include "support/immortal.h"

#include <unordered_map>

namespace pinion::core {
namespace {

struct Live {
    std::mutex mutex;
    std::unordered_map<uintptr_t, Bindable *> by_id;
    uint64_t created = 0;
};

} // namespace

Bindable::Bindable(const Kind &kind, Context &context) : ContextObject(kind, context) {
    auto &live = immortal<Live>();
    const std::lock_guard lock(live.mutex);
    identity_ = ++live.created;
    live.by_id.emplace(reinterpret_cast<uintptr_t>(id()), this);
}

Bindable::~Bindable() {
    auto &live = immortal<Live>();
    const std::lock_guard lock(live.mutex);
    live.by_id.erase(reinterpret_cast<uintptr_t>(id()));
    epoch_.fetch_add(1, std::memory_order_relaxed);
}

bool Bindable::exists(const Bindable *address, uint64_t identity) {
    auto &live = immortal<Live>();
    const std::lock_guard lock(live.mutex);
    const auto found = live.by_id.find(id_at(address));
    return found != live.by_id.end() && found->second->identity_ == identity;
}

Ref<Bindable> Bindable::find(Front front, const void *handle) {
    auto &live = immortal<Live>();
    const std::lock_guard lock(live.mutex);
    const auto found = live.by_id.find(id_behind(front, handle));
    if (found == live.by_id.end() || !found->second->try_hold())
        return {};
    return Ref<Bindable>::adopt(found->second);
}

} // namespace pinion::core
