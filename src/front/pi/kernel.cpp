// Calls on kernels.
#include "core/checks/launch.h"
#include "formats/parameter_type.h"
#include "front/kernel_arguments.h"
#include "front/kernel_queries.h"
#include "front/pi/table.h"
#include "support/arithmetic.h"

namespace pinion::front::pi {
namespace {

void piKernelCreate(Program &program, NotNull<const char *> name, Out<Kernel> result) {
    result.give(make<Kernel>(program, name.pointer));
}

void piextKernelSetArgPointer(Kernel &kernel, pi_uint32 index, size_t /*size*/, const void *value) {
    kernel.set_pointer(index, value ? pointer_at(value) : nullptr);
}

void piextKernelSetArgMemObj(Kernel &kernel, pi_uint32 index,
                             const pi_mem_obj_property * /*properties*/, const pi_mem *value) {
    if (value && *value)
        kernel.set_object(index, checked<Mem>(*value, "*value"));
    else
        kernel.set_pointer(index, nullptr);
}

void piextKernelSetArgSampler(Kernel &kernel, pi_uint32 index, const pi_sampler &value) {
    kernel.set_object(index, checked<Sampler>(value, "*value"));
}

void pinionKernelClearArguments(Kernel &kernel) {
    kernel.clear_arguments();
}

void piKernelSetExecInfo(Kernel &kernel, pi_kernel_exec_info hint, size_t size,
                         NotNull<const void *> value) {
    switch (hint) {
    case PI_USM_INDIRECT_ACCESS:
        if (size != sizeof(pi_bool))
            fail(PI_ERROR_INVALID_VALUE, "size is {}, but a pi_bool has {} bytes", size,
                 sizeof(pi_bool));
        if (*static_cast<const pi_bool *>(value.pointer))
            kernel.allow_indirect_access();
        return;
    case PI_USM_PTRS: return kernel.allow_indirect_access();
    case PI_EXT_KERNEL_EXEC_INFO_CACHE_CONFIG: return;
    }
    fail(PI_ERROR_INVALID_VALUE, "{:#x} is not a pi_kernel_exec_info", pi_uint32{hint});
}

std::string attributes_of(const Kernel &kernel) {
    const Size3 &size = kernel.first_properties().required_local_size;
    return size[0] == 0 ? "" : format("reqd_work_group_size({},{},{})", size[0], size[1], size[2]);
}

void piKernelGetInfo(Kernel &kernel, pi_kernel_info query, Reply reply) {
    if (query == PI_KERNEL_INFO_ATTRIBUTES)
        reply.set_text(attributes_of(kernel));
    else
        describe_kernel<Api>(kernel, query, reply);
}

void piKernelGetGroupInfo(Kernel &kernel, Device *device, pi_kernel_group_info query, Reply reply) {
    describe_work_group(kernel, kernel.function_to_describe(device), query, reply);
}

// No answer depends on the work-group size that a client may pass as input.
void piKernelGetSubGroupInfo(Kernel &kernel, Device *device, pi_kernel_sub_group_info query,
                             size_t /*input_size*/, const void * /*input*/, Reply reply) {
    const FunctionProperties &properties = kernel.function_to_describe(device).properties();
    switch (query) {
    case PI_KERNEL_MAX_SUB_GROUP_SIZE: return reply.set<pi_uint32>(properties.sub_group_size);
    case PI_KERNEL_MAX_NUM_SUB_GROUPS:
        return reply.set<pi_uint32>(static_cast<pi_uint32>(
            divide_up(properties.max_group_size, properties.sub_group_size)));
    case PI_KERNEL_COMPILE_NUM_SUB_GROUPS: return reply.set<pi_uint32>(0);
    case PI_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
        return reply.set<pi_uint32>(properties.requires_sub_group_size ? properties.sub_group_size
                                                                       : 0);
    }
    unknown_query(query);
}

pi_uint32 flags_of(std::string_view type) {
    const auto flag_for = [&](const char *note, pi_uint32 flag) {
        return type.find(note) == std::string_view::npos ? 0 : flag;
    };
    return flag_for(aliased_note, PINION_TYPE_ALIASED) |
           flag_for(signless_note, PINION_TYPE_SIGNLESS) |
           flag_for(unresolved_note, PINION_TYPE_UNRESOLVED);
}

void pinionKernelGetParameterInfo(Kernel &kernel, pi_uint32 index, pinion_parameter_info query,
                                  Reply reply) {
    const Parameter &parameter = kernel.parameter(index);
    if (!parameter.kind)
        fail(PI_ERROR_KERNEL_ARG_INFO_NOT_AVAILABLE, "kernel '{}' came with no signature",
             kernel.name());
    switch (query) {
    case PINION_PARAMETER_INFO_NAME: return reply.set_text(parameter.name);
    case PINION_PARAMETER_INFO_TYPE_NAME:
        return reply.set_text(std::string(without_notes(parameter.type_name)));
    case PINION_PARAMETER_INFO_KIND: return reply.set<pi_uint32>(*parameter.kind);
    case PINION_PARAMETER_INFO_SIZE: return reply.set<size_t>(parameter.size);
    case PINION_PARAMETER_INFO_TYPE_FLAGS:
        return reply.set<pi_uint32>(flags_of(parameter.type_name));
    }
    unknown_query(query);
}

void piextKernelCreateWithNativeHandle(pi_native_handle native, Context &context, Program *program,
                                       bool owned, Out<Kernel> result) {
    if (program)
        program->require_context(context, "program");
    result.give(context.import_kernel(require_native(native), program, owned));
}

void piEnqueueKernelLaunch(Queue &queue, Kernel &kernel, pi_uint32 dimensions, const size_t *offset,
                           const size_t *global_size, const size_t *local_size, Ordering ordering) {
    const NdRange range{dimensions, offset, global_size, local_size};
    const LaunchRequest launch = checked_launch(queue.context(), queue.device(), kernel, range);
    ordering.give(queue.launch(launch, ordering.options()));
}

} // namespace

void bind_kernels(Table &table) {
    PINION_BIND(piEnqueueKernelLaunch);
    PINION_BIND(piKernelCreate);
    PINION_BIND_AS(piKernelSetArg, set_argument<Api>);
    PINION_BIND(piextKernelSetArgPointer);
    PINION_BIND(piextKernelSetArgMemObj);
    PINION_BIND(piextKernelSetArgSampler);
    PINION_BIND(pinionKernelClearArguments);
    PINION_BIND(piKernelSetExecInfo);
    PINION_BIND(piKernelGetInfo);
    PINION_BIND(piKernelGetGroupInfo);
    PINION_BIND(piKernelGetSubGroupInfo);
    PINION_BIND(pinionKernelGetParameterInfo);
    PINION_BIND_AS(piKernelRetain, retain<Kernel>);
    PINION_BIND_AS(piKernelRelease, release<Kernel>);
    PINION_BIND_AS(piextKernelGetNativeHandle, get_native<Kernel>);
    PINION_BIND(piextKernelCreateWithNativeHandle);
}

} // namespace pinion::front::pi
