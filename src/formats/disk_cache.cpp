#include "formats/disk_cache.h"

#include "formats/checksum.h"
#include "formats/fields.h"
#include "support/file.h"
#include "support/log.h"
#include "support/settings.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <random>

namespace pinion {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view format_version = "pinion-cache 1";
constexpr std::string_view suffix = ".pinion";
constexpr size_t digest_size = 32;
// In seconds. A hit renews an entry's time only now and then, to spare a file server the writes.
constexpr time_t renewal_age = 60;
constexpr time_t abandoned_draft_age = 3600;

struct Entry {
    fs::path path;
    uint64_t size;
    std::pair<time_t, long> time;
    bool is_draft;
};

// An entry is DIGEST.pinion, and a draft of one DIGEST.pinion-NUMBER.
std::vector<Entry> entries_in(const fs::path &folder) {
    std::vector<Entry> entries;
    std::error_code error;
    for (fs::directory_iterator at(folder, error); at != fs::directory_iterator();
         at.increment(error)) {
        const std::string name = at->path().filename();
        struct stat status{};
        if (name.find_first_not_of("0123456789abcdef") == digest_size &&
            name.compare(digest_size, suffix.size(), suffix) == 0 &&
            lstat(at->path().c_str(), &status) == 0 && S_ISREG(status.st_mode))
            entries.push_back({at->path(),
                               static_cast<uint64_t>(status.st_size),
                               {status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                               !name.ends_with(suffix)});
    }
    return entries;
}

void create_private_folder(const fs::path &folder) {
    if (folder.has_relative_path() && access(folder.c_str(), F_OK) != 0) {
        create_private_folder(folder.parent_path());
        mkdir(folder.c_str(), S_IRWXU);
    }
}

std::string read_entry(const fs::path &path, const std::string &digest, size_t limit) {
    const File file = File::open(path);
    struct stat status{};
    fstat(file.descriptor(), &status);
    // An entry holds code that will run, so it is trusted only if no other user could write it.
    if ((status.st_uid != geteuid() && status.st_uid != 0) || status.st_mode & (S_IWGRP | S_IWOTH))
        fail(PI_ERROR_INVALID_OPERATION, "others may have written {}", path.native());
    const std::string bytes = file.contents(limit);
    std::string_view rest = verify_checksum(bytes).value_or("");
    if (take_field(rest) != format_version || take_field(rest) != digest)
        fail(PI_ERROR_INVALID_BINARY, "{} is not the entry that its name says", path.native());
    if (time(nullptr) - status.st_mtime > renewal_age)
        futimens(file.descriptor(), nullptr);
    return std::string(take_field(rest));
}

} // namespace

DiskCache::DiskCache()
    : folder_(setting("PINION_CACHE_DIR").value_or(xdg_folder("XDG_CACHE_HOME", ".cache"))),
      limit_(number_setting("PINION_CACHE_SIZE", 0, uint64_t{1} << 50).value_or(1 << 30)) {}

std::optional<std::string> DiskCache::find(std::string_view key) const noexcept try {
    const std::string digest = digest_of(key);
    return read_entry(folder_ / format("{}{}", digest, suffix), digest, limit_);
} catch (const std::exception &error) {
    log("cache", "miss: {}", error.what());
    return std::nullopt;
}

// There is no fsync: an entry that a crash leaves damaged fails its checksum, and is rebuilt.
void DiskCache::store(std::string_view key, std::string_view value) const noexcept {
    fs::path draft;
    try {
        const std::string digest = digest_of(key);
        std::string bytes = fields({format_version, digest, value});
        append_checksum(bytes);
        if (bytes.size() > limit_)
            fail(PI_ERROR_OUT_OF_RESOURCES, "{} bytes are over PINION_CACHE_SIZE", bytes.size());
        std::random_device random;
        const fs::path path = folder_ / format("{}{}", digest, suffix);
        create_private_folder(folder_);
        draft = format("{}-{}-{}", path.native(), getpid(), random());
        File::create(draft, S_IRUSR | S_IWUSR).write(bytes);
        fs::rename(draft, path);
        log("cache", "stored {}", path.native());
        // Scanning a large cache is slow, so evict at random: about once for each limit / 256
        // bytes.
        if (std::uniform_int_distribution<uint64_t>(0, limit_ / 256)(random) <= bytes.size())
            evict();
    } catch (const std::exception &error) {
        unlink(draft.c_str());
        log("cache", "not stored: {}", error.what());
    }
}

// The least recently used go first. Stopping short of the limit leaves room until the next scan.
void DiskCache::evict() const {
    std::vector<Entry> entries = entries_in(folder_);
    std::ranges::sort(entries, std::greater(), &Entry::time);
    uint64_t kept = 0;
    for (const Entry &entry : entries) {
        const bool is_newest = kept == 0;
        kept += entry.is_draft ? 0 : entry.size;
        if (entry.is_draft ? time(nullptr) - entry.time.first > abandoned_draft_age
                           : !is_newest && kept > limit_ - limit_ / 32)
            unlink(entry.path.c_str());
    }
}

DiskCache::Usage DiskCache::usage() const {
    Usage usage;
    for (const Entry &entry : entries_in(folder_)) {
        usage.entries += !entry.is_draft;
        usage.bytes += entry.size;
    }
    return usage;
}

DiskCache::Usage DiskCache::clear() const {
    for (const Entry &entry : entries_in(folder_))
        unlink(entry.path.c_str());
    return usage();
}

} // namespace pinion
