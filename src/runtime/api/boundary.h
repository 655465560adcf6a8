// What the C functions of the runtime share.
#pragma once

#include "runtime/programs/registry.h"
#include "support/error.h"

#include <algorithm>
#include <cstring>

struct pinion_registry {
    std::shared_ptr<pinion::runtime::Registry> registry =
        std::make_shared<pinion::runtime::Registry>();
};

namespace pinion::runtime {

/// Null is the process's own.
const std::shared_ptr<Registry> &registry_of(pinion_registry *handle);

template <class T>
T &required(T *pointer, const char *name) {
    if (!pointer)
        fail(PI_ERROR_INVALID_VALUE, "{} is null", name);
    return *pointer;
}

inline std::string text_or_empty(const char *text) {
    return text ? text : "";
}

/// A size-prefixed struct, or its defaults for null. `first_size` is its size when it was first
/// released: a field that was added since is 0 for a caller who does not know it.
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

template <class T>
void give_list(const std::vector<T> &list, size_t capacity, T *items, size_t *count) {
    if (capacity != 0)
        std::copy_n(list.begin(), std::min(capacity, list.size()),
                    &required(items, "the list to fill"));
    if (count)
        *count = list.size();
}

} // namespace pinion::runtime
