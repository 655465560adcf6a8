// Binding libamdhip64, from HIP 5.2 to 7.
#include "hip/libamdhip.h"

#include "gpu/binder.h"
#include "support/settings.h"

#include <dlfcn.h>

#include <algorithm>

// HIP calls its contexts deprecated, but they are the native handles that PI's clients expect.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace pinion::gpu {
namespace {

using hip::runtime;

static_assert(agree(invalid_value, hipErrorInvalidValue, out_of_memory, hipErrorOutOfMemory,
                    not_found, hipErrorNotFound, not_ready, hipErrorNotReady, peer_already_enabled,
                    hipErrorPeerAccessAlreadyEnabled, peer_not_enabled,
                    hipErrorPeerAccessNotEnabled));
static_assert(agree(stream_non_blocking, hipStreamNonBlocking, event_without_timing,
                    hipEventDisableTiming, host_portable_and_mapped,
                    hipHostMallocPortable | hipHostMallocMapped, managed_for_all_streams,
                    hipMemAttachGlobal, host_ordinal, hipCpuDeviceId, set_read_mostly,
                    hipMemAdviseSetReadMostly, unset_accessed_by, hipMemAdviseUnsetAccessedBy));
static_assert(agree(max_threads, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, static_shared_size,
                    HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, private_size,
                    HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES));
static_assert(agree(sizeof(ArrayShape), sizeof(HIP_ARRAY3D_DESCRIPTOR),
                    offsetof(ArrayShape, channels), offsetof(HIP_ARRAY3D_DESCRIPTOR, NumChannels),
                    unsigned_8, HIP_AD_FORMAT_UNSIGNED_INT8, signed_8, HIP_AD_FORMAT_SIGNED_INT8,
                    float_16, HIP_AD_FORMAT_HALF, float_32, HIP_AD_FORMAT_FLOAT));

static_assert(agree(PhysicalProperties{}.type, hipMemAllocationTypePinned, DevicePlace{}.type,
                    hipMemLocationTypeDevice, sizeof(Access), sizeof(hipMemAccessDesc), read_access,
                    hipMemAccessFlagsProtRead, read_write_access, hipMemAccessFlagsProtReadWrite,
                    minimum_granularity, hipMemAllocationGranularityMinimum));
#if HIP_VERSION_MAJOR >= 6
static_assert(agree(sizeof(PhysicalProperties), sizeof(hipMemAllocationProp),
                    offsetof(PhysicalProperties, place), offsetof(hipMemAllocationProp, location),
                    hip::virtual_memory_attribute,
                    hipDeviceAttributeVirtualMemoryManagementSupported));
#endif

// Prefers a release that is loaded already. Two in one process would not know each other's memory.
SharedLibrary open_library() {
    const std::optional<std::string> chosen = setting("PINION_HIP_DRIVER");
    std::vector<std::string> names{"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
                                   "/opt/rocm/lib/libamdhip64.so"};
    std::ranges::stable_partition(names, [](const std::string &name) {
        return dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr;
    });
    std::vector<std::string> reasons;
    for (const std::string &name : chosen ? std::vector{*chosen} : names) {
        try {
            return SharedLibrary(name);
        } catch (const Error &error) {
            const std::string reason = error.what();
            const bool is_absent = reason.find(name + ": ") != std::string::npos &&
                                   reason.ends_with(errno_text(ENOENT));
            if (chosen || !is_absent)
                reasons.push_back(reason);
        }
    }
    if (reasons.empty())
        fail(PI_ERROR_DEVICE_NOT_FOUND,
             "AMD's HIP runtime is not installed: there is no libamdhip64.so.5, .6 or .7");
    fail(PI_ERROR_DEVICE_NOT_FOUND, "{} cannot be opened: {}",
         chosen ? "PINION_HIP_DRIVER" : "AMD's HIP runtime", join(reasons, "; "));
}

// The header overloads some names with templates for C++.
using Allocate = hipError_t (*)(void **, size_t);
using AllocateWithFlags = hipError_t (*)(void **, size_t, unsigned);

void bind_shared_calls(const Binder &binder) {
    PINION_REQUIRED(driver.device_count, hipGetDeviceCount);
    PINION_REQUIRED(driver.device_name, hipDeviceGetName);
    PINION_REQUIRED(driver.device_memory, hipDeviceTotalMem);
    PINION_REQUIRED(driver.device_attribute, hipDeviceGetAttribute);
    PINION_OPTIONAL(driver.device_uuid, hipDeviceGetUuid);
    PINION_OPTIONAL(driver.device_address, hipDeviceGetPCIBusId);
    PINION_OPTIONAL(driver.can_access_peer, hipDeviceCanAccessPeer);
    PINION_OPTIONAL(driver.peer_attribute, hipDeviceGetP2PAttribute);
    PINION_REQUIRED(driver.retain_primary_context, hipDevicePrimaryCtxRetain);
    PINION_REQUIRED(driver.release_primary_context, hipDevicePrimaryCtxRelease);

    PINION_REQUIRED(driver.memory_info, hipMemGetInfo);
    binder.required<decltype(Allocate{hipMalloc})>(driver.allocate, "hipMalloc");
    binder.required<decltype(AllocateWithFlags{hipHostMalloc})>(driver.allocate_pinned,
                                                                "hipHostMalloc");
    binder.optional<decltype(AllocateWithFlags{hipMallocManaged})>(driver.allocate_managed,
                                                                   "hipMallocManaged");
    PINION_REQUIRED(driver.free, hipFree);
    PINION_REQUIRED(driver.free_pinned, hipHostFree);
    PINION_OPTIONAL(driver.address_range, hipMemGetAddressRange);
    PINION_OPTIONAL(driver.create_array, hipArray3DCreate);
    PINION_OPTIONAL(driver.destroy_array, hipArrayDestroy);

    PINION_REQUIRED(driver.create_stream, hipStreamCreateWithPriority);
    PINION_REQUIRED(driver.destroy_stream, hipStreamDestroy);
    PINION_REQUIRED(driver.synchronize_stream, hipStreamSynchronize);
    PINION_REQUIRED(driver.stream_wait, hipStreamWaitEvent);
    PINION_REQUIRED(driver.fill_8, hipMemsetD8Async);
    PINION_REQUIRED(driver.fill_16, hipMemsetD16Async);
    PINION_REQUIRED(driver.fill_32, hipMemsetD32Async);
    PINION_OPTIONAL(driver.prefetch, hipMemPrefetchAsync);
    PINION_OPTIONAL(driver.advise, hipMemAdvise);

    PINION_REQUIRED(driver.create_event, hipEventCreateWithFlags);
    PINION_REQUIRED(driver.destroy_event, hipEventDestroy);
    PINION_REQUIRED(driver.record_event, hipEventRecord);
    PINION_REQUIRED(driver.query_event, hipEventQuery);
    PINION_REQUIRED(driver.synchronize_event, hipEventSynchronize);
    PINION_OPTIONAL(driver.elapsed_time, hipEventElapsedTime);

    PINION_REQUIRED(driver.unload_module, hipModuleUnload);
    PINION_REQUIRED(driver.find_function, hipModuleGetFunction);
    PINION_REQUIRED(driver.find_variable, hipModuleGetGlobal);
    PINION_REQUIRED(driver.function_attribute, hipFuncGetAttribute);
    PINION_REQUIRED(driver.launch, hipModuleLaunchKernel);
    PINION_OPTIONAL(driver.take_last_error, hipGetLastError);
}

void bind_virtual_memory(const Binder &binder) {
    PINION_OPTIONAL(driver.granularity, hipMemGetAllocationGranularity);
    PINION_OPTIONAL(driver.reserve_addresses, hipMemAddressReserve);
    PINION_OPTIONAL(driver.free_addresses, hipMemAddressFree);
    PINION_OPTIONAL(driver.create_physical, hipMemCreate);
    PINION_OPTIONAL(driver.release_physical, hipMemRelease);
    PINION_OPTIONAL(driver.map, hipMemMap);
    PINION_OPTIONAL(driver.set_access, hipMemSetAccess);
    PINION_OPTIONAL(driver.unmap, hipMemUnmap);
}

void bind_graphs(const Binder &binder) {
    PINION_OPTIONAL(driver.create_graph, hipGraphCreate);
    PINION_OPTIONAL(driver.destroy_graph, hipGraphDestroy);
    PINION_OPTIONAL(driver.add_empty_node, hipGraphAddEmptyNode);
    PINION_OPTIONAL(driver.instantiate_graph, hipGraphInstantiateWithFlags);
    PINION_OPTIONAL(driver.destroy_executable, hipGraphExecDestroy);
    PINION_OPTIONAL(driver.launch_graph, hipGraphLaunch);
    PINION_OPTIONAL(runtime.add_kernel_node, hipGraphAddKernelNode);
    PINION_OPTIONAL(runtime.add_copy_node, hipGraphAddMemcpyNode1D);
    PINION_OPTIONAL(runtime.add_fill_node, hipGraphAddMemsetNode);
    PINION_OPTIONAL(runtime.update_kernel_node, hipGraphExecKernelNodeSetParams);
}

void bind_own_calls(const Binder &binder) {
    PINION_REQUIRED(runtime.init, hipInit);
    PINION_REQUIRED(runtime.current_device, hipGetDevice);
    PINION_REQUIRED(runtime.set_device, hipSetDevice);
    PINION_OPTIONAL(runtime.enable_peer, hipDeviceEnablePeerAccess);
    PINION_OPTIONAL(runtime.disable_peer, hipDeviceDisablePeerAccess);
    PINION_REQUIRED(runtime.pointer_attributes, hipPointerGetAttributes);
    PINION_OPTIONAL(runtime.pointer_attribute, hipPointerGetAttribute);
    PINION_REQUIRED(runtime.copy_bytes, hipMemcpyAsync);
    PINION_REQUIRED(runtime.copy_box, hipDrvMemcpy3DAsync);
    PINION_REQUIRED(runtime.load_module, hipModuleLoadData);

    // In HIP 6 the plain name still fills the struct of HIP 5.
    binder.required<decltype(&hipGetDeviceProperties)>(
        runtime.device_properties,
        runtime.has_layouts_of_6() ? "hipGetDevicePropertiesR0600" : "hipGetDeviceProperties");

    // Early releases of HIP 5 export these two only as C++ functions.
    PINION_OPTIONAL(runtime.create_surface, hipCreateSurfaceObject);
    PINION_OPTIONAL(driver.destroy_surface, hipDestroySurfaceObject);
    if (runtime.create_surface)
        return;
    binder.optional<decltype(&hipCreateSurfaceObject)>(
        runtime.create_surface, "_Z22hipCreateSurfaceObjectPP13__hip_surfacePK15hipResourceDesc");
    binder.optional<decltype(&hipDestroySurfaceObject)>(
        driver.destroy_surface, "_Z23hipDestroySurfaceObjectP13__hip_surface");
}

} // namespace

