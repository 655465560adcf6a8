// What each thread of a launch does, whether or not the kernel is checked.
#pragma once

#include "core/memory/sampler.h"
#include "emulator/block.h"
#include "emulator/launch.h"
#include "emulator/tiling.h"
#include "support/arithmetic.h"

namespace pinion::emulator {

/// One thread's memory for a launch: on its stack if it is small, and handed out in aligned parts.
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

[[gnu::always_inline]] inline pinion_argument bind_argument(const core::ArgumentView &value,
                                                            Scratch &scratch) {
    using core::ArgumentKind;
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

/// One thread's part in a launch: its memory, and the arguments that point there.
class GroupRunner {
public:
    [[gnu::always_inline]] explicit GroupRunner(const LaunchPlan &plan)
        : plan_(plan), scratch_(plan.scratch_size),
          arguments_(scratch_.take<pinion_argument>(plan.arguments.size() + 1)) {
        for (size_t i = 0, count = plan.arguments.size(); i < count; ++i)
            arguments_[i] = bind_argument(plan.arguments[i], scratch_);
        group_.dimensions = plan.grid.dimensions;
        group_.local_memory = scratch_.take(plan.kernel.local_memory_size);
        group_.private_memory = scratch_.take(plan.private_size);
        for (size_t d = 0; d < 3; ++d) {
            group_.group_count[d] = plan.counts[d];
            group_.global_size[d] = plan.grid.global[d];
            group_.global_offset[d] = plan.grid.offset[d];
        }
    }

    /// They have room for one more, which a checked kernel takes.
    pinion_argument *arguments() const { return arguments_; }

    /// Calls `run_group` for `count` groups, which is not 0, numbered along the kernel's rows
    /// first. False if it stops short because the launch is cancelled.
    template <class RunGroup>
    bool run(size_t first, size_t count, const Cancellation &cancellation, RunGroup run_group) {
        const core::Size3 &tile = plan_.tile;
        const core::Size3 &counts = plan_.counts;
        const std::array order = BoxShape(plan_.kernel.flags).order();
        core::Size3 id{};
        for (size_t i = 0, rest = first; rest != 0; rest /= counts[order[i++]])
            id[order[i]] = rest % counts[order[i]];
        while (!cancellation.is_requested()) {
            for (size_t d = 0; d < 3; ++d) {
                const size_t start = id[d] * tile[d];
                group_.group_id[d] = id[d];
                group_.first_item[d] = group_.global_offset[d] + start;
                group_.local_size[d] = std::min(tile[d], group_.global_size[d] - start);
            }
            run_group(group_);
            if (--count == 0)
                return true;
            for (size_t i = 0; i < 3 && ++id[order[i]] == counts[order[i]]; ++i)
                id[order[i]] = 0;
        }
        return false;
    }

private:
    const LaunchPlan &plan_;
    pinion_work_group group_;
    Scratch scratch_;
    pinion_argument *arguments_;
};

/// A job whose pieces are runs of a launch's groups.
class GroupsJob : public Job {
protected:
    GroupsJob(core::Command &command, const core::Launch &launch, unsigned threads)
        : Job(command), plan_(launch, threads, LaunchPlan::Threads::all),
          cancellation_(Cancellation::of(command)), group_count_(plan_.group_count()) {
        // Small enough that threads finish together, large enough that claiming one costs little.
        constexpr size_t pieces_per_thread = 32;
        groups_per_piece_ = divide_up(group_count_, threads * pieces_per_thread);
        set_piece_count(divide_up(group_count_, groups_per_piece_));
    }

    const LaunchPlan &plan() const { return plan_; }
    const Cancellation &cancellation() const { return cancellation_; }
    void make_one_piece() {
        groups_per_piece_ = group_count_;
        set_piece_count(1);
    }

    template <class RunGroup>
    bool run_piece(GroupRunner &runner, size_t piece, RunGroup run_group) const {
        const size_t first = piece * groups_per_piece_;
        return runner.run(first, std::min(groups_per_piece_, group_count_ - first), cancellation_,
                          run_group);
    }

private:
    LaunchPlan plan_;
    Cancellation cancellation_;
    size_t group_count_;
    size_t groups_per_piece_;
};

} // namespace pinion::emulator
