// Turns a plain C++ function into a slot of the table.
//
// The function takes the slot's parameters in order, and their types say what to check:
//
//     Queue &            a valid handle of that sort
//     Queue *            the same, or null
//     Devices            a count and that many handles
//     T &, NotNull<T *>  a pointer that is not null
//     Out<Queue>         a place for a new handle
//     Reply              the three arguments of a query
//     Ordering           the three arguments of a command
//
// It reports failure by throwing. Messages get the names of the call and its parameters from
// pi_functions.def.
#pragma once

#include "core/call.h"
#include "core/scheduling/queue.h"
#include "core/tracing.h"

#include <pinion/pi_ext.h>

#include <tuple>

namespace pinion::front {

using namespace core;

[[noreturn]] void fail_null(Name name);
[[noreturn]] void fail_bad_handle(const std::string &name, const void *handle, const Kind &kind,
                                  pi_result code);
/// Checks that a list is null exactly when its count is 0. `name` is the count's.
void check_list(Name name, pi_uint32 count, const void *list, pi_result code);

template <class Pointer>
struct NotNull {
    Pointer pointer;
    operator Pointer() const { return pointer; }
};

template <Handled T>
class Out {
public:
    explicit Out(typename T::Handle *handle) : handle_(handle) {}
    /// Gives the client a reference.
    void give(const Ref<T> &object) const {
        object->retain();
        *handle_ = handle_of<T>(*object);
    }

private:
    typename T::Handle *handle_;
};

template <Handled T>
T &checked(typename T::Handle handle, const char *name) {
    T *object = object_of<T>(handle);
    if (!object)
        fail_bad_handle(name, handle, T::kind, T::kind.invalid);
    return *object;
}

/// How `width` of the slot's arguments become one of type T.
template <class T>
struct Convert {
    static constexpr size_t width = 1;
    static T from(Name /*name*/, T value) { return value; }
};

template <class T>
struct Convert<NotNull<T *>> {
    static constexpr size_t width = 1;
    static NotNull<T *> from(Name name, T *pointer) {
        if (!pointer)
            fail_null(name);
        return {pointer};
    }
};

template <class T>
struct Convert<T &> {
    static constexpr size_t width = 1;
    static T &from(Name name, T *pointer) {
        return *Convert<NotNull<T *>>::from(name, pointer).pointer;
    }
};

template <Handled T>
struct Convert<T &> {
    static constexpr size_t width = 1;
    static T &from(Name name, typename T::Handle handle) {
        T *object = object_of<T>(handle);
        if (!object) [[unlikely]]
            fail_bad_handle(name.text(), handle, T::kind, T::kind.invalid);
        return *object;
    }
};

/// Buffers and images share a handle type.
template <class T>
    requires Handled<T> && std::derived_from<T, Mem> && (!std::same_as<T, Mem>)
struct Convert<T &> {
    static constexpr size_t width = 1;
    static T &from(Name name, pi_mem handle) {
        Mem &mem = Convert<Mem &>::from(name, handle);
        if (mem.is_image() != std::same_as<T, Image>)
            fail(PI_ERROR_INVALID_MEM_OBJECT, "{} is {}", name.text(),
                 mem.is_image() ? "an image, not a buffer" : "a buffer, not an image");
        return static_cast<T &>(mem);
    }
};

template <Handled T>
struct Convert<T *> {
    static constexpr size_t width = 1;
    static T *from(Name name, typename T::Handle handle) {
        return handle ? &Convert<T &>::from(name, handle) : nullptr;
    }
};

template <class T>
struct Convert<Out<T>> {
    static constexpr size_t width = 1;
    static Out<T> from(Name name, typename T::Handle *handle) {
        return Out<T>(&Convert<typename T::Handle &>::from(name, handle));
    }
};

template <Handled T>
struct Convert<std::vector<T *>> {
    static constexpr size_t width = 2;
    static std::vector<T *> from(Name name, pi_uint32 count, const typename T::Handle *handles) {
        check_list(name, count, handles, PI_ERROR_INVALID_VALUE);
        std::vector<T *> objects(count);
        for (size_t i = 0; i < count; ++i) {
            objects[i] = object_of<T>(handles[i]);
            if (!objects[i])
                fail_bad_handle(format("{}[{}]", name.next().text(), i), handles[i], T::kind,
                                T::kind.invalid);
        }
        return objects;
    }
};

template <>
struct Convert<Reply> {
    static constexpr size_t width = 3;
    static Reply from(Name /*name*/, size_t capacity, void *value, size_t *size) {
        return {capacity, value, size};
    }
};

template <>
struct Convert<Ordering> {
    static constexpr size_t width = 3;
    static Ordering from(Name name, pi_uint32 count, const pi_event *waits, pi_event *event) {
        if (count != 0 || waits)
            check_wait_list(name, count, waits);
        return {{waits, count}, event};
    }
    static void check_wait_list(Name name, pi_uint32 count, const pi_event *waits);
};

template <class... Args>
[[gnu::cold, gnu::noinline]] pi_result traced(const Call &call, pi_result (*run)(Args...),
                                              Args... arguments) {
    const std::array<tracing::Word, sizeof...(Args)> words{tracing::Word(arguments)...};
    const tracing::CallRecord record(call, words);
    return record.end(run(arguments...));
}

template <const Call &call, auto function>
struct Entry;

template <const Call &call, class... Parameters, void (*function)(Parameters...)>
struct Entry<call, function> {
    template <class... Args>
    static pi_result enter(Args... arguments) {
        static_assert((Convert<Parameters>::width + ... + 0) == sizeof...(Args));
        return tracing::is_on() ? traced(call, run<Args...>, arguments...) : run(arguments...);
    }

private:
    template <class... Args>
    static pi_result run(Args... arguments) {
        return guarded(call.name, [&] {
            invoke(std::tuple(arguments...), std::index_sequence_for<Parameters...>());
        });
    }
    template <class Tuple, size_t... indices>
    static void invoke([[maybe_unused]] const Tuple &arguments,
                       std::index_sequence<indices...> /*all*/) {
        // Braces, so that the first bad argument is the one reported.
        std::apply(function,
                   std::tuple<Parameters...>{convert<Parameters, first_of(indices)>(
                       arguments, std::make_index_sequence<Convert<Parameters>::width>())...});
    }

