// Libraries opened at run time.
#pragma once

#include "support/file.h"

#include <memory>
#include <string>

namespace pinion {

class SharedLibrary {
public:
    /// Opens a file, or searches for a name with no slash. Its symbols stay out of the global
    /// scope. Throws PI_ERROR_INVALID_BINARY with the dynamic linker's reason.
    explicit SharedLibrary(const std::string &path);

    /// Opens a copy of a library that shares no variable with any other copy. If `keep_in` names a
    /// folder, the copy is a file there that outlives the process; otherwise it is only in memory.
    static SharedLibrary private_copy(std::string_view bytes, const std::string &keep_in);

    /// Null if the library has no such symbol.
    template <class T>
    T *find(const char *name) const {
        return reinterpret_cast<T *>(address_of(name));
    }

    std::string path() const;

    /// Never unloads it, for a library that may have threads or exit handlers of its own.
    void pin() { handle_.get_deleter().pinned = true; }

private:
    struct Close {
        bool pinned;
        void operator()(void *handle) const noexcept;
    };

    void *address_of(const char *name) const;

    std::unique_ptr<File> file_; // of a copy in memory, for debuggers to read
    std::unique_ptr<void, Close> handle_;
};

} // namespace pinion
