// USM for one context: Intel's extension where the platform has it, and SVM otherwise.
#pragma once

#include "core/objects/context.h"
#include "opencl/platform.h"

#include <set>

namespace pinion::opencl {

class Usm {
public:
    Usm(const Platform &platform, cl_context context, const core::Devices &devices);

    Ref<core::Allocation> allocate(core::Context &owner, pi_usm_type type, core::Device *device,
                                   size_t size, size_t alignment);

    /// Throws PI_ERROR_UNSUPPORTED_FEATURE if the context has neither. The calls below need one.
    void require() const;
    void set_argument(cl_kernel kernel, cl_uint index, const void *pointer) const;
    /// Lets the kernel's next launch reach every allocation. `seen` starts at 0, and records which
    /// revision of the list the kernel has, so that an unchanged list is not sent again.
    void expose_all(cl_kernel kernel, uint64_t &seen);

    /// Intel's calls and the SVM calls have the same signatures, so these return whichever applies.
    const Call<decltype(clEnqueueSVMMemcpy)> &copy() const { return copy_; }
    const Call<decltype(clEnqueueSVMMemFill)> &fill() const { return fill_; }

private:
    static constexpr uint64_t first_revision = 1;

    class Allocation;
    struct Free {
        Usm *usm;
        void operator()(void *block) const noexcept;
    };
    using Block = std::unique_ptr<void, Free>;

    void *allocate_block(pi_usm_type type, core::Device *device, size_t size,
                         cl_uint alignment) const;
    void clear_svm_list(cl_kernel kernel);

    cl_context context_;
    const IntelUsm *intel_;
    bool is_supported_;
    cl_svm_mem_flags fine_grain_ = CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
    Call<decltype(clEnqueueSVMMemcpy)> copy_;
    Call<decltype(clEnqueueSVMMemFill)> fill_;

    std::mutex mutex_;
    std::set<void *> blocks_;                // including those that only queued work still holds
    uint64_t revision_ = first_revision;     // of that set
    Block placeholder_{nullptr, Free{this}}; // listed where a driver refuses an empty list
};

} // namespace pinion::opencl
