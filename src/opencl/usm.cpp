#include "opencl/usm.h"

#include "opencl/device.h"

#include <algorithm>

namespace pinion::opencl {
namespace {

// The size of long16. A driver need give no more.
constexpr cl_uint driver_alignment = 128;

// Each list replaces the kernel's last.
void set_svm_list(cl_kernel kernel, const std::vector<void *> &blocks) {
    cl.clSetKernelExecInfo(kernel, cl_uint{CL_KERNEL_EXEC_INFO_SVM_PTRS},
                           blocks.size() * sizeof(void *),
                           static_cast<const void *>(blocks.data()));
}

} // namespace

class Usm::Allocation final : public core::Allocation {
public:
    Allocation(core::Context &context, pi_usm_type type, core::Device *device, Block block,
               size_t size, size_t alignment)
        : core::Allocation(context, type, device,
                           reinterpret_cast<void *>(
                               round_up(reinterpret_cast<uintptr_t>(block.get()), alignment)),
                           size),
          block_(std::move(block)) {}

private:
    Block block_;
};

Usm::Usm(const Platform &platform, cl_context context, const core::Devices &devices)
    : context_(context), intel_(platform.intel_usm()),
      is_supported_(std::ranges::any_of(
          devices, [](const core::Device *d) { return d->properties().device_usm != 0; })),
      copy_(intel_ ? intel_->clEnqueueMemcpyINTEL : cl.clEnqueueSVMMemcpy),
      fill_(intel_ ? intel_->clEnqueueMemFillINTEL : cl.clEnqueueSVMMemFill) {
    for (const core::Device *device : devices)
        if (!(device->properties().shared_usm & PI_USM_CONCURRENT_ATOMIC_ACCESS))
            fine_grain_ = CL_MEM_SVM_FINE_GRAIN_BUFFER;
}

void Usm::require() const {
    if (!is_supported_)
        fail(PI_ERROR_UNSUPPORTED_FEATURE, "the driver has neither USM nor SVM");
}

void *Usm::allocate_block(pi_usm_type type, core::Device *device, size_t size,
                          cl_uint alignment) const {
    if (!intel_)
        return cl.clSVMAlloc.raw(context_,
                                 CL_MEM_READ_WRITE | (type == PI_MEM_TYPE_DEVICE ? 0 : fine_grain_),
                                 size, alignment);
    if (type == PI_MEM_TYPE_HOST)
        return intel_->clHostMemAllocINTEL.make(context_, nullptr, size, alignment);
    const auto &call =
        type == PI_MEM_TYPE_DEVICE ? intel_->clDeviceMemAllocINTEL : intel_->clSharedMemAllocINTEL;
    return call.make(context_, device ? id_of(*device) : nullptr, nullptr, size, alignment);
}

Ref<core::Allocation> Usm::allocate(core::Context &owner, pi_usm_type type, core::Device *device,
                                    size_t size, size_t alignment) {
    alignment = std::max<size_t>(alignment, driver_alignment);
    Block block(allocate_block(type, device, size + alignment - driver_alignment, driver_alignment),
                Free{this});
    if (!block)
        fail(PI_ERROR_MEM_OBJECT_ALLOCATION_FAILURE, "the driver cannot allocate {} bytes", size);
    {
        const std::lock_guard lock(mutex_);
        blocks_.insert(block.get());
        ++revision_;
    }
    return core::make<Allocation>(owner, type, device, std::move(block), size, alignment);
}

void Usm::Free::operator()(void *block) const noexcept {
    const std::lock_guard lock(usm->mutex_);
    usm->blocks_.erase(block);
    ++usm->revision_;
    if (usm->intel_)
        usm->intel_->clMemFreeINTEL.raw(usm->context_, block);
    else
        cl.clSVMFree.raw(usm->context_, block);
}

void Usm::set_argument(cl_kernel kernel, cl_uint index, const void *pointer) const {
    require();
    (intel_ ? intel_->clSetKernelArgMemPointerINTEL : cl.clSetKernelArgSVMPointer)(kernel, index,
                                                                                   pointer);
}

// Earlier editions of the specification allow no empty list. Such a driver gets a block of ours.
void Usm::clear_svm_list(cl_kernel kernel) {
    const cl_int result =
        cl.clSetKernelExecInfo.raw(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, 0, nullptr);
    if (result != CL_INVALID_VALUE)
        return check(result, cl.clSetKernelExecInfo.name);
    if (!placeholder_)
        placeholder_.reset(allocate_block(PI_MEM_TYPE_DEVICE, nullptr, 1, driver_alignment));
    if (!placeholder_)
        fail(PI_ERROR_MEM_OBJECT_ALLOCATION_FAILURE, "the driver cannot allocate 1 byte");
    set_svm_list(kernel, {placeholder_.get()});
}

void Usm::expose_all(cl_kernel kernel, uint64_t &seen) {
    const std::lock_guard lock(mutex_);
    if (!is_supported_ || !cl.clSetKernelExecInfo || seen == revision_)
        return;
    if (intel_) {
        const cl_bool allowed = CL_TRUE;
        for (const cl_uint kind : {CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL,
                                   CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
                                   CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL})
            cl.clSetKernelExecInfo(kernel, kind, sizeof allowed, &allowed);
    } else if (!blocks_.empty()) {
        set_svm_list(kernel, {blocks_.begin(), blocks_.end()});
    } else if (revision_ != first_revision) {
        clear_svm_list(kernel);
    }
    seen = revision_;
}

} // namespace pinion::opencl
