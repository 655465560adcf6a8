// Making kernels, setting their arguments and launching them.
#include "core/checks/launch.h"
#include "front/cl/table.h"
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

// Where PI has one code for any object that does not suit a parameter, OpenCL has several.
void check_image_or_sampler(const Kernel &kernel, cl_uint index, const void *handle) {
    const Parameter &declared = kernel.parameter(index);
    const Ref<Bindable> object = Bindable::find(Api::front, handle);
    if (declared.kind == PINION_PARAMETER_SAMPLER) {
        if (!object || !object->is(Sampler::kind))
            fail(PI_ERROR_INVALID_SAMPLER, "{} got {}, which is no live sampler",
                 kernel.describe(index), handle);
        return;
    }
    if (!object || !object->is(Mem::kind) || !static_cast<Mem &>(*object).is_image())
        fail(PI_ERROR_INVALID_MEM_OBJECT, "{} got {}, which is no live image",
             kernel.describe(index), handle);

    using Access = Declaration::Access;
    const Access access = declared.declaration ? declared.declaration->access : Access::none;
    const cl_mem_flags flags = static_cast<Mem &>(*object).flags();
    if ((access == Access::read_only && flags & CL_MEM_WRITE_ONLY) ||
        (access == Access::write_only && flags & CL_MEM_READ_ONLY))
        fail(PI_ERROR_INVALID_ARG_VALUE, "{} is {}, but the image was created with {}",
             kernel.describe(index), access == Access::read_only ? "read_only" : "write_only",
             access == Access::read_only ? "CL_MEM_WRITE_ONLY" : "CL_MEM_READ_ONLY");
}

void clSetKernelArg(Kernel &kernel, cl_uint index, size_t size, const void *value) {
    if (kernel.parameter(index).kind >= PINION_PARAMETER_IMAGE && size == sizeof(void *)) {
        if (!value)
            fail(PI_ERROR_INVALID_ARG_VALUE, "{} needs a handle, not null", kernel.describe(index));
        check_image_or_sampler(kernel, index, pointer_at(value));
    }
    set_argument<Api>(kernel, index, size, value);
}

void clEnqueueNDRangeKernel(Queue &queue, Kernel &kernel, cl_uint dimensions, const size_t *offset,
                            const size_t *global_size, const size_t *local_size,
                            Ordering ordering) {
    static constexpr Size3 empty{}; // which is what a null size means
    const NdRange range{dimensions, offset, global_size ? global_size : empty.data(), local_size};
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
