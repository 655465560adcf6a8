// The emulator's context, which makes its queues, memory and modules.
#pragma once

#include "core/objects/context.h"
#include "emulator/checks/tracked_memory.h"
#include "emulator/platform.h"

#include <set>

namespace pinion::emulator {

class Context final : public core::Context {
public:
    Context(Platform &platform, const core::Devices &devices) : core::Context(platform, devices) {}

    Ref<core::Queue> create_queue(core::Device &device, pi_queue_properties flags) override;
    Ref<core::Graph> create_graph(core::Device &device, bool is_in_order) override;
    Ref<core::Buffer> create_buffer(pi_mem_flags flags, size_t size, std::byte *host) override;
    Ref<core::Image> create_image(pi_mem_flags flags, const core::ImageLayout &layout,
                                  const core::HostPixels &host) override;
    Ref<core::Allocation> allocate(pi_usm_type type, core::Device *device, size_t size,
                                   size_t alignment) override;
    Ref<core::Reservation> reserve(size_t size, size_t alignment) override;
    Ref<core::PhysicalMemory> create_physical_memory(core::Device &device, size_t size) override;
    std::unique_ptr<core::Module> load(core::Device &device, const core::Code &binary,
                                       std::string &log) override;

    // The native handle of a memory object is its address.
    Ref<core::Buffer> import_buffer(pi_native_handle native, bool owned) override;
    Ref<core::Image> import_image(pi_native_handle native, const core::ImageLayout &layout,
                                  bool owned) override;

    /// It is empty unless the context has checks.
    TrackedMemory &memory() { return memory_; }
    /// Call it as an operation starts.
    void note(const core::Operation &operation) const {
        if (checks().has(Checks::uninitialized)) [[unlikely]]
            memory_.note(operation);
    }

    // Buffers are listed while they live, so that an address can be traced back to one.
    void list_buffer(core::Buffer &buffer);
    void unlist_buffer(core::Buffer &buffer) noexcept;

private:
    Ref<core::Buffer> buffer_at(std::byte *address);

    TrackedMemory memory_;
    std::mutex buffers_mutex_;
    std::set<std::pair<std::byte *, core::Buffer *>> buffers_;
};

} // namespace pinion::emulator
