// Turns a plain C++ function into a C entry point of any front. handles.h describes `Api`.
//
// The function takes the C parameters in order, and their types say what to check:
//
//     Queue &            a valid handle of that type
//     Queue *            the same, or null
//     Devices            a count and that many handles
//     T &, NotNull<T *>  a pointer that is not null
//     Out<Api, Queue>    a place for a new handle
//     Reply              the three arguments that end a query
//     Ordering<Api>      the three arguments that end an enqueue call
//
// It reports failure by throwing. If it returns nothing, the entry point returns the error code. If
// it returns a Ref or a pointer, the entry point has OpenCL's form: it returns a new handle or that
// pointer, or null on failure, and may take one more parameter, `errcode_ret`, for the code.
#pragma once

#include "core/call.h"
#include "core/scheduling/queue.h"
#include "core/tracing.h"
#include "front/handles.h"

#include <tuple>

namespace pinion::front {

[[noreturn]] void fail_null(Name name);
/// Checks that a list is null exactly when its count is 0. `name` is the count's.
void check_list(Name name, pi_uint32 count, const void *list, pi_result code);

template <class Pointer>
struct NotNull {
    Pointer pointer;
    operator Pointer() const { return pointer; }
};

template <class Api, CoreObject T>
class Out {
public:
    explicit Out(Handle<Api, T> *place) : place_(place) {}
    /// Gives the client a reference.
    void give(const Ref<T> &object) const { *place_ = hand_out<Api>(*object); }

private:
    Handle<Api, T> *place_;
};

/// The events that a command waits for, and the place for its own event, which may be null.
template <class Api>
struct Ordering {
    WaitList waits;
    Handle<Api, Event> *event = nullptr;

    EnqueueOptions options(bool blocking = false) const {
        return {waits, event != nullptr, blocking};
    }
    /// Takes what the queue returned for those options.
    void give(const Ref<Event> &made) const {
        if (event)
            *event = hand_out<Api>(*made);
    }
    void enqueue(Queue &queue, pi_command_type type, Operation &&operation,
                 bool blocking = false) const {
        give(queue.enqueue(type, std::move(operation), options(blocking)));
    }
};

/// How `width` of the C arguments are checked and become one of type T.
template <class Api, class T>
struct Convert {
    static constexpr size_t width = 1;
    static T from(Name /*name*/, T value) { return value; }
};

template <class Api, class T>
struct Convert<Api, NotNull<T *>> {
    static constexpr size_t width = 1;
    static NotNull<T *> from(Name name, T *pointer) {
        if (!pointer)
            fail_null(name);
        return {pointer};
    }
};

template <class Api, class T>
struct Convert<Api, T &> {
    static constexpr size_t width = 1;
    static T &from(Name name, T *pointer) {
        return *Convert<Api, NotNull<T *>>::from(name, pointer).pointer;
    }
};

template <class Api, CoreObject T>
struct Convert<Api, T &> {
    static constexpr size_t width = 1;
    static T &from(Name name, Handle<Api, T> handle) {
        T *object = from_handle<Api, T>(handle);
        if (!object) [[unlikely]]
            fail_bad_handle(name.text(), handle, T::kind, T::kind.invalid);
        return *object;
    }
};

/// Buffers and images share a handle type.
template <class Api, class T>
    requires CoreObject<T> && std::derived_from<T, Mem> && (!std::same_as<T, Mem>)
struct Convert<Api, T &> {
    static constexpr size_t width = 1;
    static T &from(Name name, Handle<Api, Mem> handle) {
        Mem &mem = Convert<Api, Mem &>::from(name, handle);
        if (mem.is_image() != std::same_as<T, Image>)
            fail(PI_ERROR_INVALID_MEM_OBJECT, "{} is {}", name.text(),
                 mem.is_image() ? "an image, not a buffer" : "a buffer, not an image");
        return static_cast<T &>(mem);
    }
};

template <class Api, CoreObject T>
struct Convert<Api, T *> {
    static constexpr size_t width = 1;
    static T *from(Name name, Handle<Api, T> handle) {
        return handle ? &Convert<Api, T &>::from(name, handle) : nullptr;
    }
};

template <class Api, class T>
struct Convert<Api, Out<Api, T>> {
    static constexpr size_t width = 1;
    static Out<Api, T> from(Name name, Handle<Api, T> *place) {
        return Out<Api, T>(&Convert<Api, Handle<Api, T> &>::from(name, place));
    }
};

template <class Api, CoreObject T>
struct Convert<Api, std::vector<T *>> {
    static constexpr size_t width = 2;
    static std::vector<T *> from(Name name, pi_uint32 count, const Handle<Api, T> *handles) {
        check_list(name, count, handles, PI_ERROR_INVALID_VALUE);
        std::vector<T *> objects(count);
        for (size_t i = 0; i < count; ++i) {
            objects[i] = from_handle<Api, T>(handles[i]);
            if (!objects[i])
                fail_bad_handle(format("{}[{}]", name.next().text(), i), handles[i], T::kind,
                                T::kind.invalid);
        }
        return objects;
    }
};

template <class Api>
struct Convert<Api, Reply> {
    static constexpr size_t width = 3;
    static Reply from(Name /*name*/, size_t capacity, void *value, size_t *size) {
        return {capacity, value, size};
    }
};

template <class Api>
struct Convert<Api, Ordering<Api>> {
    using EventHandle = Handle<Api, Event>;

    static constexpr size_t width = 3;
    static Ordering<Api> from(Name name, pi_uint32 count, const EventHandle *waits,
                              EventHandle *event) {
        if (count != 0 || waits)
            check_wait_list(name, count, waits);
        return {WaitList(Api::front, waits, count), event};
    }

