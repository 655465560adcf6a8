#include "formats/shared_library.h"

#include "formats/elf_file.h"
#include "support/error.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <chrono>

namespace pinion {
namespace {

// A number that no earlier call got, in this library or in another that holds this code.
uint64_t fresh_number() {
    static std::atomic<uint64_t> latest;
    const auto now = static_cast<uint64_t>(
        std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count());
    uint64_t previous = latest.load();
    while (!latest.compare_exchange_weak(previous, std::max(now, previous + 1))) {
    }
    return std::max(now, previous + 1);
}

// Given a path that it has seen, dlopen returns the library that it already has, and paths under
// /proc/self/fd are reused. So a fresh number goes into the path, in binary, as "/." and "/".
std::string unique_path_to(std::string path) {
    std::string steps;
    for (uint64_t number = fresh_number(); number != 0; number >>= 1)
        steps += number & 1 ? "/." : "/";
    return path.insert(path.rfind('/'), steps);
}

// A file is kept open only for a debugger's sake, so programs may take few of the descriptors. A
// new one has the lowest number that is free.
bool is_spare(const File &file) {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    return static_cast<rlim_t>(file.descriptor()) < std::min<rlim_t>(limit.rlim_cur / 16, 256);
}

} // namespace

SharedLibrary::SharedLibrary(const std::string &path) : handle_(nullptr, Close{false}) {
    if (path.find('/') != std::string::npos) {
        const MappedFile file(File::open(path));
        const ElfFile checked(file.bytes());
    }
    handle_.reset(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL));
    if (!handle_)
        fail(PI_ERROR_INVALID_BINARY, "{}", dlerror());
}

SharedLibrary SharedLibrary::private_copy(std::string_view bytes, const std::string &keep_in) {
    if (keep_in.empty()) {
        auto file = std::make_unique<File>(File::in_memory("pinion-program", bytes));
        SharedLibrary library(unique_path_to(file->path()));
        if (is_spare(*file))
            library.file_ = std::move(file);
        return library;
    }
    const std::string path = format("{}/program-{}-{}.so", keep_in, getpid(), fresh_number());
    File::create(path).write(bytes);
    return SharedLibrary(path);
}

std::string SharedLibrary::path() const {
    link_map *library = nullptr;
    dlinfo(handle_.get(), RTLD_DI_LINKMAP, static_cast<void *>(&library));
    return library->l_name;
}

void *SharedLibrary::address_of(const char *name) const {
    return dlsym(handle_.get(), name);
}

void SharedLibrary::Close::operator()(void *handle) const noexcept {
    if (!pinned)
        dlclose(handle);
}

} // namespace pinion
