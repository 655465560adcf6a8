// Looking a driver's functions up by name, with their types checked against the vendor's header.
#pragma once

#include "formats/shared_library.h"
#include "gpu/shared_api.h"

#include <type_traits>

namespace pinion::gpu {

/// A code for how one argument is passed: its size and, if it points at a number or a handle, the
/// size of that.
template <class T>
constexpr size_t abi_of() {
    static_assert(std::is_integral_v<T> || std::is_enum_v<T> || std::is_pointer_v<T>);
    if constexpr (std::is_pointer_v<T> && std::is_scalar_v<std::remove_pointer_t<T>>)
        return 100 * sizeof(std::remove_pointer_t<T>) + sizeof(T);
    return sizeof(T);
}

template <class Status, class... Ours, class TheirStatus, class... Theirs>
constexpr bool has_same_abi(Status (*)(Ours...), TheirStatus (*)(Theirs...)) {
    return sizeof(Status) == sizeof(TheirStatus) && ((abi_of<Ours>() == abi_of<Theirs>()) && ...);
}

class Binder {
public:
    /// The library is never unloaded: a driver has threads and exit handlers of its own.
    explicit Binder(SharedLibrary library) : library_(std::move(library)) { library_.pin(); }

    /// `Declared` is the type of a pointer to the function, as the header has it.
    template <class Declared, class Signature>
    void optional(Call<Signature> &call, const char *name) const {
        static_assert(has_same_abi(static_cast<Signature *>(nullptr), Declared{}));
        call = {library_.find<Signature>(name), name};
    }

    template <class Declared, class Signature>
    void required(Call<Signature> &call, const char *name) const {
        optional<Declared>(call, name);
        if (!call)
            fail(PI_ERROR_DEVICE_NOT_FOUND, "{} lacks {}; the driver is too old", library_.path(),
                 name);
    }

private:
    SharedLibrary library_;
};

// These need a Binder called `binder`. The name is looked up as it is spelled.
#define PINION_REQUIRED(call, function) binder.required<decltype(&function)>(call, #function)
#define PINION_OPTIONAL(call, function) binder.optional<decltype(&function)>(call, #function)

/// Whether each of our values equals the vendor's that follows it.
template <class... Rest>
constexpr bool agree(auto ours, auto theirs, Rest... rest) {
    if constexpr (sizeof...(rest) != 0)
        return agree(ours, theirs) && agree(rest...);
    return static_cast<int64_t>(ours) == static_cast<int64_t>(theirs);
}

} // namespace pinion::gpu
