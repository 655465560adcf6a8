#include "heap.h"

#include <dlfcn.h>
#include <execinfo.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <new>

namespace {

std::atomic<long> countdown, live;

bool is_within_driver() {
    std::array<void *, 64> frames{};
    const int count = backtrace(frames.data(), frames.size());
    return std::any_of(frames.begin(), frames.begin() + count, [](const void *frame) {
        Dl_info library{};
        return dladdr(frame, &library) != 0 &&
               std::ranges::any_of(
                   std::array{"_mock", "pocl", "LLVM", "clang"},
                   [&](const char *name) { return std::strstr(library.dli_fname, name); });
    });
}

} // namespace

void fail_allocation(long number) {
    countdown = number;
}

bool stop_failing() {
    return countdown.exchange(0) <= 0;
}

long live_allocations() {
    return live;
}

void *operator new(size_t size) {
    if (countdown > 0 && !is_within_driver() && countdown.fetch_sub(1) == 1)
        throw std::bad_alloc();
    ++live;
    return std::malloc(size);
}

void *operator new(size_t size, const std::nothrow_t & /*tag*/) noexcept {
    ++live;
    return std::malloc(size);
}

void operator delete(void *memory) noexcept {
    live -= memory ? 1 : 0;
    std::free(memory);
}

void operator delete(void *memory, size_t /*size*/) noexcept {
    operator delete(memory);
}
