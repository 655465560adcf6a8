// Calls on platforms and devices.
#include "core/checks/scheduling.h"
#include "front/pi/dpcpp.h"
#include "front/pi/table.h"
#include "support/clock.h"

namespace pinion::front::pi {
namespace {

void piPlatformsGet(pi_uint32 capacity, pi_platform *platforms, pi_uint32 *count) {
    list_handles<Api>(pointers_to(discovery().platforms), capacity, platforms, count);
}

void piPlatformGetInfo(Platform &platform, pi_platform_info query, Reply reply) {
    const PlatformProperties properties = presented_properties(platform);
    switch (query) {
    case PI_PLATFORM_INFO_NAME: return reply.set_text(properties.name);
    case PI_PLATFORM_INFO_VENDOR: return reply.set_text(properties.vendor);
    case PI_PLATFORM_INFO_VERSION: return reply.set_text(properties.version);
    case PI_PLATFORM_INFO_PROFILE: return reply.set_text("FULL_PROFILE");
    case PI_PLATFORM_INFO_EXTENSIONS: return reply.set_text(properties.extensions);
    case PI_EXT_PLATFORM_INFO_BACKEND: return reply.set<pi_platform_backend>(properties.backend);
    }
    unknown_query(query);
}

void piextPlatformCreateWithNativeHandle(pi_native_handle native, pi_platform &found) {
    for (const Ref<Platform> &platform : discovery().platforms) {
        if (platform->native() == native) {
            found = handle_of(*platform);
            return;
        }
    }
    fail(PI_ERROR_INVALID_VALUE, "{:#x} is not the native handle of a platform", native);
}

void piDevicesGet(Platform &platform, pi_device_type type, pi_uint32 capacity, pi_device *devices,
                  pi_uint32 *count) {
    list_handles<Api>(devices_of_type(pointers_to(platform.devices()), type), capacity, devices,
                      count);
}

void piDeviceGetInfo(Device &device, pi_device_info query, Reply reply) {
    if (query == PI_DEVICE_INFO_PLATFORM)
        reply.set<pi_platform>(handle_of(device.platform()));
    else if (query == PI_DEVICE_INFO_VERSION && poses_as_opencl(device.platform()))
        reply.set_text(presented_properties(device.platform()).version);
    else if (query == PI_DEVICE_INFO_EXTENSIONS) // DPC++ offers graphs only if it finds this name
        reply.set_text(device.properties().extensions + " ur_exp_command_buffer");
    else
        device.describe(query, reply);
}

// Every device is a root device, which its platform keeps alive.
void ignore_count(Device & /*device*/) {}

void piextDeviceSelectBinary(Device &device, NotNull<pi_device_binary *> binaries, pi_uint32 count,
                             pi_uint32 &selected) {
    unsigned best = 0;
    std::vector<std::string> targets;
    for (pi_uint32 i = 0; i < count; ++i)
        if (!binaries[i] || !binaries[i]->DeviceTargetSpec)
            fail(PI_ERROR_INVALID_VALUE, "binaries[{}] is null or has no target", i);
    for (pi_uint32 i = 0; i < count; ++i) {
        targets.emplace_back(binaries[i]->DeviceTargetSpec);
        if (const unsigned rating = rate_embedded_binary(device, *binaries[i]); rating > best) {
            best = rating;
            selected = i;
        }
    }
    if (best == 0)
        fail(PI_ERROR_INVALID_BINARY, "none of the {} images ({}) runs on device '{}'", count,
             join(targets, ", "), device.properties().name);
}

void piextDeviceCreateWithNativeHandle(pi_native_handle native, Platform *only, pi_device &found) {
    for (const Ref<Platform> &platform : discovery().platforms) {
        for (const Ref<Device> &device : platform->devices()) {
            if (device->native() == native && (!only || only == platform.get())) {
                found = handle_of(*device);
                return;
            }
        }
    }
    fail(PI_ERROR_INVALID_VALUE, "{:#x} is not the native handle of a device", native);
}

void piGetDeviceAndHostTimer(Device &device, uint64_t *device_time, uint64_t *host) {
    if (device_time)
        *device_time = device.time();
    if (host)
        *host = host_time();
}

bool supports_peer(Device &device, Device &peer, pi_peer_attr what) {
    return &device != &peer && &device.platform() == &peer.platform() &&
           device.supports_peer(peer, what);
}

template <bool enable>
void set_peer_access(Device &device, Device &peer) {
    if (!supports_peer(device, peer, PI_PEER_ACCESS_SUPPORTED))
        fail(PI_ERROR_INVALID_OPERATION, "device '{}' cannot have '{}' as a peer",
             device.properties().name, peer.properties().name);
    device.set_peer_access(peer, enable);
}

void piextPeerAccessGetInfo(Device &device, Device &peer, pi_peer_attr query, Reply reply) {
    if (query != PI_PEER_ACCESS_SUPPORTED && query != PI_PEER_ATOMICS_SUPPORTED)
        unknown_query(query);
    reply.set<pi_int32>(supports_peer(device, peer, query));
}

} // namespace

void bind_devices(Table &table) {
    PINION_BIND(piPlatformsGet);
    PINION_BIND(piPlatformGetInfo);
    PINION_BIND_AS(piextPlatformGetNativeHandle, get_native<Platform>);
    PINION_BIND(piextPlatformCreateWithNativeHandle);
    PINION_BIND(piDevicesGet);
    PINION_BIND(piDeviceGetInfo);
    PINION_BIND_AS(piDeviceRetain, ignore_count);
    PINION_BIND_AS(piDeviceRelease, ignore_count);
    PINION_BIND(piextDeviceSelectBinary);
    PINION_BIND_AS(piextDeviceGetNativeHandle, get_native<Device>);
    PINION_BIND(piextDeviceCreateWithNativeHandle);
    PINION_BIND(piGetDeviceAndHostTimer);
    PINION_BIND_AS(piextEnablePeerAccess, set_peer_access<true>);
    PINION_BIND_AS(piextDisablePeerAccess, set_peer_access<false>);
    PINION_BIND(piextPeerAccessGetInfo);
}

} // namespace pinion::front::pi
