// What the C functions of the runtime share.
#pragma once

#include "runtime/programs/program.h"
#include "runtime/programs/registry.h"
#include "support/error.h"

#include <algorithm>
#include <cstring>

struct pinion_registry {
    std::shared_ptr<pinion::runtime::Registry> registry =
        std::make_shared<pinion::runtime::Registry>();
};

namespace pinion::runtime {

/// A null handle stands for the process's default registry.
const std::shared_ptr<Registry> &registry_of(pinion_registry *handle);

template <class T>
T &required(T *pointer, const char *name) {
    if (!pointer)
        fail(PI_ERROR_INVALID_VALUE, "{} is null", name);
    return *pointer;
}

/// The log of a thread's last failed build. Exit handlers run after the main thread's thread-local
/// destructors, and may build, so the string is emptied but never destroyed.
union BuildLog {
    BuildLog() : text() {}
    BuildLog(const BuildLog &) = delete;
    ~BuildLog() { std::string().swap(text); }
    std::string text;
};
inline thread_local BuildLog last_build_log;

/// Deletes a handle, except in a forked child, where its threads and driver state are the parent's.
template <class Handle>
void discard(Handle *handle) {
    if (!is_forked_child())
        delete handle;
}

/// The body of a C function that returns a new handle, made from what `make` gives. A failed build
/// leaves its log for pinion_last_build_log.
template <class Handle, class Make>
pi_result create(const char *call, Handle **handle, Make make) {
    return guarded(call, [&] {
        Handle *&result = required(handle, "the place for the result");
        try {
            result = new Handle{make()};
        } catch (const BuildError &error) {
            last_build_log.text = error.log();
            throw;
        }
    });
}

inline std::string text_or_empty(const char *text) {
    return text ? text : "";
}

/// Copies a caller's size-prefixed struct, or gives its defaults for null. `first_size` is its size
/// when it was first released: a field that was added since is 0 for a caller who does not know it.
template <class Options>
Options options_from(const Options *given, size_t first_size = sizeof(Options)) {
    Options options{};
    if (given && given->size < first_size)
        fail(PI_ERROR_INVALID_VALUE, "the struct's size is {}, but must be at least {}",
             given->size, first_size);
    if (given)
        std::memcpy(&options, given, std::min(given->size, sizeof options));
    return options;
}

/// Fills as much of a size-prefixed struct as the caller knows.
template <class Answer>
void give_struct(Answer answer, Answer *given, size_t first_size = sizeof(Answer)) {
    answer.size = options_from(&required(given, "the struct to fill"), first_size).size;
    std::memcpy(given, &answer, std::min(answer.size, sizeof answer));
}

template <class T>
void give_list(const std::vector<T> &list, size_t capacity, T *items, size_t *count) {
    if (capacity != 0)
        std::copy_n(list.begin(), std::min(capacity, list.size()),
                    &required(items, "the list to fill"));
    if (count)
        *count = list.size();
}

} // namespace pinion::runtime
