// An OpenCL device.
#pragma once

#include "opencl/platform.h"

#include <mutex>

namespace pinion::opencl {

bool has_extension(cl_device_id id, std::string_view extension);

/// Its profiling clock is the host's: before 2.1 the driver's cannot be read, and after that it
/// need not be.
class Device final : public core::Device {
public:
    Device(Platform &platform, cl_device_id id);

    cl_device_id id() const { return id_; }
    /// Whether clGetKernelSubGroupInfo answers for it.
    bool has_sub_groups() const { return has_sub_groups_; }

    /// What to add to the driver's times to get the host's, given that a command says it lies from
    /// `least` to `most`. It moves only as far as it must, so that times keep their order.
    int64_t clock_offset(int64_t least, int64_t most);

    pi_native_handle native() override { return reinterpret_cast<pi_native_handle>(id_); }
    void describe(pi_device_info query, const core::Reply &reply) override;
    std::string build_identity() const override;
    unsigned rate_binary(std::string_view binary) const override;
    void check_binary(std::string_view binary) const override;

private:
    cl_device_id id_;
    bool has_sub_groups_;
    std::mutex mutex_;
    int64_t clock_offset_ = 0;
};

inline cl_device_id id_of(const core::Device &device) {
    return static_cast<const Device &>(device).id();
}

} // namespace pinion::opencl
