// An OpenCL device.
#pragma once

#include "opencl/platform.h"

#include <mutex>

namespace pinion::opencl {

bool has_extension(cl_device_id id, std::string_view extension);

/// Profiling times are given on the host's clock, because OpenCL has no call that reads the
/// device's before 2.1, and an optional one since.
class Device final : public core::Device {
public:
    Device(Platform &platform, cl_device_id id);

    cl_device_id id() const { return id_; }
    /// Whether clGetKernelSubGroupInfo answers for it.
    bool has_sub_groups() const { return has_sub_groups_; }

    /// Returns the offset from the driver's clock to the host's. A command has shown that it lies
    /// between `least` and `most`. The stored offset moves only as far as that requires, so that
    /// the times of successive commands keep their order.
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
