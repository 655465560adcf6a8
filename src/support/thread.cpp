#include "support/thread.h"

#include "support/error.h"
#include "support/resource_limits.h"

#include <csignal>

namespace pinion {

Thread::Thread(const char *name, std::function<void()> body) : body_(std::move(body)) {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF})
        sigdelset(&blocked, own);

    const auto enter = [](void *self) -> void * {
        static_cast<Thread *>(self)->body_();
        return nullptr;
    };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    int error = pthread_attr_setsigmask_np(&attributes, &blocked);
    if (error == 0)
        error = pthread_create(&thread_, &attributes, enter, this);
    pthread_attr_destroy(&attributes);
    if (error != 0)
        fail(PI_ERROR_OUT_OF_RESOURCES, "cannot start a thread: {}", errno_text_with_limit(error));
    pthread_setname_np(thread_, name);
}

size_t free_stack_size() noexcept {
    struct Stack {
        void *bottom = nullptr;
        size_t size = 0;
    };
    thread_local const Stack stack = [] {
        Stack found;
        if (pthread_attr_t attributes; pthread_getattr_np(pthread_self(), &attributes) == 0) {
            pthread_attr_getstack(&attributes, &found.bottom, &found.size);
            pthread_attr_destroy(&attributes);
        }
        return found;
    }();
    const size_t above_bottom = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) -
                                reinterpret_cast<uintptr_t>(stack.bottom);
    return above_bottom < stack.size ? above_bottom : 0;
}

} // namespace pinion
