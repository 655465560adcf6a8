// Calls on contexts.
#include "core/checks/scheduling.h"
#include "front/cl/platform.h"
#include "front/cl/properties.h"

namespace pinion::front::cl {
namespace {

PropertyList read_context_properties(const cl_context_properties *properties) {
    return read_properties(properties, PI_ERROR_INVALID_PROPERTY, [](uint64_t key, intptr_t value) {
        if (key == CL_CONTEXT_PLATFORM &&
            value != reinterpret_cast<intptr_t>(handle_of(*find_platform())))
            fail(PI_ERROR_INVALID_PLATFORM,
                 "CL_CONTEXT_PLATFORM is {:#x}, which is not this driver's platform", value);
        if (key == CL_CONTEXT_INTEROP_USER_SYNC && value != CL_FALSE && value != CL_TRUE)
            fail(PI_ERROR_INVALID_PROPERTY,
                 "CL_CONTEXT_INTEROP_USER_SYNC is {}, which is no cl_bool", value);
        return key == CL_CONTEXT_PLATFORM || key == CL_CONTEXT_INTEROP_USER_SYNC;
    });
}

Ref<Context> clCreateContext(const cl_context_properties *properties,
                             Devices devices, // NOLINT(*-value-param): as bound
                             pi_context_notify notify, void *user_data) {
    if (devices.empty())
        fail(PI_ERROR_INVALID_VALUE, "num_devices is 0");
    check_user_data(notify, user_data);
    PropertyList list = read_context_properties(properties);
    // A loader lists every driver's devices, also for a process that goes on to fork and use
    // another.
    forbid_forked_children();
    Ref<Context> context = devices.front()->platform().create_context(distinct_devices(devices));
    context->creation_properties = std::move(list);
    context->set_notify(notify, user_data);
    return context;
}

Ref<Context> clCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                     pi_context_notify notify, void *user_data) {
    const Platform *platform = find_platform();
    if (!platform)
        fail(PI_ERROR_INVALID_PLATFORM, "this driver has no platform");
    check_user_data(notify, user_data);
    read_context_properties(properties);
    return clCreateContext(properties, find_devices(*platform, type), notify, user_data);
}

void clGetContextInfo(Context &context, cl_context_info query, Reply reply) {
    switch (query) {
    case CL_CONTEXT_REFERENCE_COUNT: return reply.set<cl_uint>(context.reference_count());
    case CL_CONTEXT_NUM_DEVICES:
        return reply.set<cl_uint>(static_cast<cl_uint>(context.devices().size()));
    case CL_CONTEXT_DEVICES: return reply.set_array(to_handles<Api>(context.devices()));
    case CL_CONTEXT_PROPERTIES: return reply.set_array(context.creation_properties);
    default: unknown_query(query);
    }
}

} // namespace

void bind_contexts(Table &table) {
    PINION_CL_BIND(clCreateContext, properties, num_devices, devices, pfn_notify, user_data,
                   errcode_ret);
    PINION_CL_BIND(clCreateContextFromType, properties, device_type, pfn_notify, user_data,
                   errcode_ret);
    PINION_CL_BIND(clGetContextInfo, context, PINION_CL_QUERY);
    PINION_CL_BIND_AS(clRetainContext, retain<Context>, context);
    PINION_CL_BIND_AS(clReleaseContext, release<Context>, context);
    PINION_CL_BIND_AS(clSetContextDestructorCallback, add_destructor_callback<Context>, context,
                      pfn_notify, user_data);
}

} // namespace pinion::front::cl
