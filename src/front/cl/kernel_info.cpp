// Queries about kernels and their parameters.
#include "front/cl/table.h"
#include "front/kernel_queries.h"

#include <algorithm>

namespace pinion::front::cl {
namespace {

void clGetKernelInfo(Kernel &kernel, cl_kernel_info query, Reply reply) {
    if (query != CL_KERNEL_ATTRIBUTES)
        return describe_kernel<Api>(kernel, query, reply);
    // The specification gives a binary's kernels none.
    const bool is_binary = kernel.program().builds().front().code->form == Code::Form::binary;
    reply.set_text(is_binary ? "" : kernel.first_properties().attributes);
}

// PI has another code for a device of the context that the kernel was not built for.
const Function &function_on(const Kernel &kernel, const Device *device) {
    try {
        return kernel.function_to_describe(device);
    } catch (const Error &failure) {
        fail(PI_ERROR_INVALID_DEVICE, "{}", failure.what());
    }
}

void clGetKernelWorkGroupInfo(Kernel &kernel, Device *device, cl_kernel_work_group_info query,
                              Reply reply) {
    // Spills go to private memory, and the compilers do not count them apart.
    describe_work_group(
        kernel, function_on(kernel, device),
        query == CL_KERNEL_SPILL_MEM_SIZE_INTEL ? CL_KERNEL_PRIVATE_MEM_SIZE : query, reply);
}

size_t items_in_group(size_t size, const void *local_size) {
    if (!local_size || size == 0 || size % sizeof(size_t) != 0 || size > sizeof(Size3))
        fail(PI_ERROR_INVALID_VALUE,
             "input_value must be a local size of 1 to 3 dimensions, but has {} bytes",
             local_size ? size : 0);
    Size3 local{1, 1, 1};
    std::memcpy(local.data(), local_size, size);
    return volume(local);
}

// All 0 if the kernel takes no such work-group.
Size3 local_size_for(const FunctionProperties &function, size_t size, const void *sub_group_count) {
    if (!sub_group_count || size != sizeof(size_t))
        fail(PI_ERROR_INVALID_VALUE, "input_value must be a size_t, but has {} bytes",
             sub_group_count ? size : 0);
    const size_t items =
        saturating_multiply(*static_cast<const size_t *>(sub_group_count), function.sub_group_size);
    const Size3 local =
        function.required_local_size[0] != 0 ? function.required_local_size : Size3{items, 1, 1};
    return items != 0 && volume(local) == items && items <= function.max_group_size ? local
                                                                                    : Size3{};
}

void clGetKernelSubGroupInfo(Kernel &kernel, Device *device, cl_kernel_sub_group_info query,
                             size_t input_size, const void *input, size_t capacity, void *value,
                             size_t *size) {
    const FunctionProperties &function = function_on(kernel, device).properties();
    const Reply reply(capacity, value, size);
    switch (query) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
        items_in_group(input_size, input);
        return reply.set<size_t>(function.sub_group_size);
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
        return reply.set<size_t>(
            divide_up(items_in_group(input_size, input), function.sub_group_size));
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: { // the room for the answer says how many
                                                     // dimensions it has
        const size_t dimensions = value ? std::clamp<size_t>(capacity / sizeof(size_t), 1, 3) : 3;
        return reply.set_bytes(local_size_for(function, input_size, input).data(),
                               dimensions * sizeof(size_t));
    }
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
        return reply.set<size_t>(divide_up(function.max_group_size, function.sub_group_size));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS: return reply.set<size_t>(0);
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
        return reply.set<size_t>(function.requires_sub_group_size ? function.sub_group_size : 0);
    default: unknown_query(query);
    }
}

cl_kernel_arg_address_qualifier address_space_of(pinion_parameter_kind kind) {
    switch (kind) {
    case PINION_PARAMETER_GLOBAL:
    case PINION_PARAMETER_IMAGE: return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case PINION_PARAMETER_CONSTANT: return CL_KERNEL_ARG_ADDRESS_CONSTANT;
    case PINION_PARAMETER_LOCAL: return CL_KERNEL_ARG_ADDRESS_LOCAL;
    default: return CL_KERNEL_ARG_ADDRESS_PRIVATE;
    }
}

void clGetKernelArgInfo(Kernel &kernel, cl_uint index, cl_kernel_arg_info query, Reply reply) {
    constexpr cl_kernel_arg_access_qualifier accesses[] = {
        CL_KERNEL_ARG_ACCESS_NONE, CL_KERNEL_ARG_ACCESS_READ_ONLY, CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
        CL_KERNEL_ARG_ACCESS_READ_WRITE};
    const Parameter &parameter = kernel.parameter(index);
    if (!parameter.kind || !parameter.declaration)
        fail(PI_ERROR_KERNEL_ARG_INFO_NOT_AVAILABLE,
             "the code of kernel '{}' does not say how its parameters were declared",
             kernel.name());
    const Declaration &declared = *parameter.declaration;
    switch (query) {
    case CL_KERNEL_ARG_NAME: return reply.set_text(parameter.name);
    case CL_KERNEL_ARG_TYPE_NAME: return reply.set_text(declared.type_name);
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return reply.set<cl_uint>(address_space_of(*parameter.kind));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return reply.set<cl_uint>(accesses[static_cast<size_t>(declared.access)]);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return reply.set<cl_bitfield>((declared.is_const ? CL_KERNEL_ARG_TYPE_CONST : 0) |
                                      (declared.is_restrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
                                      (declared.is_volatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0));
    default: unknown_query(query);
    }
}

} // namespace

void bind_kernel_queries(Table &table) {
    PINION_CL_BIND(clGetKernelInfo, kernel, PINION_CL_QUERY);
    PINION_CL_BIND(clGetKernelWorkGroupInfo, kernel, device, PINION_CL_QUERY);
    PINION_CL_BIND(clGetKernelSubGroupInfo, kernel, device, param_name, input_value_size,
                   input_value, param_value_size, param_value, param_value_size_ret);
    table.dispatch.clGetKernelSubGroupInfoKHR = table.dispatch.clGetKernelSubGroupInfo;
    table.extensions["clGetKernelSubGroupInfoKHR"] =
        reinterpret_cast<void *>(table.dispatch.clGetKernelSubGroupInfo);
    PINION_CL_BIND(clGetKernelArgInfo, kernel, arg_index, PINION_CL_QUERY);
}

} // namespace pinion::front::cl
