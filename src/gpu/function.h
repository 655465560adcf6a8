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

    /// Returns the pointers for that many arguments, and one more.
    [[gnu::always_inline]] std::span<void *> make_room(size_t count) {
        if (pointers.size() <= count) [[unlikely]] {
            values.resize(count);
            pointers.resize(count + 1);
        }
        return std::span(pointers).first(count + 1);
    }
};

class Function final : public core::Function {
public:
    /// The module's context is current. `offset_clone` is null unless `entry` names one.
    Function(const Device &device, const KernelEntry &entry, Handle function, Handle offset_clone);

    /// The stream's context is current. If this throws, it leaves no work on the stream.
    void launch(const core::Grid &grid, const core::Arguments &arguments, ParameterBuffer &buffer,
                Handle stream) const;
    /// Gives `visit` the launches that `launch` would make, most often one, and makes none. It
    /// throws what `launch` would for the grid and the arguments.
    void for_each_dispatch(const core::Grid &grid, const core::Arguments &arguments,
                           const std::function<void(const Dispatch &)> &visit) const;
    /// Whether `launch` also copies arrays, to and from the linear memory that the kernel needs.
    bool copies_images(const core::Arguments &arguments) const;

    void accept(pi_uint32 index, const core::ArgumentView &argument) override;
    pi_native_handle native() override { return reinterpret_cast<pi_native_handle>(function_); }

private:
    /// Gives the bytes of dynamic shared memory that the launch needs.
    size_t lay_out(const core::Arguments &arguments, ParameterBuffer &buffer) const;
    Size3 choose_local_size(const Size3 &global) const;
    /// The last element of `parameters` is left free, for the grid or the offset.
    template <class Visit>
    void dispatch(const core::Grid &grid, const Size3 &local, size_t shared_size,
                  std::span<void *> parameters, const Visit &visit) const;

    const core::DeviceProperties &device_;
    const KernelEntry &entry_;
    Handle function_;
    Handle offset_clone_;
};

} // namespace pinion::gpu
