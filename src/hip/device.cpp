// How HIP describes a device, and directs a thread's calls at one.
#include "gpu/primary_context.h"
#include "hip/libamdhip.h"

namespace pinion::gpu {
namespace {

using hip::runtime;

template <class Properties>
std::string architecture_in(int ordinal) {
    const auto properties = runtime.device_properties.get<Properties>(ordinal);
    return {properties.architecture,
            strnlen(properties.architecture, sizeof properties.architecture)};
}

} // namespace

const Traits vendor::traits{
    .api = "HIP",
    .vendor = "AMD",
    .vendor_id = 0x1002,
    .backend = PI_EXT_PLATFORM_BACKEND_HIP,
    .max_threads_in_dimension = UINT32_MAX,
    .array_flags = hipArrayDefault, // HIP refuses hipArraySurfaceLoadStore before 5.7
    .transfers_span_mappings = false,
    .coarse_grain =
        CoarseGrain{hipHostMallocNonCoherent, hipMemAdviseSetCoarseGrain, hipEventReleaseToSystem},
    .attributes =
        {
            .compute_units = hipDeviceAttributeMultiprocessorCount,
            .clock_khz = hipDeviceAttributeClockRate,
            .memory_clock_khz = hipDeviceAttributeMemoryClockRate,
            .bus_width = hipDeviceAttributeMemoryBusWidth,
            .cache_size = hipDeviceAttributeL2CacheSize,
            .error_correction = hipDeviceAttributeEccEnabled,
            .warp_size = hipDeviceAttributeWarpSize,
            .group_size = hipDeviceAttributeMaxThreadsPerBlock,
            .registers = hipDeviceAttributeMaxRegistersPerBlock,
            .local_memory = hipDeviceAttributeMaxSharedMemoryPerBlock,
            .local_size = {hipDeviceAttributeMaxBlockDimX, hipDeviceAttributeMaxBlockDimY,
                           hipDeviceAttributeMaxBlockDimZ},
            .group_count = {hipDeviceAttributeMaxGridDimX, hipDeviceAttributeMaxGridDimY,
                            hipDeviceAttributeMaxGridDimZ},
            .integrated = hipDeviceAttributeIntegrated,
            .managed = hipDeviceAttributeManagedMemory,
            .concurrent_managed = hipDeviceAttributeConcurrentManagedAccess,
            .pageable = hipDeviceAttributePageableMemoryAccess,
            .virtual_memory = hip::virtual_memory_attribute,
            .migration = hipDeviceAttributePageableMemoryAccess, // which tells of XNACK
            .peer_atomics = hipDevP2PAttrNativeAtomicSupported,
        },
};

std::string vendor::architecture(int ordinal) {
    return runtime.has_layouts_of_6() ? architecture_in<hip::DeviceProperties6>(ordinal)
                                      : architecture_in<hip::DeviceProperties5>(ordinal);
}

// A surface is a texture to the hardware, and HIP 5 knows only the limits of those.
ArrayLimits vendor::array_limits(int ordinal) {
    const auto read = [&](int number) {
        return static_cast<size_t>(driver.device_attribute.get<int>(number, ordinal));
    };
    if (!runtime.create_surface || read(hipDeviceAttributeImageSupport) == 0)
        return {};
    return {
        {read(hipDeviceAttributeMaxTexture2DWidth), read(hipDeviceAttributeMaxTexture2DHeight), 1},
        {read(hipDeviceAttributeMaxTexture3DWidth), read(hipDeviceAttributeMaxTexture3DHeight),
         read(hipDeviceAttributeMaxTexture3DDepth)}};
}

bool vendor::has_small_parameter_space(int /*ordinal*/) {
    return false;
}

Selection vendor::selection_of(Handle /*context*/, int ordinal) {
    return static_cast<Selection>(ordinal);
}

Selection vendor::selected() {
    return static_cast<Selection>(runtime.current_device.get<int>());
}

void vendor::select(Selection selection) {
    runtime.set_device(static_cast<int>(selection));
}

// A context is only another name for a device, so retaining one costs nothing.
int vendor::ordinal_of(Handle context) {
    for (int ordinal = 0, count = driver.device_count.get<int>(); ordinal < count; ++ordinal)
        if (PrimaryContext(ordinal).handle() == context)
            return ordinal;
    fail(PI_ERROR_INVALID_CONTEXT, "{} is not the primary context of any device", context);
}

void vendor::set_peer_access(Selection peer, bool enabled) {
    if (enabled)
        runtime.enable_peer.tolerating(peer_already_enabled, static_cast<int>(peer), 0);
    else
        runtime.disable_peer.tolerating(peer_not_enabled, static_cast<int>(peer));
}

} // namespace pinion::gpu
