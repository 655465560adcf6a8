// Host memory for the emulator's buffers, images, USM and scratch space.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace pinion::emulator {

struct FreeBlock {
    void operator()(std::byte *block) const noexcept { std::free(block); }
};
using Block = std::unique_ptr<std::byte, FreeBlock>;

/// Uninitialised, and aligned to at least PINION_KERNEL_ALIGNMENT. Throws
/// PI_ERROR_MEM_OBJECT_ALLOCATION_FAILURE.
Block allocate_block(size_t size, size_t alignment = 0);

} // namespace pinion::emulator
