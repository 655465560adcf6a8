#include "runtime/programs/kernel.h"

namespace pinion::runtime {

Kernel::Kernel(Program::Ptr program, const CompileUnit &unit, std::string name)
    : program_(std::move(program)), name_(std::move(name)),
      shared_(program_->kernel(name_, unit.image->is_from_dpcpp())),
      eliminated_(unit.image->eliminated_arguments(name_)),
      argument_count_(shared_->parameter_count +
                      static_cast<size_t>(std::ranges::count(eliminated_, true))),
      constants_(nullptr, program_->pi().piMemRelease) {
    if (eliminated_.size() > argument_count_)
        fail(PI_ERROR_INVALID_BINARY, "the mask of kernel '{}' keeps more than its {} parameters",
             name_, shared_->parameter_count);
    const std::string &blob = unit.constants.blob();
    if (unit.image->form() != PINION_IMAGE_NATIVE || blob.empty())
        return;
    const PluginContext &pi = program_->pi();
    pi_mem buffer = nullptr;
    PINION_CALL(pi, piMemBufferCreate, pi.context.get(),
                PI_MEM_FLAGS_ACCESS_RW | PI_MEM_FLAGS_HOST_PTR_COPY, blob.size(),
                const_cast<char *>(blob.data()), &buffer, nullptr);
    constants_.reset(buffer);
}

std::string Kernel::type_of(size_t index) const {
    const PluginContext &pi = program_->pi();
    if (!pi.pinionKernelGetParameterInfo || index >= argument_count_ || !is_kept(index))
        return "";
    pi_uint32 slot = 0;
    for (size_t earlier = 0; earlier < index; ++earlier)
        slot += is_kept(earlier);
    return pi.text(pi.pinionKernelGetParameterInfo, handle(), slot,
                   PINION_PARAMETER_INFO_TYPE_NAME);
}

void Kernel::set(pi_uint32 slot, const pinion_launch_argument &argument) const {
    const PluginContext &pi = program_->pi();
    void *object = argument.kind == PINION_ARGUMENT_CONSTANTS ? constants_.get()
                                                              : const_cast<void *>(argument.value);
    switch (argument.kind) {
    case PINION_ARGUMENT_VALUE:
        if (!argument.value)
            fail(PI_ERROR_INVALID_ARG_VALUE, "a value for kernel '{}' is null", name_);
        return PINION_CALL(pi, piKernelSetArg, handle(), slot, argument.size, argument.value);
    case PINION_ARGUMENT_INLINE:
        if (argument.size > sizeof argument.value)
            fail(PI_ERROR_INVALID_ARG_SIZE,
                 "an inline value for kernel '{}' has {} bytes, but only {} fit", name_,
                 argument.size, sizeof argument.value);
        return PINION_CALL(pi, piKernelSetArg, handle(), slot, argument.size, &argument.value);
    case PINION_ARGUMENT_LOCAL:
        return PINION_CALL(pi, piKernelSetArg, handle(), slot, argument.size, nullptr);
    case PINION_ARGUMENT_POINTER:
        return PINION_CALL(pi, piextKernelSetArgPointer, handle(), slot, sizeof object, &object);
    case PINION_ARGUMENT_SAMPLER: {
        auto *const sampler = static_cast<pi_sampler>(object);
        return PINION_CALL(pi, piextKernelSetArgSampler, handle(), slot, &sampler);
    }
    case PINION_ARGUMENT_BUFFER:
    case PINION_ARGUMENT_IMAGE:
    case PINION_ARGUMENT_CONSTANTS:
        if (auto *const mem = static_cast<pi_mem>(object))
            return PINION_CALL(pi, piextKernelSetArgMemObj, handle(), slot, nullptr, &mem);
        return PINION_CALL(pi, piKernelSetArg, handle(), slot, sizeof object, &object);
    case PINION_ARGUMENT_MEMORY:
    case PINION_ARGUMENT_MEMORY_AT:
    case PINION_ARGUMENT_RING: break;
    }
    fail(PI_ERROR_INVALID_VALUE, "{} is no kind of argument for this call",
         static_cast<int>(argument.kind));
}

void Kernel::set_arguments(const pinion_launch &launch) const {
    if (launch.argument_count != argument_count_ || (argument_count_ != 0 && !launch.arguments))
        fail(PI_ERROR_INVALID_KERNEL_ARGS, "kernel '{}' takes {} arguments, not {}", name_,
             argument_count_, launch.arguments ? launch.argument_count : 0);
    pi_uint32 slot = 0;
    for (size_t index = 0; index < argument_count_; ++index)
        if (is_kept(index))
            set(slot++, launch.arguments[index]);
}

// In our plugins a kernel retains its arguments. They are cleared after each launch, so that a
// cached kernel keeps no memory alive.
void Kernel::clear_arguments() const {
    if (const auto clear = program_->pi().pinionKernelClearArguments)
        clear(handle());
}

void Kernel::launch(pi_queue queue, const pinion_launch &launch) const {
    with_arguments(launch, [&](auto... range) {
        PINION_CALL(program_->pi(), piEnqueueKernelLaunch, queue, handle(), range...,
                    launch.wait_count, launch.wait_list, launch.event);
    });
}

} // namespace pinion::runtime
