#include "emulator/context.h"

#include "emulator/block.h"
#include "emulator/graph.h"
#include "emulator/module.h"
#include "emulator/queue.h"
#include "emulator/transfer.h"

namespace pinion::emulator {
namespace {

// Host memory. It counts against a device's memory limit, unless `charged_device` is null.
class Allocation final : public core::Allocation {
public:
    Allocation(Context &context, pi_usm_type type, core::Device *device, Block block, size_t size,
               Device *charged_device)
        : core::Allocation(context, type, device, block.get(), size), block_(std::move(block)),
          charged_device_(charged_device) {
        if (charged_device)
            charged_device->charge(size);
    }
    ~Allocation() override {
        if (charged_device_)
            charged_device_->refund(size());
        if (context().checks())
            static_cast<Context &>(context()).memory().quarantine(std::move(block_));
    }

private:
    Block block_;
    Device *charged_device_;
};

using core::Storage;

class Buffer final : public core::StoredBuffer {
public:
    Buffer(Context &context, pi_mem_flags flags, size_t size, std::byte *address, Storage storage)
        : StoredBuffer(context, flags, size, address, address, std::move(storage)) {
        context.list_buffer(*this);
    }
    ~Buffer() override { static_cast<Context &>(context()).unlist_buffer(*this); }

    // Whoever has the address may write there unseen.
    pi_native_handle native() override {
        static_cast<Context &>(context()).memory().define(address(), size());
        return StoredBuffer::native();
    }
};

class Image final : public core::Image {
public:
    Image(Context &context, pi_mem_flags flags, const core::ImageLayout &layout,
          const core::HostPixels &at, Storage storage)
        : core::Image(context, flags, layout, at.pixels, at.row_pitch, at.slice_pitch, at),
          storage_(std::move(storage)) {}
    ~Image() override { storage_.free(); }

private:
    Storage storage_;
};

// Pinned memory is the host's, so only the rest counts against the device.
Storage storage_for(Context &context, pi_mem_flags flags, size_t size) {
    const bool pinned = flags & PI_MEM_FLAGS_HOST_PTR_ALLOC;
    return {context.allocate(pinned ? PI_MEM_TYPE_HOST : PI_MEM_TYPE_DEVICE, nullptr, size, 0)};
}

} // namespace

Ref<core::Queue> Context::create_queue(core::Device &device, pi_queue_properties flags) {
    return core::make<Queue>(*this, device, flags, static_cast<Platform &>(platform()).pool());
}

Ref<core::Graph> Context::create_graph(core::Device &device, bool is_in_order) {
    return make_graph(*this, device, is_in_order,
                      static_cast<Platform &>(platform()).pool().slot_count());
}

Ref<core::Allocation> Context::allocate(pi_usm_type type, core::Device *device, size_t size,
                                        size_t alignment) {
    core::Device *charged_device = type == PI_MEM_TYPE_HOST ? nullptr
                                   : device                 ? device
                                                            : devices().front();
    const Ref<core::Allocation> allocation =
        core::make<Allocation>(*this, type, device, allocate_block(size, alignment), size,
                               static_cast<Device *>(charged_device));
    // The host writes to any other type of memory with no command.
    if (checks())
        memory_.add(allocation->address(), size,
                    checks().has(Checks::uninitialized) && type == PI_MEM_TYPE_DEVICE);
    return allocation;
}

Ref<core::Buffer> Context::create_buffer(pi_mem_flags flags, size_t size, std::byte *host) {
    if (flags & PI_MEM_FLAGS_HOST_PTR_USE)
        return core::make<Buffer>(*this, flags, size, host, Storage{});
    const Storage storage = storage_for(*this, flags, size);
    if (host) {
        std::memcpy(storage.allocation->address(), host, size);
        memory_.define(storage.allocation->address(), size);
    }
    return core::make<Buffer>(*this, flags, size, storage.allocation->address(), storage);
}

Ref<core::Image> Context::create_image(pi_mem_flags flags, const core::ImageLayout &layout,
                                       const core::HostPixels &host) {
    if (flags & PI_MEM_FLAGS_HOST_PTR_USE)
        return core::make<Image>(*this, flags, layout, host, Storage{});
    const Storage storage = storage_for(*this, flags, layout.size());
    const core::HostPixels packed = layout.packed_at(storage.allocation->address());
    memory_.define(packed.pixels, layout.size()); // the pixels of an image are not followed
    if (host.pixels)
        transfer_now(
            core::Copy{core::place_of(host), core::place_of(packed), layout.extent_in_bytes()});
    return core::make<Image>(*this, flags, layout, packed, storage);
}

Ref<core::Buffer> Context::import_buffer(pi_native_handle native, bool owned) {
    auto *address = reinterpret_cast<std::byte *>(native);
    if (const Ref<core::Allocation> usm = allocations().find(address))
        return core::make<Buffer>(*this, PI_MEM_FLAGS_ACCESS_RW,
                                  usm->size_from(address, PINION_ACCESS_READ_WRITE), address,
                                  Storage{usm, owned});
    const Ref<core::Buffer> buffer = buffer_at(address);
    const size_t origin = buffer ? static_cast<size_t>(address - buffer->address()) : 0;
    if (!buffer || origin >= buffer->size())
        fail(PI_ERROR_INVALID_MEM_OBJECT,
             "{:#x} is in no buffer or USM of this context, so its size is unknown", native);
    return origin == 0 ? buffer
                       : buffer->partition(buffer->flags(), origin, buffer->size() - origin);
}

Ref<core::Image> Context::import_image(pi_native_handle native, const core::ImageLayout &layout,
                                       bool owned) {
    auto *address = reinterpret_cast<std::byte *>(native);
    const Ref<core::Allocation> usm = allocations().find(address);
    if (owned && !usm)
        fail(PI_ERROR_INVALID_VALUE, "{:#x} is not USM of this context, so it cannot be freed",
             native);
    if (usm && usm->size_from(address, PINION_ACCESS_READ_WRITE) < layout.size())
        fail(PI_ERROR_INVALID_IMAGE_SIZE, "the image takes {} bytes, but the allocation has {}",
             layout.size(), usm->size_from(address, PINION_ACCESS_READ_WRITE));
    return core::make<Image>(*this, PI_MEM_FLAGS_ACCESS_RW, layout, layout.packed_at(address),
                             Storage{usm, owned});
}

void Context::list_buffer(core::Buffer &buffer) {
    const std::lock_guard lock(buffers_mutex_);
    buffers_.emplace(buffer.address(), &buffer);
}

void Context::unlist_buffer(core::Buffer &buffer) noexcept {
    const std::lock_guard lock(buffers_mutex_);
    buffers_.erase({buffer.address(), &buffer});
}

// The buffer that starts at `address`, or nearest below it.
Ref<core::Buffer> Context::buffer_at(std::byte *address) {
    const std::lock_guard lock(buffers_mutex_);
    const auto after = buffers_.lower_bound({address + 1, nullptr});
    if (after == buffers_.begin() || !std::prev(after)->second->try_hold())
        return {};
    return Ref<core::Buffer>::adopt(std::prev(after)->second);
}

std::unique_ptr<core::Module> Context::load(core::Device & /*device*/, const core::Code &binary,
                                            std::string &log) {
    auto module = std::make_unique<Module>(binary.bytes);
    if (const Checks missing{checks().bits & ~module->checks().bits})
        log += format("warning: the binary was compiled without checks ({}), so it will not be "
                      "checked\n",
                      missing.text());
    return module;
}

} // namespace pinion::emulator