    template <class T, size_t first, class Tuple, size_t... offsets>
    static T convert(const Tuple &arguments, std::index_sequence<offsets...> /*all*/) {
        return Convert<T>::from(Name{call, first}, std::get<first + offsets>(arguments)...);
    }

    static constexpr size_t first_of(size_t parameter) {
        constexpr size_t widths[] = {Convert<Parameters>::width..., 0};
        size_t first = 0;
        for (size_t i = 0; i < parameter; ++i)
            first += widths[i];
        return first;
    }
};

/// Both tables under one name.
struct Table : pi_function_table, pinion_extension_table {};

#define PINION_BIND_AS(name, ...) table.name = Entry<calls::name, __VA_ARGS__>::enter
#define PINION_BIND(name) PINION_BIND_AS(name, name)

// Calls that are the same for every sort of handle.
template <class T>
void retain(T &object) {
    object.retain();
}
template <class T>
void release(T &object) {
    object.release();
}
template <class T>
void get_native(T &object, pi_native_handle &native) {
    native = object.native();
}

/// Refuses the native handle 0, which no driver gives out.
pi_native_handle require_native(pi_native_handle native);

// Each file of this folder fills its own slots.
void bind_buffers(Table &table);
void bind_builds(Table &table);
void bind_contexts(Table &table);
void bind_devices(Table &table);
void bind_events(Table &table);
void bind_images(Table &table);
void bind_kernels(Table &table);
void bind_programs(Table &table);
void bind_queues(Table &table);
void bind_usm(Table &table);
void bind_virtual_memory(Table &table);

} // namespace pinion::front
