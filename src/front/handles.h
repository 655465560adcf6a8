// The conversions between a front's handles and the core's objects.
//
// A front describes its API to these templates, and to binding.h, with a struct:
//
//     struct Api {
//         static constexpr Front front;        // whose word in an object its handles point at
//         static api_queue handle(Queue *);    // declared for each class; only the type is used
//         static const void *word();           // optional: what its clients must find in the word
//
//         using Result = ...;                  // the type of its error codes
//         static Result result_of(pi_result);  // its code for one of the core's
//         static constexpr const char *pointer_argument_call;  // for kernel_arguments.h
//         static constexpr Retention retention;                // the same
//         static void report(Args...);         // optional: gets the arguments of a call that
//         failed
//     };
#pragma once

#include "core/objects/object.h"

#include <vector>

namespace pinion::front {

using namespace core;

template <class T>
concept CoreObject = std::derived_from<T, Object>;

template <class Api, CoreObject T>
using Handle = decltype(Api::handle(static_cast<T *>(nullptr)));

template <class Api>
concept HasOwnWord = requires { Api::word(); };

/// Adds no reference.
template <class Api, CoreObject T>
Handle<Api, T> to_handle(T &object) {
    if constexpr (HasOwnWord<Api>)
        object.word(Api::front).store(Api::word(), std::memory_order_relaxed);
    return static_cast<Handle<Api, T>>(object.handle(Api::front));
}

/// Gives the client a reference.
template <class Api, CoreObject T>
Handle<Api, T> hand_out(T &object) {
    object.retain();
    return to_handle<Api>(object);
}

/// Null for a handle that is null, of another type or of another plugin.
template <class Api, CoreObject T>
T *from_handle(Handle<Api, T> handle) {
    if constexpr (HasOwnWord<Api>)
        return find_object<T>(Api::front, handle, Api::word());
    else
        return find_object<T>(Api::front, handle);
}

/// Adds no references.
template <class Api, CoreObject T>
std::vector<Handle<Api, T>> to_handles(const std::vector<T *> &objects) {
    std::vector<Handle<Api, T>> handles;
    for (T *object : objects)
        handles.push_back(to_handle<Api>(*object));
    return handles;
}

template <CoreObject T>
std::vector<T *> pointers_to(const std::vector<Ref<T>> &objects) {
    std::vector<T *> pointers;
    for (const Ref<T> &object : objects)
        pointers.push_back(object.get());
    return pointers;
}

/// Answers a call that lists platforms or devices. Either `handles` or `count` may be null.
template <class Api, CoreObject T>
void list_handles(const std::vector<T *> &objects, pi_uint32 capacity, Handle<Api, T> *handles,
                  pi_uint32 *count) {
    if (handles && capacity == 0)
        fail(PI_ERROR_INVALID_VALUE, "capacity is 0, but there is a list to fill");
    if (!handles && !count)
        fail(PI_ERROR_INVALID_VALUE, "both the list and count are null");
    for (size_t i = 0; handles && i < std::min<size_t>(capacity, objects.size()); ++i)
        handles[i] = to_handle<Api>(*objects[i]);
    if (count)
        *count = static_cast<pi_uint32>(objects.size());
}

/// `name` is what the message calls the client's parameter.
[[noreturn]] void fail_bad_handle(const std::string &name, const void *handle, const Kind &kind,
                                  pi_result code);

} // namespace pinion::front
