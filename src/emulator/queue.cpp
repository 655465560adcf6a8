#include "emulator/queue.h"

#include "emulator/launch.h"
#include "emulator/transfer.h"

namespace pinion::emulator {
namespace {

// Below this, a transfer takes less time than handing it to another thread would.
constexpr size_t small_transfer = 16 << 10;

template <class Transfer>
bool post_if_large(ThreadPool &pool, core::Command &command) {
    const auto *transfer = std::get_if<Transfer>(&command.operation());
    if (!transfer || core::volume(transfer->extent) <= small_transfer)
        return false;
    pool.post(transfer_job(command, *transfer));
    return true;
}

} // namespace

void Queue::start(core::Command &command, core::ReadyList &ready) {
    const core::Operation &operation = command.operation();
    if (std::holds_alternative<core::Launch>(operation))
        return pool_.post(launch_job(command, pool_.slot_count()));
    if (post_if_large<core::Copy>(pool_, command) || post_if_large<core::Fill>(pool_, command))
        return;

    // All memory is the host's, so markers, maps and hints have nothing to do.
    command.mark_running();
    if (const auto *copy = std::get_if<core::Copy>(&operation))
        transfer_now(*copy);
    else if (const auto *fill = std::get_if<core::Fill>(&operation))
        transfer_now(*fill);
    else if (const auto *native = std::get_if<core::NativeCommand>(&operation))
        native->run(this->native());
    command.finish(ready);
}

void Queue::wait_for(core::Command &command) {
    pool_.help_until_settled(command,
                             is_in_order() || command.follows_all() ? 0 : command.sequence());
}

void Queue::drain(uint64_t last) {
    // The newest is likely to settle last, so that one wait is enough.
    while (const auto command = last_not_yet(&core::Event::is_settled, last)) {
        pool_.help_until_settled(*command, 0);
        retire();
    }
}

} // namespace pinion::emulator
