// One kernel of a module, and launching it.
#pragma once

#include "core/scheduling/operation.h"
#include "gpu/device.h"

#include <pinion/gpu_kernel.h>

#include <span>

namespace pinion::gpu {

/// Storage for the parameters of one launch. The driver copies them during the call, so it is
/// reused.
struct ParameterBuffer {
    union Value {
        std::byte *address;
        uint32_t word;
        pinion_gpu_image image;
    };
    std::vector<Value> values;
    std::vector<void *> pointers;
};

class Function final : public core::Function {
public:
    /// The module's context is current. `offset_clone` is null unless `entry` names one.
    Function(const Device &device, const KernelEntry &entry, Handle function, Handle offset_clone);

    /// The stream's context is current. If this throws, it leaves no work on the stream.
    void launch(const core::Grid &grid, const core::Arguments &arguments, ParameterBuffer &buffer,
                Handle stream) const;

    void accept(pi_uint32 index, const core::ArgumentView &argument) override;
    pi_native_handle native() override { return reinterpret_cast<pi_native_handle>(function_); }

private:
    /// Gives the bytes of dynamic shared memory that the launch needs.
    size_t lay_out(const core::Arguments &arguments, ParameterBuffer &buffer) const;
    Size3 choose_local_size(const Size3 &global) const;
    /// The last element of `parameters` is left free, for the grid or the offset.
    void submit(const core::Grid &grid, const Size3 &local, size_t shared_size,
                std::span<void *> parameters, Handle stream) const;

    const core::DeviceProperties &device_;
    const KernelEntry &entry_;
    Handle function_;
    Handle offset_clone_;
};

} // namespace pinion::gpu
