#include "core/objects/object.h"

#include "core/tracing.h"

namespace pinion::core {

bool Object::try_hold() noexcept {
    pi_uint32 holds = holds_.load(std::memory_order_relaxed);
    while (holds != 0 && !holds_.compare_exchange_weak(holds, holds + 1)) {
    }
    return holds != 0;
}

void Object::retain() noexcept {
    hold();
    if (clients_.fetch_add(1, std::memory_order_relaxed) == 0 && tracing::is_on())
        tracing::note_handle(id(), kind_->noun);
}

void Object::release() {
    pi_uint32 clients = clients_.load(std::memory_order_relaxed);
    do {
        if (clients == 0)
            fail(kind_->invalid, "the {} has been released as often as it was retained",
                 kind_->noun);
    } while (!clients_.compare_exchange_weak(clients, clients - 1));

    const auto released = Ref<Object>::adopt(this);
    if (clients != 1)
        return;
    if (tracing::is_on())
        tracing::forget_handle(id());
    on_last_release();
}

} // namespace pinion::core
