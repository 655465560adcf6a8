// What a checked context knows of its memory: where each block is, which of its bits have been
// written, and whether it has been freed.
#pragma once

#include "core/scheduling/operation.h"
#include "emulator/block.h"

#include <deque>
#include <map>

namespace pinion::emulator {

struct TrackedBlock {
    uintptr_t start;
    size_t size;
    /// A bit for each of the block's, as in CheckedObject. Null if writes to it cannot all be seen.
    std::unique_ptr<uint8_t, decltype(&std::free)> defined{nullptr, std::free};
    bool is_freed = false;

    uint8_t *defined_at(const void *address) const {
        return defined ? defined.get() + (reinterpret_cast<uintptr_t>(address) - start) : nullptr;
    }
};

class TrackedMemory {
public:
    using Shared = std::shared_ptr<const TrackedBlock>;

    /// The block counts as initialised unless `starts_undefined`.
    void add(const std::byte *start, size_t size, bool starts_undefined);
    /// Keeps the block's addresses from being used again for a while, so that a pointer to it is
    /// known to dangle. It frees one that was never added.
    void quarantine(Block block) noexcept;

    /// The block that has that byte, or that ends just before it. Null if there is none.
    Shared find(const void *address) const;

    /// Counts the bytes as initialised. They may run past their block, or be in none.
    void define(const void *start, size_t size) const;
    /// Follows what an operation writes, as it starts. A checked kernel does that for itself.
    void note(const core::Operation &operation) const;

private:
    void note_copy(const core::Place *source, const core::Place &target,
                   const core::Size3 &extent) const;

    mutable std::mutex mutex_;
    std::map<uintptr_t, Shared> blocks_;
    std::deque<std::pair<Block, size_t>> freed_; // oldest first
    size_t freed_size_ = 0;
};

} // namespace pinion::emulator
