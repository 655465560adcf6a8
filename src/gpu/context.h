// A context: the primary contexts of one or several devices.
#pragma once

#include "core/objects/context.h"
#include "gpu/device.h"

namespace pinion::gpu {

using core::Ref;

class Context final : public core::Context {
public:
    Context(core::Platform &platform, const core::Devices &devices);

    /// A null `device` means the context's first.
    ActiveDevice &active(const core::Device *device = nullptr) const;

    Ref<core::Queue> create_queue(core::Device &device, pi_queue_properties flags) override;
    Ref<core::Graph> create_graph(core::Device &device, bool is_in_order) override;
    Ref<core::Buffer> create_buffer(pi_mem_flags flags, size_t size, std::byte *host) override;
    Ref<core::Image> create_image(pi_mem_flags flags, const core::ImageLayout &layout,
                                  const core::HostPixels &host) override;
    Ref<core::Image> create_image_over(core::Buffer &buffer, pi_mem_flags flags,
                                       const core::ImageLayout &layout) override;
    Ref<core::Allocation> allocate(pi_usm_type type, core::Device *device, size_t size,
                                   size_t alignment) override;
    Ref<core::Allocation> allocate_svm(size_t size, size_t alignment) override;
    Ref<core::Reservation> reserve(size_t size, size_t alignment) override;
    Ref<core::PhysicalMemory> create_physical_memory(core::Device &device, size_t size) override;
    std::unique_ptr<core::Module> load(core::Device &device, const core::Code &binary,
                                       std::string &log) override;

    Ref<core::Queue> import_queue(pi_native_handle native, core::Device *device,
                                  pi_queue_properties flags, bool owned) override;
    Ref<core::Buffer> import_buffer(pi_native_handle native, bool owned) override;
    Ref<core::Image> import_image(pi_native_handle native, const core::ImageLayout &layout,
                                  bool owned) override;
    Ref<core::Program> import_program(pi_native_handle native, bool owned) override;
    Ref<core::Kernel> import_kernel(pi_native_handle native, core::Program *program,
                                    bool owned) override;
    Ref<core::Event> import_event(pi_native_handle native, bool owned) override;
    pi_native_handle native() override;

private:
    Device &first_device() const { return static_cast<Device &>(*devices().front()); }
    bool uses_array_for(const core::ImageLayout &layout) const;
    Ref<core::Allocation> storage_for(pi_mem_flags flags, size_t size);
    Ref<core::Image> allocate_image(pi_mem_flags flags, const core::ImageLayout &layout,
                                    const core::HostPixels &host);

    std::vector<std::shared_ptr<ActiveDevice>> active_; // one for each device
};

} // namespace pinion::gpu
