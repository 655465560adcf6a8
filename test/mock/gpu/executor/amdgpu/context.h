// What code from amdgpu-to-host expects of the mock that runs it.
//
// It is a shared object with three symbols:
//
//     manifest     JSON: {"kernels": [{"name", "variables": [[space, size, alignment], ...]}, ...],
//                         "globals": [[name, size], ...], "intrinsics": [name, ...]}
//     kernels      a Start for each kernel
//     globals      the address of each global variable
#pragma once

#include "executor/address_space.h"

namespace mock::amdgpu {

struct Context {
    /// Of the kernel's variables. The first of those are its parameters.
    const uint64_t *addresses;
    /// Gives where the bytes lie on the host.
    void *(*locate)(Context *, uint64_t address, uint64_t size, uint64_t alignment, Space space,
                    Access access);
    /// Gives room for a Frame.
    void *(*allocate)(Context *, uint64_t size);
    /// Carries out an intrinsic, by its index in the manifest. If it is convergent, `site` is not
    /// 0, and the kernel suspends itself before it reads the result.
    void (*call)(Context *, uint32_t intrinsic, uint32_t site);
    /// The arguments, and then the result, with a word for each element of a vector.
    std::array<uint64_t, 20> words;
};

/// A kernel is a coroutine. It has ended if it returns without having come to a site.
struct Frame {
    void (*resume)(Frame *);
};
using Start = void(Context *);

/// The intrinsic that stands at the end of a loop's body, where its lanes meet again. Sites are
/// numbered so that the lanes at the lowest are those that a wave would run next.
inline constexpr const char *end_of_trip = "end of trip";

} // namespace mock::amdgpu
