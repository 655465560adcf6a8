#include "core/memory/memory.h"

namespace pinion::core {

// A client may wait for a destructor callback, and make no call that would retire the commands that
// still hold the object.
void Mem::on_last_release() {
    bool is_awaited = false;
    for (Mem *mem = this; mem; mem = mem->parent())
        is_awaited |= !mem->destructor_callbacks_.empty();
    if (is_awaited && !has_one_holder())
        quietly([&] { context().retire_when_finished(); });
}

void Mem::destroy() noexcept {
    destructor_callbacks_.run();
    delete this;
}

} // namespace pinion::core
