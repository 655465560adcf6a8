// The records of a memory object's live mappings.
#pragma once

#include "core/objects/device.h"

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>

namespace pinion::core {

/// Pixels in host memory. The pitches are never 0, even when `pixels` is null.
struct HostPixels {
    std::byte *pixels;
    size_t row_pitch;
    size_t slice_pitch;
};

/// One mapped box of bytes, rows and slices. The table and the commands that map and unmap it share
/// it.
class Mapping {
public:
    /// `host` is where the box's first corner must appear. With null pixels, it has the pitches of
    /// tight packing.
    Mapping(const Size3 &origin, const Size3 &extent, pi_map_flags flags, const HostPixels &host)
        : origin(origin), extent(extent), row_pitch(host.row_pitch), slice_pitch(host.slice_pitch),
          flags(flags), pointer_(host.pixels) {}
    /// A range of a buffer is one row. `offset` counts from the root buffer.
    Mapping(size_t offset, size_t size, pi_map_flags flags, std::byte *host)
        : Mapping({offset, 0, 0}, {size, 1, 1}, flags, {host, size, size}) {}

    const Size3 origin;
    const Size3 extent;
    const size_t row_pitch; // this and the next are those of the host's side
    const size_t slice_pitch;
    const pi_map_flags flags;

    /// What the map command did. If it never ran, the unmap has nothing to write back.
    enum class State : uint8_t { not_mapped, copied, mapped_by_driver };
    std::atomic<State> state = State::not_mapped;

    bool reads() const { return !(flags & PI_MAP_WRITE_INVALIDATE_REGION); }
    bool writes() const { return flags != PI_MAP_READ; }

    /// The host address of the box. If none has been chosen yet, this allocates a staging block.
    std::byte *pointer();

    /// Calls `map`, and takes the address that it returns. Returns false without calling it if the
    /// command was deferred, since the client has been given a staging block by then.
    template <class Map>
    bool place_with(Map &&map) {
        const std::lock_guard lock(mutex_);
        if (staging_)
            return false;
        pointer_ = static_cast<std::byte *>(map());
        state = State::mapped_by_driver;
        return true;
    }

private:
    struct alignas(128) Block {
        std::byte bytes[128];
    };

    std::mutex mutex_;
    std::byte *pointer_;
    std::unique_ptr<Block[]> staging_;
};

class Mappings {
public:
    /// Claims the box. Throws if it overlaps a live one and either is for writing.
    void reserve(const std::shared_ptr<Mapping> &mapping);
    /// Lets `withdraw` find a reserved mapping by the pointer that the client has been given.
    void publish(const std::shared_ptr<Mapping> &mapping, const void *mem, const void *pointer);

    /// Undoes `publish`, so that only one unmap can get the mapping. The box stays reserved until
    /// `release`. Throws if `mem` has no mapping at `pointer`.
    std::shared_ptr<Mapping> withdraw(const void *mem, const void *pointer);
    void release(const Mapping &mapping) noexcept;

    /// How many mappings of `mem` are published.
    pi_uint32 count(const void *mem);

private:
    using Key = std::pair<const void *, const void *>;
    using ByOffset = std::multimap<size_t, std::shared_ptr<Mapping>>; // by origin[0]

    static const Mapping *find_overlap(const ByOffset &boxes, const Mapping &box, size_t longest);

    std::mutex mutex_;
    ByOffset read_;
    ByOffset written_;
    size_t longest_ = 0; // the longest row of a mapping, which bounds the search for overlaps
    std::multimap<Key, std::shared_ptr<Mapping>> published_;
};

} // namespace pinion::core