std::string vendor::open_driver() {
    const Binder binder(open_library());
    PINION_REQUIRED(runtime.error_name, hipGetErrorName);
    PINION_REQUIRED(runtime.version, hipRuntimeGetVersion);
    const int number = runtime.version.get<int>();
    const hip::Release version{number / 10'000'000, number / 100'000 % 100};
    const std::string text = format("{}.{}.{}", version.first, version.second, number % 100'000);
    // Each major release has changed layouts and kept the names.
    if (version < hip::Release{5, 2} || version.first > 7)
        fail(PI_ERROR_DEVICE_NOT_FOUND, "the runtime is HIP {}, but the plugin knows 5.2 to 7",
             text);
    runtime.release = version;
    driver.keeps_not_ready = version.first < 7;
    bind_own_calls(binder);
    bind_shared_calls(binder);
    // HIP 5.2 has the same names, with another layout and no way to ask whether they work.
    if (runtime.has_layouts_of_6())
        bind_virtual_memory(binder);
    // HIP 5 calls its graphs a beta, and its fills of pinned memory go wrong.
    if (version.first >= 6)
        bind_graphs(binder);

    const int result = runtime.init.raw(0);
    if (result == hipSuccess)
        return text;
    clear_last_error(result);
    fail(PI_ERROR_DEVICE_NOT_FOUND, "{}: hipInit of HIP {} gave {} ({})",
         result == hipErrorNoDevice || result == hipErrorInvalidDevice
             ? "no AMD GPU is visible; see also HIP_VISIBLE_DEVICES, and who may use /dev/kfd"
             : "the runtime does not start",
         text, name_of_result(result), result);
}

std::string vendor::name_of_result(int result) {
    const char *name = runtime.error_name.raw(result);
    return name ? name : "an error";
}

} // namespace pinion::gpu
