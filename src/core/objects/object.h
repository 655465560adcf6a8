// The base of everything that a client can have a handle to, and the pointer that keeps one alive.
#pragma once

#include "support/error.h"

#include <array>
#include <atomic>
#include <concepts>
#include <utility>

namespace pinion::core {

/// A type of object, such as a queue. Its address is the tag of those objects, and so differs from
/// one plugin to the next.
struct Kind {
    const char *noun;
    pi_result invalid; // the error for a bad handle of this type
};

/// The APIs through which a client can reach an object.
enum class Front : uint8_t { pi, cl };

/// One word for each front. A front's handle to an object is the address of its word, so no handle
/// is wrapped or looked up. Each word starts as the address of the object's Kind. A front whose
/// clients read the word, as OpenCL's loader reads a dispatch table there, puts its own value in.
struct HandleWords {
    using Word = std::atomic<const void *>;

    std::array<Word, 2> words;
};

/// An object has two counts. *Holds* keep it alive. *Client references* are those holds that came
/// through a front, by a call that creates or retains. Counting them apart lets a release too many
/// be refused, where it would otherwise free an object that others still use.
class Object : private HandleWords {
public:
    Object(const Object &) = delete;
    Object &operator=(const Object &) = delete;

    bool is(const Kind &kind) const { return kind_ == &kind; }

    void *handle(Front front) { return &word(front); }
    Word &word(Front front) { return words[static_cast<size_t>(front)]; }
    /// The inverses of `handle`. They only compute an address, and prove nothing about it.
    static uintptr_t id_behind(Front front, const void *handle) {
        return reinterpret_cast<uintptr_t>(handle) - static_cast<size_t>(front) * sizeof(Word);
    }
    static Object *behind(Front front, const void *handle) {
        return static_cast<Object *>(reinterpret_cast<HandleWords *>(id_behind(front, handle)));
    }
    /// The `id` of the object at that address, which may have been destroyed.
    static uintptr_t id_at(const Object *address) {
        return reinterpret_cast<uintptr_t>(static_cast<const HandleWords *>(address));
    }

    void hold() noexcept { holds_.fetch_add(1, std::memory_order_relaxed); }
    /// For lists that do not own their members: false if the object is already being destroyed.
    bool try_hold() noexcept;
    void drop() noexcept {
        if (holds_.fetch_sub(1, std::memory_order_acq_rel) == 1)
            destroy();
    }
    bool has_one_holder() const noexcept { return holds_.load(std::memory_order_acquire) == 1; }

    /// Adds a client reference.
    void retain() noexcept;
    /// Removes one. Throws the kind's error if the client has none.
    void release();
    pi_uint32 reference_count() const { return clients_.load(std::memory_order_relaxed); }

    /// The address by which logs and traces name the object. It is that of the first word.
    const void *id() const { return words.data(); }
    /// The driver's object. With no driver beneath, it is `id`.
    virtual pi_native_handle native() { return reinterpret_cast<pi_native_handle>(id()); }

protected:
    /// Starts with the one hold that `make` hands out.
    explicit Object(const Kind &kind) : HandleWords{{&kind, &kind}}, kind_(&kind) {}
    /// Clears the words, so that a stale handle is refused until its memory is reused.
    virtual ~Object() {
        for (Word &each : words)
            each.store(nullptr, std::memory_order_relaxed);
    }

    /// Called when the last client reference goes. Other holds may remain.
    virtual void on_last_release() {}
    virtual void destroy() noexcept { delete this; }

private:
    const Kind *kind_;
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

/// Returns the T behind a front's handle, whose word must be `expected`. Returns null for a handle
/// that is null, of another type or of another plugin, having read no more of it than the word.
template <class T>
T *find_object(Front front, const void *handle, const void *expected = &T::kind) {
    if (!handle ||
        static_cast<const HandleWords::Word *>(handle)->load(std::memory_order_relaxed) != expected)
        return nullptr;
    Object *object = Object::behind(front, handle);
    return expected == &T::kind || object->is(T::kind) ? static_cast<T *>(object) : nullptr;
}

} // namespace pinion::core
