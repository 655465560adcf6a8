// Address ranges and physical memory, and the record of which is mapped where.
#pragma once

#include "core/objects/context.h"

#include <pinion/pi_ext.h>

namespace pinion::core {

/// A backend's subclass owns the memory.
class PhysicalMemory : public ContextObject {
public:
    static constexpr Kind kind{"physical memory", PI_ERROR_INVALID_MEM_OBJECT};

    Device &device() const { return device_; }
    size_t size() const { return size_; }

protected:
    PhysicalMemory(Context &context, Device &device, size_t size)
        : ContextObject(kind, context), device_(device), size_(size) {}

private:
    Device &device_;
    size_t size_;
};

/// A reserved range of addresses. A backend's subclass owns it, and gets one call for each mapping.
class Reservation : public Allocation {
public:
    void map(std::byte *at, PhysicalMemory &memory, pinion_access access);
    // For these two, the range must consist of whole mappings, with no gap between them.
    void set_access(std::byte *at, size_t size, pinion_access access);
    /// Each mapping stays in place until the commands enqueued so far are done.
    void unmap(std::byte *at, size_t size);
    void unmap_all();

    /// Counts the bytes of adjacent mappings that all allow that access.
    size_t size_from(const std::byte *inside, pinion_access access) const override;

protected:
    Reservation(Context &context, void *address, size_t size)
        : Allocation(context, PI_MEM_TYPE_DEVICE, context.devices().front(), address, size) {}

    /// The mapping starts with no access.
    virtual void attach(std::byte *at, PhysicalMemory &memory) = 0;
    virtual void grant(std::byte *at, PhysicalMemory &memory, pinion_access access) = 0;
    virtual void detach(std::byte *at, PhysicalMemory &memory) noexcept = 0;

private:
    class MappingOwner;
    struct Entry {
        Ref<PhysicalMemory> memory;
        pinion_access access;
        Ref<Object> owner; // null once it is unmapped, while queues may still hold it
    };
    using Entries = std::map<const std::byte *, Entry>;

    std::vector<Entries::iterator> whole_mappings(const std::byte *at, size_t size);

    mutable std::mutex mutex_;
    Entries entries_;
};

} // namespace pinion::core
