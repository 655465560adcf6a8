// The persistent cache: one folder of files, each named by the hash of its key.
//
// Any number of processes, on any number of machines, may share it. There is no index and no lock:
// a file appears by a rename, whole, and anybody may delete any file at any time.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace pinion {

class DiskCache {
public:
    struct Usage {
        size_t entries = 0;
        uint64_t bytes = 0;
    };

    /// From PINION_CACHE_DIR and PINION_CACHE_SIZE. Throws for a size that is no number.
    DiskCache();

    /// Empty if the environment names neither a cache folder nor a home folder.
    const std::filesystem::path &folder() const { return folder_; }
    uint64_t limit() const { return limit_; }
    bool is_on() const { return !folder_.empty() && limit_ != 0; }

    // A cache never fails a build: these two only log what goes wrong, and `find` then misses.
    std::optional<std::string> find(std::string_view key) const noexcept;
    void store(std::string_view key, std::string_view value) const noexcept;

    Usage usage() const;
    /// Deletes only the cache's own files. Returns the usage of those that could not be deleted.
    Usage clear() const;

private:
    void evict() const;

    std::filesystem::path folder_;
    uint64_t limit_;
};

} // namespace pinion
