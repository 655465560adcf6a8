// Running a launch's threads, one at a time, in an order that only correct code survives.
//
// Blocks run from the last to the first. Each thread runs until it must wait for others, and each
// warp for as long as it can, and the order of both is reversed at every turn.
#pragma once

#include "executor/address_space.h"

namespace mock {

struct Place {
    Size3 block, thread;
    unsigned lane, warp;
};

class Thread {
public:
    enum class State : uint8_t { ready, at_barrier, at_warp_operation, exited };

    virtual ~Thread() = default;
    /// One object serves for many threads in turn. `place` and `local` are set by now.
    virtual void start() = 0;
    /// Returns when the state has changed, or to let others run.
    virtual void resume() = 0;
    virtual std::string position() const = 0;

    Place place{};
    State state = State::ready;
    uint32_t site = 0; // where it waits
    std::vector<std::byte> local;
};

/// By lane. A thread that has exited, or that the block never had, is null.
using Warp = std::span<Thread *const>;

class Grid {
public:
    Grid(const Layout &layout, const Dispatch &dispatch, unsigned warp_size);
    virtual ~Grid() = default;
    /// Throws a Fault that names the kernel and the thread.
    void run();

    const Dispatch &dispatch;
    AddressSpace memory;
    std::string printed; // goes to the standard output when the launch ends

private:
    virtual std::unique_ptr<Thread> make_thread() = 0;
    /// Carries out operations for which all lanes have arrived, and makes those lanes ready.
    virtual void join(Warp warp) = 0;

    void run_block(const Size3 &block);
    bool run_warp(size_t warp, const Size3 *starting_block);
    Thread *start_thread(const Size3 &block, size_t index);
    void release_barrier();

    unsigned warp_size_;
    size_t local_size_;
    bool is_reversed_ = false;
    std::vector<std::unique_ptr<Thread>> all_;
    std::vector<Thread *> spare_;
    std::vector<Thread *> threads_; // of the block, in whole warps
    Thread *current_ = nullptr;
};

} // namespace mock
