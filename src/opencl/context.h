// An OpenCL context, which makes and imports all the other objects.
#pragma once

#include "opencl/usm.h"

namespace pinion::opencl {

class Context final : public plugin::Context {
public:
    Context(Platform &platform, const plugin::Devices &devices, OwnedContext context)
        : plugin::Context(platform, devices), context_(std::move(context)),
          usm_(platform, context_.get(), devices) {}

    cl_context get() const { return context_.get(); }
    Usm &usm() { return usm_; }
    pi_native_handle native() override { return context_.native(); }

    Ref<plugin::Queue> create_queue(plugin::Device &device, pi_queue_properties flags) override;
    Ref<plugin::Buffer> create_buffer(pi_mem_flags flags, size_t size, std::byte *host) override;
    Ref<plugin::Image> create_image(pi_mem_flags flags, const plugin::ImageLayout &layout,
                                    const plugin::HostPixels &host) override;
    Ref<plugin::Sampler> create_sampler(const plugin::SamplerState &state) override;
    Ref<plugin::Allocation> allocate(pi_usm_type type, plugin::Device *device, size_t size,
                                     size_t alignment) override {
        return usm_.allocate(*this, type, device, size, alignment);
    }
    std::unique_ptr<plugin::Module> build(plugin::Device &device, const plugin::Code &code,
                                          const std::string &options,
                                          plugin::BuildReport &report) override;
    std::string compile(plugin::Device &device, const plugin::Code &code,
                        const std::string &options, plugin::BuildReport &report) override;

    Ref<plugin::Queue> import_queue(pi_native_handle native, plugin::Device *device,
                                    pi_queue_properties flags, bool owned) override;
    Ref<plugin::Buffer> import_buffer(pi_native_handle native, bool owned) override;
    Ref<plugin::Image> import_image(pi_native_handle native, const plugin::ImageLayout &layout,
                                    bool owned) override;
    Ref<plugin::Program> import_program(pi_native_handle native, bool owned) override;
    Ref<plugin::Kernel> import_kernel(pi_native_handle native, plugin::Program *program,
                                      bool owned) override;
    Ref<plugin::Event> import_event(pi_native_handle native, bool owned) override;

private:
    void require_own(cl_context context) const;

    OwnedContext context_;
    Usm usm_;
};

} // namespace pinion::opencl
