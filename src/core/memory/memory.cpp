#include "core/memory/memory.h"

namespace pinion::core {

// A client may wait for a destructor callback, and make no call that would retire the commands that
// still hold the object.
void Mem::on_last_release() {
    bool is_awaited = false;
    bool is_held = false; // a command on a view may hold the parent alone
    for (Mem *mem = this; mem; mem = mem->parent()) {
        is_awaited |= !mem->destructor_callbacks_.empty();
        is_held |= !mem->has_one_holder();
    }
    if (is_awaited && is_held)
        quietly([&] { context().retire_when_finished(); });
}

void Mem::destroy() noexcept {
    destructor_callbacks_.run();
    delete this;
}

} // namespace pinion::core
