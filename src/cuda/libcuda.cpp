// Binding libcuda. It still exports the names of CUDA 3.1 with their 32-bit arguments, so every
// suffix is spelled out. These are the symbols of CUDA 11.8, which 12 and 13 keep.
#include "cuda/libcuda.h"

#include "gpu/binder.h"
#include "support/settings.h"

#include <cudaTypedefs.h>

namespace pinion::gpu {
namespace {

using cuda::cu;

static_assert(agree(invalid_value, CUDA_ERROR_INVALID_VALUE, out_of_memory,
                    CUDA_ERROR_OUT_OF_MEMORY, not_found, CUDA_ERROR_NOT_FOUND, not_ready,
                    CUDA_ERROR_NOT_READY, peer_already_enabled,
                    CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED, peer_not_enabled,
                    CUDA_ERROR_PEER_ACCESS_NOT_ENABLED));
static_assert(agree(stream_non_blocking, CU_STREAM_NON_BLOCKING, event_without_timing,
                    CU_EVENT_DISABLE_TIMING, host_portable_and_mapped,
                    CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP, managed_for_all_streams,
                    CU_MEM_ATTACH_GLOBAL, host_ordinal, CU_DEVICE_CPU, set_read_mostly,
                    CU_MEM_ADVISE_SET_READ_MOSTLY, unset_accessed_by,
                    CU_MEM_ADVISE_UNSET_ACCESSED_BY));
static_assert(agree(max_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, static_shared_size,
                    CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, private_size,
                    CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, max_dynamic_shared_size,
                    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES));
static_assert(agree(sizeof(ArrayShape), sizeof(CUDA_ARRAY3D_DESCRIPTOR),
                    offsetof(ArrayShape, channels), offsetof(CUDA_ARRAY3D_DESCRIPTOR, NumChannels),
                    unsigned_8, CU_AD_FORMAT_UNSIGNED_INT8, signed_8, CU_AD_FORMAT_SIGNED_INT8,
                    float_16, CU_AD_FORMAT_HALF, float_32, CU_AD_FORMAT_FLOAT));

static_assert(agree(sizeof(PhysicalProperties), sizeof(CUmemAllocationProp),
                    offsetof(PhysicalProperties, place), offsetof(CUmemAllocationProp, location),
                    PhysicalProperties{}.type, CU_MEM_ALLOCATION_TYPE_PINNED, DevicePlace{}.type,
                    CU_MEM_LOCATION_TYPE_DEVICE, sizeof(Access), sizeof(CUmemAccessDesc),
                    read_access, CU_MEM_ACCESS_FLAGS_PROT_READ, read_write_access,
                    CU_MEM_ACCESS_FLAGS_PROT_READWRITE, minimum_granularity,
                    CU_MEM_ALLOC_GRANULARITY_MINIMUM));

SharedLibrary open_library() {
    const std::optional<std::string> chosen = setting("PINION_CUDA_DRIVER");
    try {
        return SharedLibrary(chosen.value_or("libcuda.so.1"));
    } catch (const Error &error) {
        fail(PI_ERROR_DEVICE_NOT_FOUND, "{}: {}",
             chosen ? "PINION_CUDA_DRIVER cannot be opened" : "NVIDIA's driver is not installed",
             error.what());
    }
}

void bind_shared_calls(const Binder &binder) {
    PINION_REQUIRED(driver.device_count, cuDeviceGetCount);
    PINION_REQUIRED(driver.device_name, cuDeviceGetName);
    PINION_REQUIRED(driver.device_memory, cuDeviceTotalMem_v2);
    PINION_REQUIRED(driver.device_attribute, cuDeviceGetAttribute);
    PINION_OPTIONAL(driver.device_uuid, cuDeviceGetUuid_v2);
    PINION_OPTIONAL(driver.device_address, cuDeviceGetPCIBusId);
    PINION_OPTIONAL(driver.can_access_peer, cuDeviceCanAccessPeer);
    PINION_OPTIONAL(driver.peer_attribute, cuDeviceGetP2PAttribute);
    PINION_REQUIRED(driver.retain_primary_context, cuDevicePrimaryCtxRetain);
    PINION_REQUIRED(driver.release_primary_context, cuDevicePrimaryCtxRelease_v2);

    PINION_REQUIRED(driver.memory_info, cuMemGetInfo_v2);
    PINION_REQUIRED(driver.allocate, cuMemAlloc_v2);
    PINION_REQUIRED(driver.allocate_pinned, cuMemHostAlloc);
    PINION_OPTIONAL(driver.allocate_managed, cuMemAllocManaged);
    PINION_REQUIRED(driver.free, cuMemFree_v2);
    PINION_REQUIRED(driver.free_pinned, cuMemFreeHost);
    PINION_OPTIONAL(driver.address_range, cuMemGetAddressRange_v2);
    PINION_OPTIONAL(driver.create_array, cuArray3DCreate_v2);
    PINION_OPTIONAL(driver.destroy_array, cuArrayDestroy);
    PINION_OPTIONAL(driver.destroy_surface, cuSurfObjectDestroy);

    PINION_OPTIONAL(driver.granularity, cuMemGetAllocationGranularity);
    PINION_OPTIONAL(driver.reserve_addresses, cuMemAddressReserve);
    PINION_OPTIONAL(driver.free_addresses, cuMemAddressFree);
    PINION_OPTIONAL(driver.create_physical, cuMemCreate);
    PINION_OPTIONAL(driver.release_physical, cuMemRelease);
    PINION_OPTIONAL(driver.map, cuMemMap);
    PINION_OPTIONAL(driver.set_access, cuMemSetAccess);
    PINION_OPTIONAL(driver.unmap, cuMemUnmap);

    PINION_REQUIRED(driver.create_stream, cuStreamCreateWithPriority);
    PINION_REQUIRED(driver.destroy_stream, cuStreamDestroy_v2);
    PINION_REQUIRED(driver.synchronize_stream, cuStreamSynchronize);
    PINION_REQUIRED(driver.stream_wait, cuStreamWaitEvent);
    PINION_REQUIRED(driver.fill_8, cuMemsetD8Async);
    PINION_REQUIRED(driver.fill_16, cuMemsetD16Async);
    PINION_REQUIRED(driver.fill_32, cuMemsetD32Async);
    // In CUDA 13's header, these two names stand for later forms.
    binder.optional<PFN_cuMemPrefetchAsync_v8000>(driver.prefetch, "cuMemPrefetchAsync");
    binder.optional<PFN_cuMemAdvise_v8000>(driver.advise, "cuMemAdvise");

    PINION_REQUIRED(driver.create_event, cuEventCreate);
    PINION_REQUIRED(driver.destroy_event, cuEventDestroy_v2);
    PINION_REQUIRED(driver.record_event, cuEventRecord);
    PINION_REQUIRED(driver.query_event, cuEventQuery);
    PINION_REQUIRED(driver.synchronize_event, cuEventSynchronize);
    binder.optional<PFN_cuEventElapsedTime_v2000>(driver.elapsed_time, "cuEventElapsedTime");

    PINION_REQUIRED(driver.unload_module, cuModuleUnload);
    PINION_REQUIRED(driver.find_function, cuModuleGetFunction);
    PINION_REQUIRED(driver.find_variable, cuModuleGetGlobal_v2);
    PINION_REQUIRED(driver.function_attribute, cuFuncGetAttribute);
    PINION_REQUIRED(driver.set_function_attribute, cuFuncSetAttribute);
    PINION_REQUIRED(driver.launch, cuLaunchKernel);
}

void bind_own_calls(const Binder &binder) {
    PINION_REQUIRED(cu.init, cuInit);
    PINION_REQUIRED(cu.version, cuDriverGetVersion);
    PINION_REQUIRED(cu.error_name, cuGetErrorName);
    PINION_REQUIRED(cu.current_context, cuCtxGetCurrent);
    PINION_REQUIRED(cu.set_context, cuCtxSetCurrent);
    binder.optional<PFN_cuCtxGetDevice_v2000>(cu.context_device, "cuCtxGetDevice");
    PINION_OPTIONAL(cu.enable_peer, cuCtxEnablePeerAccess);
    PINION_OPTIONAL(cu.disable_peer, cuCtxDisablePeerAccess);
    PINION_REQUIRED(cu.pointer_attributes, cuPointerGetAttributes);
    PINION_OPTIONAL(cu.create_surface, cuSurfObjectCreate);
    PINION_REQUIRED(cu.copy_bytes, cuMemcpyAsync);
    PINION_REQUIRED(cu.copy_box, cuMemcpy3DAsync_v2);
    PINION_REQUIRED(cu.load_module, cuModuleLoadDataEx);
    PINION_OPTIONAL(cu.function_count, cuModuleGetFunctionCount);
    PINION_OPTIONAL(cu.list_functions, cuModuleEnumerateFunctions);
    PINION_OPTIONAL(cu.function_name, cuFuncGetName);
    PINION_OPTIONAL(cu.parameter_info, cuFuncGetParamInfo);
}

void bind_graphs(const Binder &binder) {
    PINION_OPTIONAL(driver.create_graph, cuGraphCreate);
    PINION_OPTIONAL(driver.destroy_graph, cuGraphDestroy);
    PINION_OPTIONAL(driver.add_empty_node, cuGraphAddEmptyNode);
    PINION_OPTIONAL(driver.instantiate_graph, cuGraphInstantiateWithFlags);
    PINION_OPTIONAL(driver.destroy_executable, cuGraphExecDestroy);
    PINION_OPTIONAL(driver.launch_graph, cuGraphLaunch);
    PINION_OPTIONAL(cu.add_copy_node, cuGraphAddMemcpyNode);
    PINION_OPTIONAL(cu.add_fill_node, cuGraphAddMemsetNode);
    // Since CUDA 12, the header makes these two names stand for forms with a longer struct.
    binder.optional<PFN_cuGraphAddKernelNode_v10000>(cu.add_kernel_node, "cuGraphAddKernelNode");
    binder.optional<PFN_cuGraphExecKernelNodeSetParams_v10010>(cu.update_kernel_node,
                                                               "cuGraphExecKernelNodeSetParams");
}

const char *advice_on(CUresult result) {
    switch (result) {
    case CUDA_ERROR_STUB_LIBRARY: return "this libcuda is the toolkit's stub, not NVIDIA's driver";
    case CUDA_ERROR_NO_DEVICE: return "no NVIDIA GPU is visible; see also CUDA_VISIBLE_DEVICES";
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
    case CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE:
        return "libcuda does not match the kernel's module; after an upgrade, reboot";
    default: return "the driver does not start";
    }
}

} // namespace

std::string vendor::open_driver() {
    const Binder binder(open_library());
    bind_own_calls(binder);
    bind_shared_calls(binder);
    bind_graphs(binder);
    if (const CUresult result = cu.init.raw(0); result != CUDA_SUCCESS)
        fail(PI_ERROR_DEVICE_NOT_FOUND, "{}: cuInit gave {} ({})", advice_on(result),
             name_of_result(result), int{result});
    const int version = cu.version.get<int>();
    return format("{}.{}", version / 1000, version % 1000 / 10);
}

// The toolkit's stub answers even this call with an error.
std::string vendor::name_of_result(int result) {
    const char *name = nullptr;
    const bool is_known = cu.error_name.raw(static_cast<CUresult>(result), &name) == CUDA_SUCCESS;
    return is_known && name ? name : "an error";
}

} // namespace pinion::gpu
