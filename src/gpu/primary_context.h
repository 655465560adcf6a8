// A device's primary context, which the CUDA and HIP runtimes and their libraries share with us.
#pragma once

#include "gpu/vendor.h"

#include <utility>

namespace pinion::gpu {

class PrimaryContext {
public:
    explicit PrimaryContext(int ordinal)
        : ordinal_(ordinal), handle_(driver.retain_primary_context.get<Handle>(ordinal)),
          selection_(vendor::selection_of(handle_, ordinal)) {}
    PrimaryContext(const PrimaryContext &) = delete;
    ~PrimaryContext() { driver.release_primary_context.raw(ordinal_); }

    int ordinal() const { return ordinal_; }
    Handle handle() const { return handle_; }
    Selection selection() const { return selection_; }

private:
    int ordinal_;
    Handle handle_;
    Selection selection_;
};

/// Directs the thread's calls at a context for a scope, and then puts back the caller's choice.
class ScopedContext {
public:
    explicit ScopedContext(Selection wanted) : previous_(vendor::selected()), wanted_(wanted) {
        if (wanted != previous_)
            vendor::select(wanted);
    }
    explicit ScopedContext(const PrimaryContext &context) : ScopedContext(context.selection()) {}
    ScopedContext(const ScopedContext &) = delete;
    ~ScopedContext() {
        if (wanted_ != previous_)
            quietly([&] { vendor::select(previous_); });
    }

private:
    Selection previous_;
    Selection wanted_;
};

/// Owns a driver's object, and destroys it with its context current. The context must outlive it.
class Owned {
public:
    Owned() = default;
    Owned(const PrimaryContext &context, Handle handle, const Destroy &destroy)
        : context_(&context), handle_(handle), destroy_(&destroy) {}
    /// A client's object, which stays the client's unless it is `owned`.
    static Owned import(const PrimaryContext &context, pi_native_handle native,
                        const Destroy &destroy, bool owned) {
        Owned object(context, reinterpret_cast<Handle>(native), destroy);
        object.destroy_ = owned ? &destroy : nullptr;
        return object;
    }
    Owned(Owned &&other) noexcept
        : context_(other.context_), handle_(other.handle_),
          destroy_(std::exchange(other.destroy_, nullptr)) {}
    /// Destroying fails after a fault, or while the driver shuts down. The object then goes with
    /// its context.
    ~Owned() {
        if (destroy_)
            quietly([&] {
                const ScopedContext scope(*context_);
                (*destroy_)(handle_);
            });
    }

    const PrimaryContext &context() const { return *context_; }
    Handle get() const { return handle_; }
    pi_native_handle native() const { return reinterpret_cast<pi_native_handle>(handle_); }
    /// Leaves the object to the client after all, when an import fails.
    void disown() { destroy_ = nullptr; }

private:
    const PrimaryContext *context_ = nullptr;
    Handle handle_ = nullptr;
    const Destroy *destroy_ = nullptr;
};

/// These two need `context` to be current.
inline Owned create_event(const PrimaryContext &context, unsigned flags) {
    return {context, driver.create_event.get<Handle>(flags), driver.destroy_event};
}

/// The stream does not wait for the default stream. Drivers clamp the priority to their range.
inline Owned create_stream(const PrimaryContext &context, int priority = 0) {
    return {context, driver.create_stream.get<Handle>(stream_non_blocking, priority),
            driver.destroy_stream};
}

} // namespace pinion::gpu
