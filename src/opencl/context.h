// An OpenCL context, which makes and imports all the other objects.
#pragma once

#include "opencl/usm.h"

namespace pinion::opencl {

class Context final : public core::Context {
public:
    Context(Platform &platform, const core::Devices &devices, OwnedContext context)
        : core::Context(platform, devices), context_(std::move(context)),
          usm_(platform, context_.get(), devices) {}

    cl_context get() const { return context_.get(); }
    Usm &usm() { return usm_; }
    pi_native_handle native() override { return context_.native(); }

    Ref<core::Queue> create_queue(core::Device &device, pi_queue_properties flags) override;
    Ref<core::Graph> create_graph(core::Device &device, bool is_in_order) override;
    Ref<core::Buffer> create_buffer(pi_mem_flags flags, size_t size, std::byte *host) override;
    Ref<core::Image> create_image(pi_mem_flags flags, const core::ImageLayout &layout,
                                  const core::HostPixels &host) override;
    Ref<core::Image> create_image_over(core::Buffer &buffer, pi_mem_flags flags,
                                       const core::ImageLayout &layout) override;
    Ref<core::Sampler> create_sampler(const core::SamplerState &state) override;
    Ref<core::Allocation> allocate(pi_usm_type type, core::Device *device, size_t size,
                                   size_t alignment) override {
        return usm_.allocate(*this, type, device, size, alignment);
    }
    std::unique_ptr<core::Module> build(core::Device &device, const core::Code &code,
                                        const std::string &options,
                                        core::BuildReport &report) override;
    std::string compile(core::Device &device, const core::Code &code, const std::string &options,
                        core::BuildReport &report) override;

    Ref<core::Queue> import_queue(pi_native_handle native, core::Device *device,
                                  pi_queue_properties flags, bool owned) override;
    Ref<core::Buffer> import_buffer(pi_native_handle native, bool owned) override;
    Ref<core::Image> import_image(pi_native_handle native, const core::ImageLayout &layout,
                                  bool owned) override;
    Ref<core::Program> import_program(pi_native_handle native, bool owned) override;
    Ref<core::Kernel> import_kernel(pi_native_handle native, core::Program *program,
                                    bool owned) override;
    Ref<core::Event> import_event(pi_native_handle native, bool owned) override;

private:
    void require_own(cl_context context) const;

    OwnedContext context_;
    Usm usm_;
};

} // namespace pinion::opencl
