// Running a kernel's work-groups.
#pragma once

#include "emulator/thread_pool.h"

#include <clocale>

namespace pinion::emulator {

/// Gives this thread what kernel.h promises a kernel, since a client's thread may have anything:
/// the default floating-point mode, and a locale in which printf writes a decimal point.
class KernelEnvironment {
public:
    KernelEnvironment();
    KernelEnvironment(const KernelEnvironment &) = delete;
    ~KernelEnvironment();

private:
    unsigned saved_mode_;
    locale_t saved_locale_;
};

/// Whether the client has cancelled a command. The command's queue outlives it.
struct Cancellation {
    static Cancellation of(const core::Command &command);

    bool is_requested() const { return through->load(std::memory_order_relaxed) >= sequence; }

    const std::atomic<uint64_t> *through;
    uint64_t sequence;
};

/// How a launch's grid is cut into groups. The launch outlives it.
struct LaunchPlan {
    /// How many of the pool's threads are to run it. No kernel can tell the difference.
    enum class Threads : uint8_t { one, all };

    LaunchPlan(const core::Launch &launch, unsigned pool_size, Threads threads);

    size_t group_count() const { return core::volume(counts); }
    /// Runs every group on this thread, for a kernel that is not checked.
    void run_alone(const KernelEnvironment &environment, const Cancellation &cancellation) const;
    [[noreturn]] void fail_as_cancelled() const;

    const pinion_kernel_descriptor &kernel;
    const core::Grid &grid;
    const core::Arguments &arguments;
    core::Size3 tile{};
    core::Size3 counts{}; // of tiles
    size_t private_size;  // of a group
    size_t scratch_size;  // of all that a thread needs
};

/// `launch` is the command's own operation, and so outlives the job.
std::unique_ptr<Job> launch_job(core::Command &command, const core::Launch &launch,
                                unsigned threads);

} // namespace pinion::emulator
