#include "emulator/launch.h"

#include "emulator/checks/checked_launch.h"
#include "emulator/group_runner.h"
#include "emulator/module.h"
#include "emulator/queue.h"
#include "emulator/tiling.h"
#include "support/arithmetic.h"

#include <xmmintrin.h>

namespace pinion::emulator {
namespace {

using core::ArgumentKind;

size_t scratch_for(const core::Arguments &arguments) {
    size_t size = Scratch::room_for((arguments.size() + 1) * sizeof(pinion_argument));
    for (size_t i = 0; i < arguments.size(); ++i) {
        if (arguments[i].kind == ArgumentKind::local)
            size += Scratch::room_for(arguments[i].size);
        else if (arguments[i].kind == ArgumentKind::image)
            size += Scratch::room_for(sizeof(pinion_image));
    }
    return size;
}

locale_t c_locale() {
    static auto *const locale = newlocale(LC_ALL_MASK, "C", nullptr);
    return locale;
}

class LaunchJob final : public GroupsJob {
public:
    LaunchJob(core::Command &command, const core::Launch &launch, unsigned threads)
        : GroupsJob(command, launch, threads) {}

    void work() override {
        size_t piece = 0;
        if (!claim(piece))
            return;
        GroupRunner runner(plan());
        const KernelEnvironment environment;
        const auto run_group = [&](const pinion_work_group &group) {
            plan().kernel.run(runner.arguments(), &group);
        };
        do
            if (!run_piece(runner, piece, run_group))
                plan().fail_as_cancelled();
        while (claim(piece));
    }
};

} // namespace

Cancellation Cancellation::of(const core::Command &command) {
    return {&static_cast<const Queue &>(command.queue()).cancelled_through(), command.sequence()};
}

KernelEnvironment::KernelEnvironment()
    : saved_mode_(_mm_getcsr()), saved_locale_(uselocale(c_locale())) {
    _mm_setcsr(_MM_MASK_MASK);
}

KernelEnvironment::~KernelEnvironment() {
    _mm_setcsr(saved_mode_);
    uselocale(saved_locale_);
}

LaunchPlan::LaunchPlan(const core::Launch &launch, unsigned pool_size, Threads threads)
    : kernel(static_cast<const Function *>(launch.function)->descriptor()), grid(launch.grid),
      arguments(launch.arguments) {
    const size_t max_items = launch.function->properties().max_group_size;
    const BoxShape shape(kernel.flags);
    if (!(kernel.flags & PINION_KERNEL_IGNORES_GROUPS))
        tile = grid.has_local_size() ? grid.local
                                     : automatic_group(grid.global, max_items, pool_size, shape);
    else if (threads == Threads::one)
        tile = largest_tile(grid.global, max_items, shape);
    else
        tile = tile_ignoring_groups(grid.global, max_items, pool_size, shape);
    for (size_t d = 0; d < 3; ++d)
        counts[d] = divide_up(grid.global[d], tile[d]);
    private_size = kernel.private_memory_size * core::volume(tile);
    scratch_size = Scratch::room_for(kernel.local_memory_size) + Scratch::room_for(private_size) +
                   scratch_for(arguments);
}

void LaunchPlan::run_alone(const KernelEnvironment & /*environment*/,
                           const Cancellation &cancellation) const {
    GroupRunner runner(*this);
    if (!runner.run(0, group_count(), cancellation, [&](const pinion_work_group &group) {
            kernel.run(runner.arguments(), &group);
        }))
        fail_as_cancelled();
}

void LaunchPlan::fail_as_cancelled() const {
    fail(PINION_CANCELLED, "the launch of kernel '{}' was cancelled", kernel.name);
}

[[gnu::flatten]] std::unique_ptr<Job> launch_job(core::Command &command, const core::Launch &launch,
                                                 unsigned threads) {
    if (static_cast<const Function *>(launch.function)->checked_code()) [[unlikely]]
        return checked_launch_job(command, launch, threads);
    return std::make_unique<LaunchJob>(command, launch, threads);
}

} // namespace pinion::emulator
