// Threads of a library that lives in someone else's process.
#pragma once

#include <pthread.h>

#include <functional>

namespace pinion {

/// A named thread that leaves the application's signals to the application. Joined when destroyed.
class Thread {
public:
    static constexpr size_t stack_size = 16 << 20;

    Thread(const char *name, std::function<void()> body);
    Thread(const Thread &) = delete;
    ~Thread() { pthread_join(thread_, nullptr); }

    bool is_current() const { return pthread_equal(thread_, pthread_self()) != 0; }

private:
    std::function<void()> body_;
    pthread_t thread_{};
};

/// The bytes left on the caller's stack. 0 where that is unknown, as on a fibre.
size_t free_stack_size() noexcept;

} // namespace pinion
