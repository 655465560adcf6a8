// Where CUDA and HIP really differ. src/cuda and src/hip each define all of this.
#pragma once

#include "core/objects/platform.h"
#include "gpu/kernel_list.h"
#include "gpu/shared_api.h"

#include <span>

namespace pinion::gpu {

using core::Size3;

/// The numbers by which a vendor's driver knows a device's attributes.
struct AttributeNumbers {
    int compute_units, clock_khz, memory_clock_khz, bus_width, cache_size, error_correction;
    int warp_size, group_size, registers, local_memory;
    std::array<int, 3> local_size, group_count;
    int integrated, managed, concurrent_managed, pageable, virtual_memory;
    int migration; // of managed memory, page by page, to whichever processor uses it
    int peer_atomics;
};

/// How to ask for coarse-grained memory, which a device caches like its own, and which others see
/// only after an event. A device that leaves its atomics on other memory to PCIe needs this: the
/// bus carries only add, exchange and compare-and-swap, and silently drops the rest.
struct CoarseGrain {
    unsigned pinned_flag;
    int managed_advice;
    unsigned event_flag; // writes the device's cache back
};

struct Traits {
    const char *api; // CUDA or HIP
    const char *vendor;
    pi_uint32 vendor_id;
    pi_platform_backend backend;
    uint64_t max_threads_in_dimension; // of one launch
    unsigned array_flags;              // for an array that a surface will use
    bool transfers_span_mappings;      // of virtual memory, in one call
    std::optional<CoarseGrain> coarse_grain;
    AttributeNumbers attributes;
};

/// The largest arrays that surfaces can use. All 0 on a device that has none.
struct ArrayLimits {
    Size3 flat{};
    Size3 deep{};
};

/// What a thread's calls are directed at: a context in CUDA, and a device's ordinal in HIP.
using Selection = uintptr_t;

enum class MemoryKind : uint8_t { pageable, pinned, device, managed, array };

struct Location {
    MemoryKind kind = MemoryKind::pageable;
    int ordinal = host_ordinal; // of the device, for its own memory

    bool is_on_host() const { return kind == MemoryKind::pageable || kind == MemoryKind::pinned; }
};

/// Host memory that the client has registered with the driver, from a given byte to its end.
struct Registration {
    std::byte *on_device;
    std::byte *on_host;
    size_t size;
};

/// One end of a copy of a box. Every number fits in 31 bits.
struct BoxSide {
    MemoryKind kind;
    Handle start; // an array or an address
    Size3 origin; // of the box from there: bytes, rows and slices
    size_t row_pitch;
    size_t rows_per_slice;
};

/// One launch, as a driver takes it. The parameters last only as long as the call that gives it.
struct Dispatch {
    Handle function;
    std::array<uint32_t, 3> group_count;
    std::array<uint32_t, 3> local_size;
    unsigned shared_size;
    void **parameters;
};

/// What a driver's fill repeats.
struct FillElement {
    uint32_t value;
    unsigned size; // 1, 2 or 4 bytes
};

/// Where a node is to go in a driver's graph.
struct NodePlace {
    Handle graph;
    std::span<const Handle> after; // each once

    template <class Add, class... Work>
    Handle add(const Add &call, Work... work) const {
        return call.template get<Handle>(graph, after.data(), after.size(), work...);
    }
};

/// The part of a binary that a driver is to load.
struct SelectedCode {
    std::string_view bytes;
    unsigned rating; // higher for code that suits the device better
};

namespace vendor {

extern const Traits traits;

/// Fills `driver` and starts it. Gives its version, or throws the reason why there is no device.
std::string open_driver();
std::string name_of_result(int result);

/// Such as "sm_90" or "gfx90a:sramecc+:xnack-". Up to the first colon, it is pinion-cc's target.
std::string architecture(int ordinal);
ArrayLimits array_limits(int ordinal);
/// Whether a kernel's parameters may take only about 4 KiB.
bool has_small_parameter_space(int ordinal);

Selection selection_of(Handle context, int ordinal);
Selection selected();
void select(Selection selection);
/// The device of a client's context.
int ordinal_of(Handle context);

// The rest is about the selected device.

/// Succeeds if access is already as wanted.
void set_peer_access(Selection peer, bool enabled);
Location locate(const void *pointer);
/// Returns nothing for memory that is not registered, or if the driver treats registered memory
/// like its own allocations.
std::optional<Registration> registration_at(const void *pointer);
Handle create_surface(Handle array);
/// Between any two kinds of linear memory.
void copy_bytes(void *target, const void *source, size_t size, Handle stream);
/// Rewrites the linear side of a copy to or from an array into a form that the driver handles
/// correctly. Returns nothing if there is no such form.
std::optional<BoxSide> linear_side_for_array(const BoxSide &linear, size_t pixel_size);
/// Never between two devices, nor from host memory to host memory.
void copy_box(const BoxSide &target, const BoxSide &source, const Size3 &extent, Handle stream);

/// Whether the driver has every call on graphs that the backend makes.
bool has_graphs();
Handle add_kernel_node(const NodePlace &place, const Dispatch &dispatch);
void update_kernel_node(Handle executable, Handle node, const Dispatch &dispatch);
// For these two, the memory is pinned, managed or the device's own, and the size fits in 31 bits.
Handle add_copy_node(const NodePlace &place, void *target, const void *source, size_t size);
Handle add_fill_node(const NodePlace &place, void *target, FillElement element, size_t count);

/// Throws PI_ERROR_INVALID_BINARY, with the reason, unless some of `binary` runs on the device.
SelectedCode select_code(std::string_view binary, const std::string &architecture);
/// `code` outlives the module. What the driver has to say goes to `log`, also when this throws.
Handle load_module(const std::string &code, std::string &log);
/// For a module with no manifest. `code` is empty if a client loaded the module.
KernelList list_kernels(std::string_view code, Handle module);

} // namespace vendor
} // namespace pinion::gpu
