// The records of a buffer's live mappings.
#pragma once

#include <pinion/pi.h>

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>

namespace pinion::core {

/// One mapped range. The table and the commands that map and unmap it share it.
class Mapping {
public:
    /// `offset` counts from the root buffer. `host` is where the range must appear, or null.
    Mapping(size_t offset, size_t size, pi_map_flags flags, std::byte *host)
        : offset(offset), size(size), flags(flags), pointer_(host) {}

    const size_t offset;
    const size_t size;
    const pi_map_flags flags;

    /// What the map command did. If it never ran, the unmap has nothing to write back.
    enum class State : uint8_t { not_mapped, copied, mapped_by_driver };
    std::atomic<State> state = State::not_mapped;

    bool reads() const { return !(flags & PI_MAP_WRITE_INVALIDATE_REGION); }
    bool writes() const { return flags != PI_MAP_READ; }

    /// The host address of the range. If none has been chosen yet, this allocates a staging block.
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
    /// Claims the range. Throws if it overlaps a live one and either is for writing.
    void reserve(const std::shared_ptr<Mapping> &mapping);
    /// Lets `withdraw` find a reserved mapping by the pointer that the client has been given.
    void publish(const std::shared_ptr<Mapping> &mapping, const void *buffer, const void *pointer);

    /// Undoes `publish`, so that only one unmap can get the mapping. The range stays reserved until
    /// `release`. Throws if `buffer` has no mapping at `pointer`.
    std::shared_ptr<Mapping> withdraw(const void *buffer, const void *pointer);
    void release(const Mapping &mapping) noexcept;
    /// How many mappings `buffer` has published.
    pi_uint32 count(const void *buffer);

private:
    using Key = std::pair<const void *, const void *>;
    using ByOffset = std::multimap<size_t, std::shared_ptr<Mapping>>;

    static const Mapping *find_overlap(const ByOffset &ranges, const Mapping &range,
                                       size_t longest);

    std::mutex mutex_;
    ByOffset read_;
    ByOffset written_;
    size_t longest_ = 0; // the largest mapping's size, which bounds the search for overlaps
    std::multimap<Key, std::shared_ptr<Mapping>> published_;
};

} // namespace pinion::core
