// A device: the properties that the shared checks and queries need, and what a backend adds.
#pragma once

#include "core/objects/object.h"
#include "core/objects/reply.h"
#include "support/arithmetic.h"

#include <array>
#include <string>
#include <vector>

namespace pinion::core {

class Platform;

using Size3 = std::array<size_t, 3>;

/// SIZE_MAX if it overflows.
constexpr size_t volume(const Size3 &size) {
    return saturating_multiply(saturating_multiply(size[0], size[1]), size[2]);
}

inline constexpr pi_memory_order_capabilities all_memory_orders =
    PI_MEMORY_ORDER_RELAXED | PI_MEMORY_ORDER_ACQUIRE | PI_MEMORY_ORDER_RELEASE |
    PI_MEMORY_ORDER_ACQ_REL | PI_MEMORY_ORDER_SEQ_CST;
inline constexpr pi_memory_scope_capabilities scopes_in_device =
    PI_MEMORY_SCOPE_WORK_ITEM | PI_MEMORY_SCOPE_SUB_GROUP | PI_MEMORY_SCOPE_WORK_GROUP |
    PI_MEMORY_SCOPE_DEVICE;

struct DeviceProperties {
    pi_device_type type = 0;
    std::string name;
    std::string vendor;
    pi_uint32 vendor_id = 0;
    std::string driver_version;
    std::string extensions;
    std::string il_version; // empty if the device takes no SPIR-V
    pi_uint32 compute_units = 1;
    pi_uint32 clock_mhz = 0;
    pi_uint32 vector_bytes = 0; // the width of a SIMD register, or 0 on a scalar device

    // These two apply to atomic operations and to fences alike.
    pi_memory_order_capabilities memory_orders = all_memory_orders;
    pi_memory_scope_capabilities memory_scopes = scopes_in_device;

    uint64_t memory_size = 0;
    uint64_t max_allocation = 0;
    uint64_t cache_size = 0;
    uint64_t local_memory_size = 0;
    bool shares_host_memory = false;

    size_t max_group_size = 0;
    Size3 max_local_size{};
    Size3 max_group_count{SIZE_MAX, SIZE_MAX, SIZE_MAX};
    std::vector<size_t> sub_group_sizes; // smallest first; empty if the device has no sub-groups

    // A kernel may reach all of these limits at once.
    size_t max_parameter_size = 4096;
    pi_uint32 max_read_images = 128;
    pi_uint32 max_written_images = 64; // those that are write-only and read-write together
    pi_uint32 max_samplers = 32;

    // In pixels, and all 0 on a device with no images.
    Size3 max_image_2d{};
    Size3 max_image_3d{};
    size_t max_image_buffer_size = 0;
    size_t max_image_array_size = 0; // in layers

    pi_usm_capabilities host_usm = 0;
    pi_usm_capabilities device_usm = 0;
    pi_usm_capabilities shared_usm = 0;
    pi_usm_capabilities system_usm = 0; // for memory from malloc

    bool has_images() const { return max_image_2d[0] != 0; }
};

struct VirtualMemoryProperties {
    size_t granularity = 0; // 0 if the device has none
    bool aliases_cohere = false;
};

class Device : public Object {
public:
    static constexpr Kind kind{"device", PI_ERROR_INVALID_DEVICE};

    Platform &platform() const { return platform_; }
    const DeviceProperties &properties() const { return properties_; }

    /// Answers a query from `properties`. An override answers what it knows better, and calls this
    /// for the rest.
    virtual void describe(pi_device_info query, const Reply &reply);

    /// Nanoseconds on the clock that profiling uses.
    virtual uint64_t time();

    virtual VirtualMemoryProperties virtual_memory() { return {}; }

    /// The device's target name for pinion-cc. Empty if its driver does the compiling.
    virtual std::string compiler_target() const { return ""; }
    /// Whether it can run kernels with checks in them.
    virtual bool checks_kernels() const { return false; }
    /// Everything about the device and its compiler that could change a build's result. It is part
    /// of the cache key.
    virtual std::string build_identity() const;

    /// Whether the device accepts SPIR-V, and the compiler that it needs for that is installed.
    bool can_build_spirv() const;
    /// How well a native binary suits the device. Higher is better, and 0 means that it cannot run.
    virtual unsigned rate_binary(std::string_view binary) const = 0;
    /// Throws PI_ERROR_INVALID_BINARY, with the reason, for a binary that plainly cannot be built.
    virtual void check_binary(std::string_view binary) const = 0;

    /// Whether this device can reach the USM of another of its platform, or run atomics on it.
    virtual bool supports_peer(Device & /*peer*/, pi_peer_attr /*what*/) { return false; }
    /// Called only for a supported peer.
    virtual void set_peer_access(Device & /*peer*/, bool /*enabled*/) {}

protected:
    Device(Platform &platform, DeviceProperties properties)
        : Object(kind), platform_(platform), properties_(std::move(properties)) {}

private:
    Platform &platform_;
    DeviceProperties properties_;
};

/// The pointers stay valid because the list's owner holds the devices' platform.
using Devices = std::vector<Device *>;

} // namespace pinion::core
