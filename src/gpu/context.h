// A context: the primary contexts of one or several devices.
#pragma once

#include "core/objects/context.h"
#include "gpu/device.h"

namespace pinion::gpu {

using plugin::Ref;

class Context final : public plugin::Context {
public:
    Context(plugin::Platform &platform, const plugin::Devices &devices);

    /// With no device, the first.
    ActiveDevice &active(const plugin::Device *device = nullptr) const;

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

    Ref<plugin::Queue> import_queue(pi_native_handle native, plugin::Device *device,
                                    pi_queue_properties flags, bool owned) override;
    Ref<plugin::Buffer> import_buffer(pi_native_handle native, bool owned) override;
    Ref<plugin::Image> import_image(pi_native_handle native, const plugin::ImageLayout &layout,
                                    bool owned) override;
    Ref<plugin::Program> import_program(pi_native_handle native, bool owned) override;
    Ref<plugin::Kernel> import_kernel(pi_native_handle native, plugin::Program *program,
                                      bool owned) override;
    Ref<plugin::Event> import_event(pi_native_handle native, bool owned) override;
    pi_native_handle native() override;

private:
    Device &first_device() const { return static_cast<Device &>(*devices().front()); }
    bool uses_arrays() const { return devices().size() == 1 && first_device().has_arrays(); }
    Ref<plugin::Allocation> storage_for(pi_mem_flags flags, size_t size);
    Ref<plugin::Image> allocate_image(pi_mem_flags flags, const plugin::ImageLayout &layout);

    std::vector<std::shared_ptr<ActiveDevice>> active_; // one for each device
};

} // namespace pinion::gpu
