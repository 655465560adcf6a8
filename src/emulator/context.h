// The emulator's context, which makes its queues, memory and modules.
#pragma once

#include "core/objects/context.h"
#include "emulator/platform.h"

#include <set>

namespace pinion::emulator {

class Context final : public plugin::Context {
public:
    Context(Platform &platform, const plugin::Devices &devices)
        : plugin::Context(platform, devices) {}

    Ref<plugin::Queue> create_queue(plugin::Device &device, pi_queue_properties flags) override;
    Ref<plugin::Buffer> create_buffer(pi_mem_flags flags, size_t size, std::byte *host) override;
    Ref<plugin::Image> create_image(pi_mem_flags flags, const plugin::ImageLayout &layout,
                                    const plugin::HostPixels &host) override;
    Ref<plugin::Allocation> allocate(pi_usm_type type, plugin::Device *device, size_t size,
                                     size_t alignment) override;
    Ref<plugin::Reservation> reserve(size_t size, size_t alignment) override;
    Ref<plugin::PhysicalMemory> create_physical_memory(plugin::Device &device,
                                                       size_t size) override;
    std::unique_ptr<plugin::Module> load(plugin::Device &device, const plugin::Code &binary,
                                         std::string &log) override;

    // The native handle of a memory object is its address.
    Ref<plugin::Buffer> import_buffer(pi_native_handle native, bool owned) override;
    Ref<plugin::Image> import_image(pi_native_handle native, const plugin::ImageLayout &layout,
                                    bool owned) override;

    // Buffers are listed while they live, so that an address can be traced back to one.
    void list_buffer(plugin::Buffer &buffer);
    void unlist_buffer(plugin::Buffer &buffer) noexcept;

private:
    Ref<plugin::Buffer> buffer_at(std::byte *address);

    std::mutex buffers_mutex_;
    std::set<std::pair<std::byte *, plugin::Buffer *>> buffers_;
};

} // namespace pinion::emulator
