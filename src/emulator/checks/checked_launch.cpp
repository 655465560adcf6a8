#include "emulator/checks/checked_launch.h"

#include "emulator/checks/checker.h"
#include "emulator/context.h"
#include "emulator/group_runner.h"

namespace pinion::emulator {
namespace {

class CheckedLaunchJob final : public GroupsJob {
public:
    CheckedLaunchJob(core::Command &command, const core::Launch &launch, unsigned threads)
        : GroupsJob(command, launch, threads),
          code_(*static_cast<const Function *>(launch.function)->checked_code()), faults_(plan()) {
        // On one thread the shadow needs no locks, and each run finds the same races.
        if (code_.plan.checks.has(Checks::races))
            make_one_piece();
    }

    void work() override {
        size_t piece = 0;
        if (!claim(piece))
            return;
        GroupRunner runner(plan());
        Checker checker(static_cast<Context &>(command().context()), plan(), code_,
                        runner.arguments(), cancellation());
        runner.arguments()[plan().arguments.size()].address =
            static_cast<CheckInterface *>(&checker);
        const KernelEnvironment environment;
        size_t done = 0;
        do {
            ++done;
            run_piece(runner, piece, [&](const pinion_work_group &group) {
                checker.begin_group(group);
                plan().kernel.run(runner.arguments(), &group);
                checker.end_group();
            });
        } while (claim(piece));

        const std::lock_guard lock(mutex_);
        faults_.merge(std::move(checker.faults()));
        pieces_done_ += done;
        if (pieces_done_ == piece_count())
            conclude();
    }

private:
    void conclude() const {
        if (!faults_.is_empty())
            fail(PINION_KERNEL_FAULT, "{}", faults_.report(code_));
        if (cancellation().is_requested())
            plan().fail_as_cancelled();
    }

    const CheckedCode &code_;
    std::mutex mutex_;
    Faults faults_;
    size_t pieces_done_ = 0;
};

} // namespace

[[gnu::noinline]] std::unique_ptr<Job>
checked_launch_job(core::Command &command, const core::Launch &launch, unsigned threads) {
    return std::make_unique<CheckedLaunchJob>(command, launch, threads);
}

} // namespace pinion::emulator
