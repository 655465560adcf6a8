// What a mock needs from an executor: the variables of an image, and a way to run its kernels.
#pragma once

#include "core.h"

#include <span>
#include <utility>

namespace mock {

struct Dispatch {
    std::string kernel;
    Size3 grid, block;
    size_t shared_size; // the dynamic part
    std::vector<std::string> parameters;
    int ordinal;
};

/// Ends a launch, and spoils its device. Hardware reports some faults, such as a bad address. The
/// others it leaves undefined, so those also count as broken rules.
struct Fault {
    std::string text;
    Result result = launch_failure;
    bool breaks_rule = true;
};

class Code {
public:
    virtual ~Code() = default;
    /// Empty if the image has none of that name. It lives as long as the code.
    virtual std::span<std::byte> variable(const std::string &name) = 0;
    /// Throws a Fault. Device memory must be open, as in `on_device`.
    virtual void run(const Dispatch &dispatch) = 0;
};

/// What memory holds before it is written, and what an instruction gives where anything may come.
inline constexpr std::byte garbage_byte{0xA5};
inline constexpr uint64_t garbage = 0xA5A5A5A5A5A5A5A5;

inline size_t volume(const Size3 &size) {
    return size[0] * size[1] * size[2];
}

} // namespace mock
