// Buffers, images and samplers, each around the driver's object.
#pragma once

#include "core/memory/image.h"
#include "core/memory/sampler.h"
#include "opencl/icd_loader.h"

namespace pinion::opencl {

/// Transfers go through the root buffer, so a sub-buffer may start anywhere. It gets an object of
/// its own, which the driver may refuse as misaligned, only for a kernel or a native handle.
class Buffer final : public core::Buffer {
public:
    Buffer(core::Context &context, pi_mem_flags flags, size_t size, std::byte *host, OwnedMem mem)
        : core::Buffer(context, flags, size, nullptr, host), mem_(std::move(mem)) {}
    Buffer(Buffer &parent, pi_mem_flags flags, size_t origin, size_t size)
        : core::Buffer(parent, flags, origin, size) {}

    Ref<core::Buffer> partition(pi_mem_flags flags, size_t origin, size_t size) override {
        return core::make<Buffer>(*this, flags, origin, size);
    }

    cl_mem root_mem() { return static_cast<Buffer &>(root()).mem_.get(); }
    pi_native_handle native() override;

private:
    std::mutex mutex_;
    OwnedMem mem_;
};

class Image final : public core::Image {
public:
    Image(core::Context &context, pi_mem_flags flags, const core::ImageLayout &layout,
          const core::HostPixels &host, OwnedMem mem)
        : core::Image(context, flags, layout, nullptr, host.row_pitch, host.slice_pitch, host),
          mem_(std::move(mem)) {}
    Image(core::Buffer &buffer, pi_mem_flags flags, const core::ImageLayout &layout, OwnedMem mem)
        : core::Image(buffer, flags, layout), mem_(std::move(mem)) {}

    pi_native_handle native() override { return mem_.native(); }

private:
    OwnedMem mem_;
};

class Sampler final : public core::Sampler {
public:
    Sampler(core::Context &context, const core::SamplerState &state, OwnedSampler sampler)
        : core::Sampler(context, state), sampler_(std::move(sampler)) {}

    pi_native_handle native() override { return sampler_.native(); }

private:
    OwnedSampler sampler_;
};

} // namespace pinion::opencl
