#include "emulator/queue.h"

#include "emulator/context.h"
#include "emulator/graph.h"
#include "emulator/launch.h"
#include "emulator/transfer.h"
#include "support/overloaded.h"

namespace pinion::emulator {
namespace {

// Below this, a transfer takes less time than handing it to another thread would.
constexpr size_t small_transfer = 16 << 10;

} // namespace

void Queue::start(core::Command &command, core::ReadyList &ready) {
    const auto run_here = [&](auto work) {
        command.mark_running();
        work();
        command.finish(ready);
    };
    const auto transfer = [&](const auto &what) {
        if (core::volume(what.extent) > small_transfer)
            pool_.post(transfer_job(command, what));
        else
            run_here([&] { transfer_now(what); });
    };
    static_cast<Context &>(context()).note(command.operation());
    const auto complete = [&] { run_here([] {}); };
    std::visit(Overloaded{
                   [&](const core::Launch &launch) {
                       pool_.post(launch_job(command, launch, pool_.slot_count()));
                   },
                   [&](const core::Replay &replay) { pool_.post(replay_job(command, replay)); },
                   [&](const core::Copy &copy) { transfer(copy); },
                   [&](const core::Fill &fill) { transfer(fill); },
                   [&](const core::NativeCommand &call) { run_here([&] { call.run(native()); }); },
                   [&](const core::Marker &) { complete(); },
                   // All memory is the host's, so there is nothing to move for these.
                   [&](const core::Map &) { complete(); },
                   [&](const core::Unmap &) { complete(); },
                   [&](const core::Hint &) { complete(); },
               },
               command.operation());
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
