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

    /// How the map command went. If it never ran, the unmap has nothing to write back.
    enum class State : uint8_t { not_mapped, copied, mapped_by_driver };
    std::atomic<State> state = State::not_mapped;

    bool reads() const { return !(flags & PI_MAP_WRITE_INVALIDATE_REGION); }
    bool writes() const { return flags != PI_MAP_READ; }

    /// Where the host sees the range. If nothing has settled that yet, it is a new staging block.
    std::byte *pointer();

    /// Lets a driver choose the place, by calling `map`. False if it is too late for that: the
    /// command was held, so the client already has a staging block.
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
    /// Lets `find` match a reserved mapping by the pointer that the client has been given.
    void publish(const std::shared_ptr<Mapping> &mapping, const void *buffer, const void *pointer);

    /// Hides the mapping that `buffer` gave `pointer` for, so that only one unmap gets it. The
    /// range stays claimed. Throws if there is none.
    std::shared_ptr<Mapping> withdraw(const void *buffer, const void *pointer);
    void release(const Mapping &mapping) noexcept;

private:
    using Key = std::pair<const void *, const void *>;
    using ByOffset = std::multimap<size_t, std::shared_ptr<Mapping>>;

    static const Mapping *find_overlap(const ByOffset &ranges, const Mapping &range,
                                       size_t longest);

    std::mutex mutex_;
    ByOffset read_;
    ByOffset written_;
    size_t longest_ = 0; // no range that starts further back than this can reach an offset
    std::multimap<Key, std::shared_ptr<Mapping>> published_;
};

} // namespace pinion::core
