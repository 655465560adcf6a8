// Memory objects: what buffers and images share, and buffers.
#pragma once

#include "core/memory/bindable.h"
#include "core/memory/mapping.h"

namespace pinion::core {

class Mem : public Bindable {
public:
    static constexpr Kind kind{"memory object", PI_ERROR_INVALID_MEM_OBJECT};

    bool is_image() const { return is_image_; }
    pi_mem_flags flags() const { return flags_; }
    size_t size() const { return size_; }
    /// The first byte as the device sees it. Null where the driver keeps addresses to itself.
    std::byte *address() const { return address_; }

    pi_native_handle native() override { return reinterpret_cast<pi_native_handle>(address_); }

    /// The buffer whose storage this object is a view of, or null.
    virtual Buffer *parent() const { return nullptr; }
    DestructorCallbacks &destructor_callbacks() { return destructor_callbacks_; }

    /// The client's memory under HOST_PTR_USE, for a front that reports it.
    void *client_memory = nullptr;

protected:
    Mem(Context &context, bool is_image, pi_mem_flags flags, size_t size, std::byte *address)
        : Bindable(kind, context), is_image_(is_image), flags_(flags), size_(size),
          address_(address) {}

private:
    void on_last_release() final;
    void destroy() noexcept final;

    DestructorCallbacks destructor_callbacks_;
    bool is_image_;
    pi_mem_flags flags_;
    size_t size_;
    std::byte *address_;
};

/// A backend's subclass owns the storage. A sub-buffer is a view that keeps its parent alive.
class Buffer : public Mem {
public:
    /// `host` is the address at which mappings of the buffer must appear, or null if any will do.
    Buffer(Context &context, pi_mem_flags flags, size_t size, std::byte *address, std::byte *host)
        : Mem(context, false, flags, size, address), host_(host) {}

    Buffer(Buffer &parent, pi_mem_flags flags, size_t origin, size_t size)
        : Mem(parent.context(), false, flags, size, advance(parent.address(), origin)),
          parent_(parent), origin_(origin), host_(advance(parent.host_, origin)) {}

    virtual Ref<Buffer> partition(pi_mem_flags flags, size_t origin, size_t size) {
        return make<Buffer>(*this, flags, origin, size);
    }

    Buffer *parent() const final { return parent_.get(); }
    bool is_sub_buffer() const { return static_cast<bool>(parent_); }
    /// The buffer that owns the storage, and where this one starts in it.
    Buffer &root() { return parent_ ? *parent_ : *this; }
    size_t origin() const { return origin_; }

    std::byte *host(size_t offset = 0) const { return advance(host_, offset); }
    /// One table serves a buffer and all its sub-buffers.
    Mappings &mappings() { return root().mappings_; }

private:
    static std::byte *advance(std::byte *pointer, size_t offset) {
        return pointer ? pointer + offset : nullptr;
    }

    Ref<Buffer> parent_;
    size_t origin_ = 0;
    std::byte *host_;
    Mappings mappings_;
};

/// The allocation behind a memory object. It is null if the object uses the client's own memory.
struct Storage {
    Ref<Allocation> allocation;
    bool frees_usm = false; // the allocation is USM that the client has handed over

    void free() const noexcept {
        if (frees_usm)
            allocation->context().allocations().remove(*allocation);
    }
};

/// A buffer in an Allocation, for backends whose memory can be reached by address.
class StoredBuffer : public Buffer {
public:
    StoredBuffer(Context &context, pi_mem_flags flags, size_t size, std::byte *address,
                 std::byte *host, Storage storage)
        : Buffer(context, flags, size, address, host), storage_(std::move(storage)) {}
    ~StoredBuffer() override { storage_.free(); }

private:
    Storage storage_;
};

} // namespace pinion::core
