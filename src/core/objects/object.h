// What every handle points at, and the pointer that keeps one alive.
#pragma once

#include "support/error.h"

#include <atomic>
#include <concepts>
#include <utility>

namespace pinion::core {

/// A sort of handle. Its address tags each object, and so differs from one plugin to the next.
struct Kind {
    const char *noun;
    pi_result invalid; // the answer to a bad handle of this sort
};

/// Two counts: holds keep an object alive, and client references are the holds that came through
/// PI. Keeping them apart lets a release too many be refused instead of freeing a parent in use.
class Object {
public:
    Object(const Object &) = delete;
    Object &operator=(const Object &) = delete;

    bool is(const Kind &kind) const { return kind_ == &kind; }

    void hold() noexcept { holds_.fetch_add(1, std::memory_order_relaxed); }
    /// For lists that do not own their members: false if the object is already being destroyed.
    bool try_hold() noexcept;
    void drop() noexcept {
        if (holds_.fetch_sub(1, std::memory_order_acq_rel) == 1)
            destroy();
    }
    bool has_one_holder() const noexcept { return holds_.load(std::memory_order_acquire) == 1; }

    void retain() noexcept;
    void release();
    pi_uint32 reference_count() const { return clients_.load(std::memory_order_relaxed); }

    /// The driver's object. With no driver beneath, an object is its own native handle.
    virtual pi_native_handle native() { return reinterpret_cast<pi_native_handle>(this); }

protected:
    /// Starts with the one hold that `make` hands out.
    explicit Object(const Kind &kind) : kind_(&kind) {}
    virtual ~Object() { kind_ = nullptr; }

    /// The last client reference is going; holds may remain.
    virtual void abandon() {}
    virtual void destroy() noexcept { delete this; }

private:
    const Kind *volatile kind_; // volatile, or the destructor's store would be optimised away
    std::atomic<pi_uint32> holds_ = 1;
    std::atomic<pi_uint32> clients_ = 0;
};

/// One hold on an object.
template <class T>
class Ref {
public:
    Ref() = default;
    Ref(T &object) : object_(&object) { object.hold(); }
    Ref(const Ref &other) : object_(other.object_) {
        if (object_)
            object_->hold();
    }
    Ref(Ref &&other) noexcept : object_(other.leak()) {}
    template <std::derived_from<T> Derived>
    Ref(Ref<Derived> other) noexcept : object_(other.leak()) {}
    Ref &operator=(Ref other) noexcept {
        std::swap(object_, other.object_);
        return *this;
    }
    ~Ref() {
        if (object_)
            object_->drop();
    }

    /// Takes over a hold that the caller has.
    static Ref adopt(T *object) noexcept {
        Ref ref;
        ref.object_ = object;
        return ref;
    }
    T *leak() noexcept { return std::exchange(object_, nullptr); }

    T *get() const { return object_; }
    T &operator*() const { return *object_; }
    T *operator->() const { return object_; }
    explicit operator bool() const { return object_ != nullptr; }

private:
    T *object_ = nullptr;
};

template <class T, class... Args>
Ref<T> make(Args &&...arguments) {
    return Ref<T>::adopt(new T(std::forward<Args>(arguments)...));
}

/// A class that PI has a handle type for.
template <class T>
concept Handled = std::derived_from<T, Object> && requires { typename T::Handle; };

template <Handled T>
typename T::Handle handle_of(T &object) {
    return reinterpret_cast<typename T::Handle>(static_cast<Object *>(&object));
}

/// Null for a handle that is null, of another sort or of another plugin.
template <Handled T>
T *object_of(typename T::Handle handle) {
    auto *object = reinterpret_cast<Object *>(handle);
    return object && object->is(T::kind) ? static_cast<T *>(object) : nullptr;
}

} // namespace pinion::core
