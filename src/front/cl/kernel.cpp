// Making kernels, setting their arguments and launching them.
#include "front/cl/kernel.h"

#include "front/kernel_arguments.h"

namespace pinion::front::cl {
namespace {

Ref<Kernel> clCreateKernel(Program &program, NotNull<const char *> name) {
    return make<Kernel>(program, name.pointer);
}

void clCreateKernelsInProgram(Program &program, cl_uint capacity, cl_kernel *handles,
                              cl_uint *count) {
    const std::vector<std::string> names = program.executables().front().module->kernel_names();
    if (handles && capacity < names.size())
        fail(PI_ERROR_INVALID_VALUE, "num_kernels is {}, but the program has {}", capacity,
             names.size());
    std::vector<Ref<Kernel>> kernels;
    for (size_t i = 0; handles && i < names.size(); ++i)
        kernels.push_back(make<Kernel>(program, names[i]));
    for (size_t i = 0; i < kernels.size(); ++i)
        handles[i] = hand_out<Api>(*kernels[i]);
    if (count)
        *count = static_cast<cl_uint>(names.size());
}

Ref<Kernel> clCloneKernel(Kernel &kernel) {
    return kernel.clone();
}

void check_image_access(const Kernel &kernel, cl_uint index, const void *handle) {
    using Access = Declaration::Access;
    const std::optional<Declaration> &declared = kernel.parameter(index).declaration;
    const Ref<Bindable> object = Bindable::find(Api::front, handle);
    if (!declared || !object || !object->is(Mem::kind))
        return;
    const cl_mem_flags flags = static_cast<Mem &>(*object).flags();
    if (declared->access == Access::read_only && flags & CL_MEM_WRITE_ONLY)
        fail(PI_ERROR_INVALID_ARG_VALUE, "{} is read_only, but the image has CL_MEM_WRITE_ONLY",
             kernel.describe(index));
    if (declared->access == Access::write_only && flags & CL_MEM_READ_ONLY)
        fail(PI_ERROR_INVALID_ARG_VALUE, "{} is write_only, but the image has CL_MEM_READ_ONLY",
             kernel.describe(index));
}

void clEnqueueNDRangeKernel(Queue &queue, Kernel &kernel, cl_uint dimensions, const size_t *offset,
                            const size_t *global_size, const size_t *local_size,
                            Ordering ordering) {
    const NdRange range = range_of(dimensions, offset, global_size, local_size);
    const LaunchRequest launch = checked_launch(queue.context(), queue.device(), kernel, range);
    ordering.give(queue.launch(launch, ordering.options()));
}

void clEnqueueTask(Queue &queue, Kernel &kernel, Ordering ordering) {
    const size_t one = 1;
    ordering.enqueue(
        queue, command(CL_COMMAND_TASK),
        checked_launch(queue.context(), queue.device(), kernel, {1, nullptr, &one, &one})
            .capture());
}

} // namespace

void clSetKernelArg(Kernel &kernel, cl_uint index, size_t size, const void *value) {
    const std::optional<pinion_parameter_kind> kind = kernel.parameter(index).kind;
    if (kind == PINION_PARAMETER_IMAGE && value && size == sizeof(cl_mem))
        check_image_access(kernel, index, pointer_at(value));
    try {
        set_argument<Api>(kernel, index, size, value);
    } catch (const Error &failure) {
        // PI has one code for any object that does not suit its parameter.
        if (failure.code() != PI_ERROR_INVALID_ARG_VALUE || !kind ||
            kind == PINION_PARAMETER_VALUE || kind == PINION_PARAMETER_LOCAL)
            throw;
        fail(kind == PINION_PARAMETER_SAMPLER ? PI_ERROR_INVALID_SAMPLER
                                              : PI_ERROR_INVALID_MEM_OBJECT,
             "{}", failure.what());
    }
}

void bind_kernels(Table &table) {
    PINION_CL_BIND(clCreateKernel, program, kernel_name, errcode_ret);
    PINION_CL_BIND(clCreateKernelsInProgram, program, num_kernels, kernels, num_kernels_ret);
    PINION_CL_BIND(clCloneKernel, source_kernel, errcode_ret);
    PINION_CL_BIND_AS(clRetainKernel, retain<Kernel>, kernel);
    PINION_CL_BIND_AS(clReleaseKernel, release<Kernel>, kernel);
    PINION_CL_BIND(clSetKernelArg, kernel, arg_index, arg_size, arg_value);
    PINION_CL_BIND(clEnqueueNDRangeKernel, command_queue, kernel, work_dim, global_work_offset,
                   global_work_size, local_work_size, PINION_CL_ORDERING);
    PINION_CL_BIND(clEnqueueTask, command_queue, kernel, PINION_CL_ORDERING);
}

} // namespace pinion::front::cl