    [[gnu::noinline]] static void check_wait_list(Name name, pi_uint32 count,
                                                  const EventHandle *waits) {
        check_list(name, count, waits, PI_ERROR_INVALID_EVENT_WAIT_LIST);
        for (size_t i = 0; i < count; ++i)
            if (!from_handle<Api, Event>(waits[i]))
                fail_bad_handle(format("{}[{}]", name.next().text(), i), waits[i], Event::kind,
                                PI_ERROR_INVALID_EVENT_WAIT_LIST);
    }
};

/// How the result of a function in the `errcode_ret` form reaches the client.
template <class Api, class T>
struct Returned {
    using Type = T;
    static Type from(T pointer) { return pointer; }
};

template <class Api, class T>
struct Returned<Api, Ref<T>> {
    using Type = Handle<Api, T>;
    static Type from(const Ref<T> &object) { return hand_out<Api>(*object); }
};

/// Out of line, so that an untraced call pays for one branch and nothing else.
template <class Run, class... Args>
[[gnu::cold, gnu::noinline]] auto run_traced(const Call &call, Run run, Args... arguments) {
    const std::array<tracing::Argument, sizeof...(Args)> untyped{tracing::Argument(arguments)...};
    const tracing::CallRecord record(call, untyped);
    const auto result = run(arguments...);
    record.end(result);
    return result;
}

/// The front's code for the outcome of a call with these arguments.
template <class Api, class... Args>
typename Api::Result conclude(pi_result code, [[maybe_unused]] Args... arguments) {
    if constexpr (requires { Api::report(arguments...); })
        if (code != PI_SUCCESS) [[unlikely]]
            Api::report(arguments...);
    return Api::result_of(code);
}

/// Converts the C arguments of `call`, and calls `function` with them.
template <class Api, const Call &call, auto function, class... Parameters>
class Invoker {
public:
    static constexpr size_t width = (Convert<Api, Parameters>::width + ... + 0);

    template <class... Args>
    static auto invoke(Args... arguments) {
        return apply(std::tuple(arguments...), std::index_sequence_for<Parameters...>());
    }

private:
    template <class Tuple, size_t... indices>
    static auto apply([[maybe_unused]] const Tuple &arguments,
                      std::index_sequence<indices...> /*all*/) {
        // Braces evaluate from left to right, so the first bad argument is the one reported.
        return std::apply(
            function,
            std::tuple<Parameters...>{convert<Parameters, first_of(indices)>(
                arguments, std::make_index_sequence<Convert<Api, Parameters>::width>())...});
    }

    template <class T, size_t first, class Tuple, size_t... offsets>
    static T convert(const Tuple &arguments, std::index_sequence<offsets...> /*all*/) {
        return Convert<Api, T>::from(Name{call, first}, std::get<first + offsets>(arguments)...);
    }

    static constexpr size_t first_of(size_t parameter) {
        constexpr size_t widths[] = {Convert<Api, Parameters>::width..., 0};
        size_t first = 0;
        for (size_t i = 0; i < parameter; ++i)
            first += widths[i];
        return first;
    }
};

/// Assign `enter` to a function pointer, whose type then supplies the C parameters.
template <class Api, const Call &call, auto function, class Signature = decltype(function)>
class Entry;

template <class Api, const Call &call, auto function, class... Parameters>
class Entry<Api, call, function, void (*)(Parameters...)> {
    using Body = Invoker<Api, call, function, Parameters...>;

public:
    template <class... Args>
    static typename Api::Result enter(Args... arguments) {
        static_assert(sizeof...(Args) == Body::width);
        return tracing::is_on() ? run_traced(call, run<Args...>, arguments...) : run(arguments...);
    }

private:
    // With one copy of this, the compiler can merge the conversions and the function into it.
    template <class... Args>
    [[gnu::noinline]] static typename Api::Result run(Args... arguments) {
        return conclude<Api>(guarded(call.name, [&] { Body::invoke(arguments...); }), arguments...);
    }
};

template <class Api, const Call &call, auto function, class Made, class... Parameters>
class Entry<Api, call, function, Made (*)(Parameters...)> {
    using Body = Invoker<Api, call, function, Parameters...>;
    using Result = Returned<Api, Made>;

public:
    template <class... Args>
    static typename Result::Type enter(Args... arguments) {
        static_assert(sizeof...(Args) - Body::width <= 1);
        typename Result::Type made = nullptr;
        const auto run = [&](Args... each) {
            return conclude<Api>(
                guarded(call.name, [&] { made = Result::from(Body::invoke(each...)); }), each...);
        };
        const auto code =
            tracing::is_on() ? run_traced(call, run, arguments...) : run(arguments...);
        if constexpr (sizeof...(Args) > Body::width)
            if (typename Api::Result *errcode_ret = std::get<Body::width>(std::tuple(arguments...)))
                *errcode_ret = code;
        return made;
    }
};

/// The client's side of a read or a write. Its constness decides which access place_at checks.
template <bool is_written>
using HostPointer = std::conditional_t<is_written, void *, const void *>;

/// Refuses user data that no callback would get.
template <class Callback>
void check_user_data(Callback notify, const void *user_data) {
    if (user_data && !notify)
        fail(PI_ERROR_INVALID_VALUE, "there is user_data, but notify is null");
}

template <class Callback>
void require_callback(Callback notify) {
    if (!notify)
        fail(PI_ERROR_INVALID_VALUE, "notify is null");
}

// Calls that are the same for every type of handle.
template <class T>
void retain(T &object) {
    object.retain();
}
template <class T>
void release(T &object) {
    object.release();
}

} // namespace pinion::front
