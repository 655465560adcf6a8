// The calls that CUDA's driver API and HIP share. They differ in name, but not in how they are
// made.
#pragma once

#include "support/error.h"

#include <cstddef>
#include <cstdint>

namespace pinion::gpu {

/// A context, stream, event, module, function, graph, node, array or surface, or a device address.
using Handle = void *;

/// The results that mean the same to both vendors, and that the backend tells apart.
enum Result : int {
    success = 0,
    invalid_value = 1,
    out_of_memory = 2,
    not_found = 500,
    not_ready = 600,
    peer_already_enabled = 704,
    peer_not_enabled = 705,
};

/// Throws the PI error that stands for a driver's result, with the driver's name for it.
[[noreturn]] void fail_in_driver(int result, const char *call);
/// Clears the driver's last error, so that a failure of ours does not surface in the application's
/// own calls.
void clear_last_error(int result) noexcept;

template <class Signature>
struct Call;

template <class Status, class... Parameters>
struct Call<Status(Parameters...)> {
    /// False for an optional call that the driver lacks.
    explicit operator bool() const { return raw != nullptr; }

    void operator()(Parameters... arguments) const { tolerating(success, arguments...); }

    /// False if the result is `expected` and not success. Throws on any other failure.
    bool tolerating(int expected, Parameters... arguments) const {
        if (!raw)
            fail(PI_ERROR_UNSUPPORTED_FEATURE, "the driver lacks {}", name);
        const auto result = static_cast<int>(raw(arguments...));
        if (result == success) [[likely]]
            return true;
        if (result != expected)
            fail_in_driver(result, name);
        clear_last_error(result);
        return false;
    }

    /// For a call whose first parameter receives the answer.
    template <class T, class... Args>
    T get(Args... arguments) const {
        T answer{};
        (*this)(&answer, arguments...);
        return answer;
    }

    Status (*raw)(Parameters...) = nullptr;
    const char *name = "this call";
};

using Destroy = Call<int(Handle)>;
/// Takes a place for the node, its graph, its dependencies and their count, and then what it does.
template <class... Work>
using AddNode = Call<int(Handle *, Handle, const Handle *, size_t, Work...)>;

/// Both vendors lay this out alike. A dimension that the array lacks has size 0.
struct ArrayShape {
    size_t extent[3];
    unsigned format;
    unsigned channels;
    unsigned flags;
};

/// Values that the vendors share. Each binding checks them against its header.
enum : unsigned {
    stream_non_blocking = 1,
    event_without_timing = 2,
    host_portable_and_mapped = 3,
    managed_for_all_streams = 1,
};
enum FunctionAttribute : int {
    max_threads = 0,
    static_shared_size = 1,
    private_size = 3,
    max_dynamic_shared_size = 8,
};
enum ArrayFormat : unsigned {
    unsigned_8 = 0x01,
    unsigned_16 = 0x02,
    unsigned_32 = 0x03,
    signed_8 = 0x08,
    signed_16 = 0x09,
    signed_32 = 0x0A,
    float_16 = 0x10,
    float_32 = 0x20,
};
enum Advice : int {
    set_read_mostly = 1,
    unset_read_mostly,
    set_preferred_location,
    unset_preferred_location,
    set_accessed_by,
    unset_accessed_by,
};
inline constexpr int host_ordinal = -1;

/// For virtual memory. CUDA and HIP 6 lay these out alike.
struct DevicePlace {
    int type = 1; // a device
    int ordinal;
};
struct PhysicalProperties {
    int type = 1; // pinned
    int handle_types = 0;
    DevicePlace place;
    void *unused[2] = {};
};
enum AccessFlags : int { no_access = 0, read_access = 1, read_write_access = 3 };
struct Access {
    DevicePlace place;
    AccessFlags flags;
};
inline constexpr int minimum_granularity = 0;

struct Driver {
    Call<int(int *)> device_count;
    Call<int(char *, int, int)> device_name;
    Call<int(size_t *, int)> device_memory;
    Call<int(int *, int, int)> device_attribute;
    Call<int(void *, int)> device_uuid;             // optional
    Call<int(char *, int, int)> device_address;     // optional
    Call<int(int *, int, int)> can_access_peer;     // optional
    Call<int(int *, int, int, int)> peer_attribute; // optional
    Call<int(Handle *, int)> retain_primary_context;
    Call<int(int)> release_primary_context;

    Call<int(size_t *, size_t *)> memory_info;
    Call<int(Handle *, size_t)> allocate;
    Call<int(Handle *, size_t, unsigned)> allocate_pinned;
    Call<int(Handle *, size_t, unsigned)> allocate_managed; // optional
    Destroy free;
    Destroy free_pinned;
    Call<int(Handle *, size_t *, Handle)> address_range;
    Call<int(Handle *, const ArrayShape *)> create_array; // optional, with the next two
    Destroy destroy_array;
    Destroy destroy_surface;

    // All optional.
    Call<int(size_t *, const PhysicalProperties *, int)> granularity;
    Call<int(Handle *, size_t, size_t, Handle, uint64_t)> reserve_addresses;
    Call<int(Handle, size_t)> free_addresses;
    Call<int(Handle *, size_t, const PhysicalProperties *, uint64_t)> create_physical;
    Destroy release_physical;
    Call<int(Handle, size_t, size_t, Handle, uint64_t)> map;
    Call<int(Handle, size_t, const Access *, size_t)> set_access;
    Call<int(Handle, size_t)> unmap;

    Call<int(Handle *, unsigned, int)> create_stream;
    Destroy destroy_stream;
    Call<int(Handle)> synchronize_stream;
    Call<int(Handle, Handle, unsigned)> stream_wait;
    Call<int(Handle, uint8_t, size_t, Handle)> fill_8;
    Call<int(Handle, uint16_t, size_t, Handle)> fill_16;
    Call<int(Handle, uint32_t, size_t, Handle)> fill_32;
    Call<int(const void *, size_t, int, Handle)> prefetch; // optional
    Call<int(const void *, size_t, int, int)> advise;      // optional

    Call<int(Handle *, unsigned)> create_event;
    Destroy destroy_event;
    Call<int(Handle, Handle)> record_event;
    Call<int(Handle)> query_event;
    Call<int(Handle)> synchronize_event;
    Call<int(float *, Handle, Handle)> elapsed_time;

    Destroy unload_module;
    Call<int(Handle *, Handle, const char *)> find_function;
    Call<int(Handle *, size_t *, Handle, const char *)> find_variable;
    Call<int(int *, int, Handle)> function_attribute;
    Call<int(Handle, int, int)> set_function_attribute; // where shared memory needs asking for
    Call<int(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle,
             void **, void **)>
        launch;

    // All optional.
    Call<int(Handle *, unsigned)> create_graph;
    Destroy destroy_graph;
    AddNode<> add_empty_node;
    Call<int(Handle *, Handle, uint64_t)> instantiate_graph;
    Destroy destroy_executable;
    Call<int(Handle, Handle)> launch_graph;
    bool has_graph_calls() const {
        return create_graph && destroy_graph && add_empty_node && instantiate_graph &&
               destroy_executable && launch_graph;
    }

    Call<int()> take_last_error;  // where the driver keeps one
    bool keeps_not_ready = false; // whether `not_ready` too is kept as the last error
};

/// Filled by vendor::open_driver, before there is any device.
inline constinit Driver driver;

} // namespace pinion::gpu
