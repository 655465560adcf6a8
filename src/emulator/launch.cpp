#include "emulator/launch.h"

#include "core/memory/sampler.h"
#include "emulator/block.h"
#include "emulator/module.h"
#include "emulator/tiling.h"
#include "support/arithmetic.h"

#include <xmmintrin.h>

namespace pinion::emulator {
namespace {

using core::ArgumentKind;
using core::Size3;

// One thread's memory for a launch: on its stack if it is small, and handed out in aligned parts.
class Scratch {
public:
    // Every size has been held to one of the device's limits, so this cannot overflow.
    static size_t room_for(size_t size) {
        return (size + PINION_KERNEL_ALIGNMENT - 1) / PINION_KERNEL_ALIGNMENT *
               PINION_KERNEL_ALIGNMENT;
    }

    explicit Scratch(size_t size)
        : large_(size > sizeof small_ ? allocate_block(size) : nullptr),
          next_(large_ ? large_.get() : small_) {}

    template <class T = std::byte>
    T *take(size_t count) {
        return reinterpret_cast<T *>(std::exchange(next_, next_ + room_for(count * sizeof(T))));
    }

private:
    alignas(PINION_KERNEL_ALIGNMENT) std::byte small_[32 << 10];
    Block large_;
    std::byte *next_;
};

size_t scratch_for(const core::Arguments &arguments) {
    size_t size = Scratch::room_for(arguments.size() * sizeof(pinion_argument));
    for (size_t i = 0; i < arguments.size(); ++i) {
        if (arguments[i].kind == ArgumentKind::local)
            size += Scratch::room_for(arguments[i].size);
        else if (arguments[i].kind == ArgumentKind::image)
            size += Scratch::room_for(sizeof(pinion_image));
    }
    return size;
}

[[gnu::always_inline]] inline pinion_argument bind(const core::ArgumentView &value,
                                                   Scratch &scratch) {
    switch (value.kind) {
    case ArgumentKind::pointer: return {value.pointer(), 0};
    case ArgumentKind::local: return {scratch.take(value.size), value.size};
    case ArgumentKind::buffer: {
        const auto &buffer = static_cast<const core::Buffer &>(*value.object);
        return {buffer.address(), buffer.size()};
    }
    case ArgumentKind::image: {
        auto *image = scratch.take<pinion_image>(1);
        *image = static_cast<const core::Image &>(*value.object).descriptor();
        return {image, sizeof *image};
    }
    case ArgumentKind::sampler: {
        const pinion_sampler &state = static_cast<const core::Sampler &>(*value.object).state();
        return {const_cast<pinion_sampler *>(&state), sizeof state};
    }
    default: return {const_cast<void *>(value.bytes), value.size};
    }
}

locale_t c_locale() {
    static auto *const locale = newlocale(LC_ALL_MASK, "C", nullptr);
    return locale;
}

// One thread's part in a launch: its memory, and the arguments that point there.
class GroupRunner {
public:
    [[gnu::always_inline]] explicit GroupRunner(const LaunchPlan &plan)
        : plan_(plan), scratch_(plan.scratch_size),
          arguments_(scratch_.take<pinion_argument>(plan.arguments.size())) {
        for (size_t i = 0, count = plan.arguments.size(); i < count; ++i)
            arguments_[i] = bind(plan.arguments[i], scratch_);
        group_.dimensions = plan.grid.dimensions;
        group_.local_memory = scratch_.take(plan.kernel.local_memory_size);
        group_.private_memory = scratch_.take(plan.private_size);
        for (size_t d = 0; d < 3; ++d) {
            group_.group_count[d] = plan.counts[d];
            group_.global_size[d] = plan.grid.global[d];
            group_.global_offset[d] = plan.grid.offset[d];
        }
    }

    // Groups are numbered along dimension 0 first. `count` is not 0.
    void run(size_t first, size_t count) {
        const Size3 &tile = plan_.tile;
        const Size3 &counts = plan_.counts;
        Size3 id{first, 0, 0};
        if (first >= counts[0])
            id = {first % counts[0], first / counts[0] % counts[1], first / counts[0] / counts[1]};
        for (;;) {
            for (size_t d = 0; d < 3; ++d) {
                const size_t start = id[d] * tile[d];
                group_.group_id[d] = id[d];
                group_.first_item[d] = group_.global_offset[d] + start;
                group_.local_size[d] = std::min(tile[d], group_.global_size[d] - start);
            }
            plan_.kernel.run(arguments_, &group_);
            if (--count == 0)
                return;
            for (size_t d = 0; d < 3 && ++id[d] == counts[d]; ++d)
                id[d] = 0;
        }
    }

private:
    const LaunchPlan &plan_;
    pinion_work_group group_;
    Scratch scratch_;
    pinion_argument *arguments_;
};

class LaunchJob final : public Job {
public:
    LaunchJob(core::Command &command, const core::Launch &launch, unsigned threads)
        : Job(command), plan_(launch, threads, LaunchPlan::Threads::all),
          group_count_(plan_.group_count()) {
        // Small enough that threads finish together, large enough that claiming one costs little.
        constexpr size_t pieces_per_thread = 32;
        groups_per_piece_ = divide_up(group_count_, threads * pieces_per_thread);
        set_piece_count(divide_up(group_count_, groups_per_piece_));
    }

    void work() override {
        size_t piece = 0;
        if (!claim(piece))
            return;
        GroupRunner runner(plan_);
        const KernelEnvironment environment;
        do {
            const size_t first = piece * groups_per_piece_;
            runner.run(first, std::min(groups_per_piece_, group_count_ - first));
        } while (claim(piece));
    }

private:
    LaunchPlan plan_;
    size_t group_count_;
    size_t groups_per_piece_;
};

} // namespace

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
    if (!(kernel.flags & PINION_KERNEL_IGNORES_GROUPS))
        tile =
            grid.has_local_size() ? grid.local : automatic_group(grid.global, max_items, pool_size);
    else if (threads == Threads::one)
        tile = largest_tile(grid.global, max_items);
    else
        tile = tile_ignoring_groups(grid.global, max_items, pool_size);
    for (size_t d = 0; d < 3; ++d)
        counts[d] = divide_up(grid.global[d], tile[d]);
    private_size = kernel.private_memory_size * core::volume(tile);
    scratch_size = Scratch::room_for(kernel.local_memory_size) + Scratch::room_for(private_size) +
                   scratch_for(arguments);
}

void LaunchPlan::run_alone(const KernelEnvironment & /*environment*/) const {
    GroupRunner(*this).run(0, group_count());
}

[[gnu::flatten]] std::unique_ptr<Job> launch_job(core::Command &command, const core::Launch &launch,
                                                 unsigned threads) {
    return std::make_unique<LaunchJob>(command, launch, threads);
}

} // namespace pinion::emulator
