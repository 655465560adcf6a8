// USM allocations, and finding one from a pointer into it.
#pragma once

#include "core/objects/device.h"

#include <pinion/pi_ext.h>

#include <cstddef>
#include <map>
#include <shared_mutex>

namespace pinion::core {

class Context;

/// A block of USM. A backend's subclass owns the memory. It keeps its context alive.
class Allocation : public Object {
public:
    static constexpr Kind kind{"allocation", PI_ERROR_INVALID_VALUE};

    Context &context() const { return *context_; }
    pi_usm_type type() const { return type_; }
    Device *device() const { return device_; }
    std::byte *address() const { return address_; }
    size_t size() const { return size_; }
    bool contains(const void *pointer) const {
        return reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(address_) < size_;
    }
    /// How many bytes from `inside` onwards allow that access.
    virtual size_t size_from(const std::byte *inside, pinion_access /*access*/) const {
        return size_ - static_cast<size_t>(inside - address_);
    }

    pi_bitfield creation_flags = 0; // hints, which a front keeps only to report them

protected:
    Allocation(Context &context, pi_usm_type type, Device *device, void *address, size_t size);
    ~Allocation() override;

private:
    Ref<Context> context_;
    pi_usm_type type_;
    Device *device_;
    std::byte *address_;
    size_t size_;
};

/// The allocations of one context that the client has not freed.
class Allocations {
public:
    void add(const Ref<Allocation> &allocation);
    /// The caller must hold the allocation, so that it is not destroyed under the lock.
    void remove(const Allocation &allocation) noexcept;

    /// The allocation that contains the byte at `pointer`, or null.
    Ref<Allocation> find(const void *pointer) const;

private:
    mutable std::shared_mutex mutex_;
    std::map<uintptr_t, Ref<Allocation>> by_address_;
};

} // namespace pinion::core
