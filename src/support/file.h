// File descriptors, and files that live only in memory.
#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace pinion {

/// Owns a descriptor. It is close-on-exec and never one of the standard three, even when the
/// application has closed those.
class File {
public:
    /// Takes over what a system call returned, or throws its errno as a failure to `action`.
    File(int descriptor, std::string_view action);
    File(File &&other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
    ~File() { close(); }

    static File open(const std::string &path);
    /// Creates a file that did not exist.
    static File create(const std::string &path, unsigned mode = 0700);
    /// A file with no name in any folder, so that none need be writable or allow execution.
    static File in_memory(const char *label, std::string_view contents = {});

    int descriptor() const { return descriptor_; }
    /// A path by which this process, or a debugger, can open the file again.
    std::string path() const;

    /// The whole contents, whatever has been read or written before. Throws PI_ERROR_INVALID_VALUE,
    /// having read nothing, if they are over `limit` bytes.
    std::string contents(size_t limit = SIZE_MAX) const;
    void write(std::string_view bytes) const;
    void close() noexcept;

private:
    int descriptor_;
};

/// Leaves at `path` either all of `bytes`, safe on disk, or what was there before.
void replace_file(const std::string &path, std::string_view bytes);

/// A file's bytes, paged in only as they are read.
class MappedFile {
public:
    explicit MappedFile(const File &file);
    MappedFile(const MappedFile &) = delete;
    ~MappedFile();

    std::string_view bytes() const { return {static_cast<const char *>(address_), size_}; }

private:
    void *address_ = nullptr;
    size_t size_;
};

} // namespace pinion
