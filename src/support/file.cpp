#include "support/file.h"

#include "support/error.h"
#include "support/resource_limits.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <random>

namespace pinion {
namespace {

[[noreturn]] void fail_to(std::string_view action) {
    fail(PI_ERROR_OUT_OF_RESOURCES, "cannot {}: {}", action, errno_text_with_limit(errno));
}

size_t size_of(const File &file) {
    struct stat status{};
    if (fstat(file.descriptor(), &status) != 0)
        fail_to("read a file's size");
    return static_cast<size_t>(status.st_size);
}

// A write past RLIMIT_FSIZE raises a signal, which would end the application.
void check_room(const File &file, size_t size) {
    rlimit limit{};
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return;
    const off_t position = lseek(file.descriptor(), 0, SEEK_CUR);
    if (position >= 0 && static_cast<size_t>(position) + size > limit.rlim_cur)
        fail(PI_ERROR_OUT_OF_RESOURCES, "cannot write {} bytes to a file: {}", size,
             errno_text_with_limit(EFBIG));
}

} // namespace

File::File(int descriptor, std::string_view action) : descriptor_(descriptor) {
    if (descriptor >= 0 && descriptor <= STDERR_FILENO) {
        descriptor_ = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        ::close(descriptor);
    }
    if (descriptor_ < 0)
        fail_to(action);
}

File File::open(const std::string &path) {
    const std::string action = "open " + path;
    return {::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), action};
}

File File::create(const std::string &path, unsigned mode) {
    const std::string action = "create " + path;
    return {::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode), action};
}

File File::in_memory(const char *label, std::string_view contents) {
    File file(memfd_create(label, MFD_CLOEXEC), "create a file in memory");
    file.write(contents);
    lseek(file.descriptor_, 0, SEEK_SET);
    return file;
}

std::string File::path() const {
    return format("{}/fd/{}", std::filesystem::canonical("/proc/self").native(), descriptor_);
}

// This reads and does not map: a mapping raises SIGBUS if another process truncates the file.
std::string File::contents(size_t limit) const {
    const size_t size = size_of(*this);
    if (size > limit)
        fail(PI_ERROR_INVALID_VALUE, "the file has {} bytes, over the limit of {}", size, limit);
    std::string bytes(size, '\0');
    size_t done = 0;
    for (ssize_t count = 1; count > 0 && done < bytes.size(); done += static_cast<size_t>(count)) {
        count = TEMP_FAILURE_RETRY(
            pread(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(done)));
        if (count < 0)
            fail_to("read a file");
    }
    bytes.resize(done);
    return bytes;
}

void File::write(std::string_view bytes) const {
    check_room(*this, bytes.size());
    while (!bytes.empty()) {
        const ssize_t written =
            TEMP_FAILURE_RETRY(::write(descriptor_, bytes.data(), bytes.size()));
        if (written < 0)
            fail_to("write a file");
        bytes.remove_prefix(static_cast<size_t>(written));
    }
}

void File::close() noexcept {
    if (descriptor_ >= 0)
        ::close(std::exchange(descriptor_, -1));
}

// A link is followed, and the file keeps its mode.
void replace_file(const std::string &path, std::string_view bytes) {
    std::error_code unresolved;
    const std::filesystem::path resolved = std::filesystem::canonical(path, unresolved);
    const std::string target = unresolved ? path : resolved.native();
    struct stat old{};
    const bool exists = stat(target.c_str(), &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        fail(PI_ERROR_INVALID_VALUE, "{} is not a plain file", path);
    const std::string draft = format("{}.{:08x}.part", target, std::random_device()());
    const File file = File::create(draft, 0666);
    try {
        if (exists)
            fchmod(file.descriptor(), old.st_mode & ALLPERMS);
        file.write(bytes);
        if (fsync(file.descriptor()) != 0 || rename(draft.c_str(), target.c_str()) != 0)
            fail_to("put a file in place");
    } catch (const Error &error) {
        unlink(draft.c_str());
        fail(error.code(), "{}: {}", path, error.what());
    }
}

MappedFile::MappedFile(const File &file) : size_(size_of(file)) {
    if (size_ == 0)
        return;
    address_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
    if (address_ == MAP_FAILED)
        fail_to("map a file");
}

MappedFile::~MappedFile() {
    if (address_)
        munmap(address_, size_);
}

} // namespace pinion
