// Calls on contexts.
#include "core/checks/scheduling.h"
#include "front/pi/dpcpp.h"
#include "front/pi/table.h"

namespace pinion::front::pi {
namespace {

void piContextCreate(const pi_context_properties *properties, Devices devices,
                     pi_context_notify notify, void *user_data, Out<Context> result) {
    if (devices.empty())
        fail(PI_ERROR_INVALID_VALUE, "device_count is 0");
    check_user_data(notify, user_data);
    Platform &platform = devices.front()->platform();
    for (; properties && properties[0] != 0; properties += 2) {
        if (properties[0] != PI_CONTEXT_INFO_PLATFORM)
            fail(PI_ERROR_INVALID_PROPERTY, "{:#x} is not a context property", properties[0]);
        if (properties[1] != reinterpret_cast<intptr_t>(handle_of(platform)))
            fail(PI_ERROR_INVALID_PLATFORM,
                 "the platform in properties is not that of the devices");
    }
    const Ref<Context> context = platform.create_context(distinct_devices(devices));
    context->set_notify(notify, user_data);
    result.give(context);
}

// What every device of the context can do.
pi_bitfield common_capabilities(const Context &context, pi_device_info query) {
    pi_bitfield common = ~pi_bitfield{0};
    for (Device *device : context.devices()) {
        pi_bitfield own = 0;
        device->describe(query, Reply(sizeof own, &own, nullptr));
        common &= own;
    }
    return common;
}

void piContextGetInfo(Context &context, pi_context_info query, Reply reply) {
    const auto reply_common = [&](pi_device_info of_device) {
        reply.set<pi_bitfield>(common_capabilities(context, of_device));
    };
    switch (query) {
    case PI_CONTEXT_INFO_REFERENCE_COUNT: return reply.set<pi_uint32>(context.reference_count());
    case PI_CONTEXT_INFO_PLATFORM: return reply.set<pi_platform>(handle_of(context.platform()));
    case PI_CONTEXT_INFO_DEVICES: return reply.set_array(to_handles<Api>(context.devices()));
    case PI_CONTEXT_INFO_NUM_DEVICES:
        return reply.set<pi_uint32>(static_cast<pi_uint32>(context.devices().size()));
    case PI_CONTEXT_INFO_PROPERTIES: return reply.set_bytes(nullptr, 0);
    case PI_EXT_CONTEXT_INFO_ATOMIC_MEMORY_ORDER_CAPABILITIES:
        return reply_common(PI_EXT_DEVICE_INFO_ATOMIC_MEMORY_ORDER_CAPABILITIES);
    case PI_EXT_CONTEXT_INFO_ATOMIC_MEMORY_SCOPE_CAPABILITIES:
        return reply_common(PI_EXT_DEVICE_INFO_ATOMIC_MEMORY_SCOPE_CAPABILITIES);
    case PI_EXT_CONTEXT_INFO_ATOMIC_FENCE_ORDER_CAPABILITIES:
        return reply_common(PI_EXT_DEVICE_INFO_ATOMIC_FENCE_ORDER_CAPABILITIES);
    case PI_EXT_CONTEXT_INFO_ATOMIC_FENCE_SCOPE_CAPABILITIES:
        return reply_common(PI_EXT_DEVICE_INFO_ATOMIC_FENCE_SCOPE_CAPABILITIES);
    case PI_EXT_ONEAPI_CONTEXT_INFO_USM_FILL2D_SUPPORT:
        if (serves_dpcpp()) // DPC++ would pass the width and the pitch in elements, not in bytes
            return reply.set<pi_bool>(PI_FALSE);
        [[fallthrough]];
    case PI_EXT_ONEAPI_CONTEXT_INFO_USM_MEMSET2D_SUPPORT:
    case PI_EXT_ONEAPI_CONTEXT_INFO_USM_MEMCPY2D_SUPPORT:
        return reply.set<pi_bool>(common_capabilities(context, PI_DEVICE_INFO_USM_DEVICE_SUPPORT) !=
                                  0);
    }
    unknown_query(query);
}

void piextContextSetExtendedDeleter(Context &context, pi_context_extended_deleter deleter,
                                    void *user_data) {
    if (!deleter)
        fail(PI_ERROR_INVALID_VALUE, "deleter is null");
    context.destructor_callbacks().add(DestructorCallbacks::Turn::last,
                                       [=] { deleter(user_data); });
}

void piextContextCreateWithNativeHandle(pi_native_handle native, Devices devices, bool owned,
                                        Out<Context> result) {
    for (const Ref<Platform> &platform : discovery().platforms) {
        if (!devices.empty() && &devices.front()->platform() != platform.get())
            continue;
        if (const auto context =
                platform->import_context(require_native(native), distinct_devices(devices), owned))
            return result.give(context);
    }
    fail(PI_ERROR_INVALID_VALUE, "{:#x} is not a context of these devices", native);
}

void pinionContextAddChecks(Context &context, const char *checks) {
    if (!checks)
        fail(PI_ERROR_INVALID_VALUE, "checks is null");
    context.add_checks(Checks::parse(checks, PI_ERROR_INVALID_VALUE));
}

} // namespace

void bind_contexts(Table &table) {
    PINION_BIND(pinionContextAddChecks);
    PINION_BIND(piContextCreate);
    PINION_BIND(piContextGetInfo);
    PINION_BIND_AS(piContextRetain, retain<Context>);
    PINION_BIND_AS(piContextRelease, release<Context>);
    PINION_BIND(piextContextSetExtendedDeleter);
    PINION_BIND_AS(piextContextGetNativeHandle, get_native<Context>);
    PINION_BIND(piextContextCreateWithNativeHandle);
}

} // namespace pinion::front::pi
