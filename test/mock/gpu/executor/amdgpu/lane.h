// One work-item of translated code, and the intrinsics that it may call.
#pragma once

#include "executor/amdgpu/context.h"
#include "executor/grid.h"

#include <deque>

namespace mock::amdgpu {

class Lane;
/// The lanes that are at one site, by number. Idle ones are null.
using Active = std::span<Lane *const>;

struct Intrinsic {
    /// It replaces the arguments in the lane's words by the result.
    void (*run)(Lane &) = nullptr;
    /// For a convergent one instead. It gives one lane's result.
    uint64_t (*collective)(Active, const Lane &) = nullptr;
};
/// Throws a Fault for one that the executor does not know.
Intrinsic intrinsic_named(std::string_view name);

class Lane final : public Thread, public Context {
public:
    Lane(Grid &grid, Start *kernel, const uint64_t *variables,
         std::span<const Intrinsic> intrinsics);
    void start() override { frame_ = nullptr; }
    void resume() override;
    std::string position() const override { return format("after site {}", site); }

    Grid &grid;
    const Intrinsic *awaited = nullptr;
    std::deque<std::string> message; // the pieces of a printf so far

private:
    struct alignas(256) Room {
        std::array<std::byte, 256> bytes;
    };

    Start *kernel_;
    std::span<const Intrinsic> intrinsics_;
    std::vector<Room> room_;
    Frame *frame_ = nullptr;
};

} // namespace mock::amdgpu
