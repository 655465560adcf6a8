#include "executor/grid.h"

#include "support/arithmetic.h"

#include <cfenv>

namespace mock {
namespace {

// After so many, a warp may be waiting for another.
constexpr int max_steps_in_turn = 64;

Size3 point_in(const Size3 &size, size_t index) {
    return {index % size[0], index / size[0] % size[1], index / size[0] / size[1]};
}

std::string text_of(const Size3 &point) {
    return format("({}, {}, {})", point[0], point[1], point[2]);
}

// The host thread that waits for the launch may round in its own way, or flush denormals.
class DefaultRounding {
public:
    DefaultRounding() {
        std::fegetenv(&saved_);
        std::fesetenv(FE_DFL_ENV);
    }
    DefaultRounding(const DefaultRounding &) = delete;
    ~DefaultRounding() { std::fesetenv(&saved_); }

private:
    std::fenv_t saved_{};
};

} // namespace

Grid::Grid(const Layout &layout, const Dispatch &dispatch, unsigned warp_size)
    : dispatch(dispatch), memory(layout, dispatch), warp_size_(warp_size),
      local_size_(layout.size_for(Owner::thread)),
      threads_(pinion::round_up(volume(dispatch.block), size_t{warp_size})) {}

void Grid::run() {
    const DefaultRounding rounding;
    try {
        for (size_t index = volume(dispatch.grid); index-- != 0;)
            run_block(point_in(dispatch.grid, index));
    } catch (Fault &fault) {
        fault.text = format("kernel '{}', {}, thread {} of block {}: {}", dispatch.kernel,
                            current_->position(), text_of(current_->place.thread),
                            text_of(current_->place.block), fault.text);
        throw;
    }
    std::fwrite(printed.data(), 1, printed.size(), stdout);
    if (!printed.empty())
        std::fflush(stdout);
}

void Grid::run_block(const Size3 &block) {
    memory.start_block();
    const size_t warps = threads_.size() / warp_size_;
    for (bool is_first = true; is_first || spare_.size() != all_.size(); is_first = false) {
        is_reversed_ = !is_reversed_;
        bool has_moved = false;
        for (size_t i = 0; i < warps; ++i)
            has_moved |= run_warp(is_reversed_ ? warps - 1 - i : i, is_first ? &block : nullptr);
        if (!has_moved)
            release_barrier();
    }
}

// Gives whether any thread ran.
bool Grid::run_warp(size_t warp, const Size3 *starting_block) {
    const size_t first = warp * warp_size_;
    for (int step = 0; step < max_steps_in_turn; ++step) {
        bool has_moved = false;
        for (size_t i = 0; i < warp_size_; ++i) {
            const size_t index = first + (is_reversed_ ? warp_size_ - 1 - i : i);
            Thread *&thread = threads_[index];
            if (starting_block && step == 0 && index < volume(dispatch.block))
                thread = start_thread(*starting_block, index);
            if (!thread || thread->state != Thread::State::ready)
                continue;
            has_moved = true;
            (current_ = thread)->resume();
            if (thread->state == Thread::State::exited)
                spare_.push_back(std::exchange(thread, nullptr));
        }
        if (!has_moved)
            return step != 0;
        join({&threads_[first], warp_size_});
    }
    return true;
}

Thread *Grid::start_thread(const Size3 &block, size_t index) {
    if (spare_.empty())
        spare_.push_back(all_.emplace_back(make_thread()).get());
    Thread &thread = *(current_ = spare_.back());
    spare_.pop_back();
    thread.place = {block, point_in(dispatch.block, index),
                    static_cast<unsigned>(index % warp_size_),
                    static_cast<unsigned>(index / warp_size_)};
    thread.state = Thread::State::ready;
    thread.local.assign(local_size_, garbage_byte);
    thread.start();
    return &thread;
}

// No thread can run. Those that have exited hold up no barrier.
void Grid::release_barrier() {
    const Thread *first = nullptr;
    for (Thread *thread : threads_) {
        if (!thread)
            continue;
        current_ = thread;
        first = first ? first : thread;
        if (thread->state != Thread::State::at_barrier)
            throw Fault{"deadlock: it waits for lanes that wait elsewhere"};
        if (thread->site != first->site)
            throw Fault{
                format("deadlock: another thread waits at the barrier of {}", first->position())};
        thread->state = Thread::State::ready;
    }
}

} // namespace mock
