#include "emulator/launch.h"

#include "core/memory/sampler.h"
#include "emulator/block.h"
#include "emulator/module.h"
#include "emulator/tiling.h"
#include "support/arithmetic.h"

#include <xmmintrin.h>

#include <clocale>

namespace pinion::emulator {
namespace {

using core::ArgumentKind;
using core::Size3;

// Sets the floating-point mode that kernel.h promises, since a client's thread may have another.
class DefaultFloatMode {
public:
    DefaultFloatMode() { _mm_setcsr(_MM_MASK_MASK); }
    DefaultFloatMode(const DefaultFloatMode &) = delete;
    ~DefaultFloatMode() { _mm_setcsr(saved_); }

private:
    unsigned saved_ = _mm_getcsr();
};

// A kernel's printf is the C library's, and must write a decimal point in any locale.
class ScopedCLocale {
public:
    ScopedCLocale() = default;
    ScopedCLocale(const ScopedCLocale &) = delete;
    ~ScopedCLocale() { uselocale(saved_); }

private:
    static locale_t plain() {
        static auto *const locale = newlocale(LC_ALL_MASK, "C", nullptr);
        return locale;
    }

    locale_t saved_ = uselocale(plain());
};

// One thread's memory for a launch: on its stack if it is small, and handed out in aligned parts.
class Scratch {
public:
    static size_t room_for(size_t size) { return round_up(size, PINION_KERNEL_ALIGNMENT); }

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

class LaunchJob final : public Job {
public:
    LaunchJob(core::Command &command, const core::Launch &launch, unsigned threads)
        : Job(command), kernel_(static_cast<const Function *>(launch.function)->descriptor()),
          grid_(launch.grid), arguments_(launch.arguments) {
        const size_t max_items = launch.function->properties().max_group_size;
        tile_ = kernel_.flags & PINION_KERNEL_IGNORES_GROUPS
                    ? tile_ignoring_groups(grid_.global, max_items, threads)
                : grid_.has_local_size() ? grid_.local
                                         : automatic_group(grid_.global, max_items, threads);
        for (size_t d = 0; d < 3; ++d)
            counts_[d] = divide_up(grid_.global[d], tile_[d]);
        group_count_ = core::volume(counts_);

        // Small enough that threads finish together, large enough that claiming one costs little.
        constexpr size_t pieces_per_thread = 32;
        groups_per_piece_ = divide_up(group_count_, threads * pieces_per_thread);
        set_piece_count(divide_up(group_count_, groups_per_piece_));
    }

    void work() override {
        size_t piece = 0;
        if (!claim(piece))
            return;
        const size_t private_size = kernel_.private_memory_size * core::volume(tile_);
        Scratch scratch(Scratch::room_for(kernel_.local_memory_size) +
                        Scratch::room_for(private_size) + room_for_arguments());
        const pinion_argument *arguments = bind_arguments(scratch);
        pinion_work_group group{};
        group.dimensions = grid_.dimensions;
        group.local_memory = scratch.take(kernel_.local_memory_size);
        group.private_memory = scratch.take(private_size);
        for (size_t d = 0; d < 3; ++d) {
            group.group_count[d] = counts_[d];
            group.global_size[d] = grid_.global[d];
            group.global_offset[d] = grid_.offset[d];
        }

        const DefaultFloatMode mode;
        const ScopedCLocale locale;
        do
            run_piece(piece, arguments, group);
        while (claim(piece));
    }

private:
    void run_piece(size_t piece, const pinion_argument *arguments, pinion_work_group &group) const {
        const size_t first = piece * groups_per_piece_;
        Size3 id{first % counts_[0], first / counts_[0] % counts_[1],
                 first / counts_[0] / counts_[1]};
        for (size_t left = std::min(groups_per_piece_, group_count_ - first); left != 0; --left) {
            for (size_t d = 0; d < 3; ++d) {
                const size_t start = id[d] * tile_[d];
                group.group_id[d] = id[d];
                group.first_item[d] = grid_.offset[d] + start;
                group.local_size[d] = std::min(tile_[d], grid_.global[d] - start);
            }
            kernel_.run(arguments, &group);
            for (size_t d = 0; d < 3 && ++id[d] == counts_[d]; ++d)
                id[d] = 0;
        }
    }

    size_t room_for_arguments() const {
        size_t size = Scratch::room_for(arguments_.size() * sizeof(pinion_argument));
        for (size_t i = 0; i < arguments_.size(); ++i) {
            if (arguments_[i].kind == ArgumentKind::local)
                size += Scratch::room_for(arguments_[i].size);
            else if (arguments_[i].kind == ArgumentKind::image)
                size += Scratch::room_for(sizeof(pinion_image));
        }
        return size;
    }

    const pinion_argument *bind_arguments(Scratch &scratch) const {
        auto *arguments = scratch.take<pinion_argument>(arguments_.size());
        for (size_t i = 0; i < arguments_.size(); ++i)
            arguments[i] = bind(arguments_[i], scratch);
        return arguments;
    }

    static pinion_argument bind(const core::ArgumentView &value, Scratch &scratch) {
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

    const pinion_kernel_descriptor &kernel_;
    const core::Grid &grid_;
    const core::Arguments &arguments_;
    Size3 tile_{};
    Size3 counts_{};
    size_t group_count_;
    size_t groups_per_piece_;
};

} // namespace

std::unique_ptr<Job> launch_job(core::Command &command, const core::Launch &launch,
                                unsigned threads) {
    return std::make_unique<LaunchJob>(command, launch, threads);
}

} // namespace pinion::emulator
