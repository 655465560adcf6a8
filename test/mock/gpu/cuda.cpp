// The mock's libcuda.so.1, declared by the real cuda.h. The names from before CUDA 3.2 are missing,
// so a client that forgets a suffix finds nothing.
#include "core.h"
#include "cuda_image.h"

#include <cuda.h>

#include <cstring>

// The header makes these stand for later forms.
#undef cuEventElapsedTime
#undef cuGraphAddKernelNode
#undef cuGraphExecKernelNodeSetParams
#undef cuMemAdvise
#undef cuMemPrefetchAsync

using namespace mock;

const Model mock::model{.is_hip = false,
                        .name = "Mock CUDA GPU",
                        .architecture = "sm_86",
                        .warp_size = 32,
                        .shared_size = 99 << 10,
                        .default_shared_size = 48 << 10,
                        .has_arrays = true};

namespace {

using Body = const std::function<void()> &;

CUresult result_of(int result) {
    return static_cast<CUresult>(result);
}
CUresult anytime(Body body) {
    return result_of(call(Needs::nothing, false, body));
}
CUresult switching(Body body) {
    return result_of(call(Needs::init, false, body));
}
CUresult querying(Body body) {
    return result_of(query(body));
}
CUresult working(Body body) {
    return result_of(work(body));
}
CUresult tidying(Body body) {
    return result_of(tidy(body));
}

void *at(CUdeviceptr address) {
    return reinterpret_cast<void *>(address);
}

template <class T>
void give(T *result, Handle handle) {
    *result = reinterpret_cast<T>(handle);
}

int attribute_value(CUdevice_attribute attribute) {
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return compute_capability / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return compute_capability % 10;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return 28;
    case CU_DEVICE_ATTRIBUTE_CLOCK_RATE: return 1'500'000;
    case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE: return 7'000'000;
    case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH: return 192;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: return 3 << 20;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return model.warp_size;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
        return static_cast<int>(model.shared_size);
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y: return 1024;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z: return 64;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: return INT32_MAX;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z: return 65535;
    case CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH: return 32768;
    case CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH: return 131072;
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_HEIGHT: return 65536;
    case CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH:
    case CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_HEIGHT:
    case CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_DEPTH: return 16384;
    case CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY:
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS: return 1;
    case CU_DEVICE_ATTRIBUTE_ECC_ENABLED:
    case CU_DEVICE_ATTRIBUTE_INTEGRATED:
    case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS: return 0;
    default: throw invalid_value;
    }
}

BoxSide side_of(CUmemorytype type, const void *host, CUdeviceptr address, CUarray array,
                const Size3 &origin, size_t level, size_t pitch, size_t height) {
    require(type >= CU_MEMORYTYPE_HOST && type <= CU_MEMORYTYPE_UNIFIED, invalid_value);
    const bool is_host = type == CU_MEMORYTYPE_HOST;
    if (type == CU_MEMORYTYPE_ARRAY)
        return {Kind::array, array, origin, level};
    return {is_host ? Kind::pinned : Kind::device,
            is_host ? host : at(address),
            origin,
            level,
            pitch,
            height};
}

// The target, and then the source.
std::pair<BoxSide, BoxSide> sides_of(const CUDA_MEMCPY3D *c) {
    require(!c->reserved0 && !c->reserved1, invalid_value);
    return {side_of(c->dstMemoryType, c->dstHost, c->dstDevice, c->dstArray,
                    {c->dstXInBytes, c->dstY, c->dstZ}, c->dstLOD, c->dstPitch, c->dstHeight),
            side_of(c->srcMemoryType, c->srcHost, c->srcDevice, c->srcArray,
                    {c->srcXInBytes, c->srcY, c->srcZ}, c->srcLOD, c->srcPitch, c->srcHeight)};
}

Work work_of(const CUDA_KERNEL_NODE_PARAMS_v1 &p) {
    return launch_work(p.func, {p.gridDimX, p.gridDimY, p.gridDimZ},
                       {p.blockDimX, p.blockDimY, p.blockDimZ}, p.sharedMemBytes, p.kernelParams,
                       p.extra);
}

CUresult adding(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                const std::function<Work()> &make_work) {
    const ExclusiveUse use(graph);
    return working([&] { give(node, add_node(graph, after, count, make_work())); });
}

int ordinal_at(const CUmemLocation &location) {
    require(location.type == CU_MEM_LOCATION_TYPE_DEVICE, invalid_value);
    return ordinal_of(context_of(location.id));
}

int ordinal_in(const CUmemAllocationProp &properties) {
    require(properties.type == CU_MEM_ALLOCATION_TYPE_PINNED && !properties.win32HandleMetaData,
            invalid_value);
    return ordinal_at(properties.location);
}

void describe_pointer(CUpointer_attribute attribute, const Memory *memory, void *answer) {
    auto &value = *static_cast<int *>(answer);
    if (attribute == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
        value = !memory                        ? 0
                : memory->kind == Kind::pinned ? CU_MEMORYTYPE_HOST
                                               : CU_MEMORYTYPE_DEVICE;
    else if (attribute == CU_POINTER_ATTRIBUTE_IS_MANAGED)
        value = memory && memory->kind == Kind::managed;
    else if (attribute == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
        value = memory ? memory->ordinal : CU_DEVICE_INVALID;
    else
        throw invalid_value;
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

CUresult cuInit(unsigned flags) {
    return anytime([&] { init(flags); });
}
CUresult cuDriverGetVersion(int *version) {
    const char *chosen = std::getenv("MOCK_CUDA_VERSION");
    return anytime([&] { *version = chosen ? std::stoi(chosen) : 13000; });
}
CUresult cuGetErrorName(CUresult result, const char **name) {
    *name = result == CUDA_ERROR_OUT_OF_MEMORY     ? "CUDA_ERROR_OUT_OF_MEMORY"
            : result == CUDA_ERROR_ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS"
                                                   : nullptr;
    return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetCount(int *count) {
    return querying([&] { *count = MOCK_DEVICES; });
}
CUresult cuDeviceGetName(char *name, int capacity, CUdevice ordinal) {
    return querying([&] { write_text(name, capacity, format("{} {}", model.name, ordinal)); });
}
CUresult cuDeviceTotalMem_v2(size_t *size, CUdevice /*ordinal*/) {
    return querying([&] { *size = gpu_mock.memory_size; });
}
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice /*ordinal*/) {
    return querying([&] { *value = attribute_value(attribute); });
}
CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice ordinal) {
    return querying([&] { write_text(uuid->bytes, 16, format("mock-cuda-{:05}", ordinal)); });
}
CUresult cuDeviceGetPCIBusId(char *text, int capacity, CUdevice ordinal) {
    return querying([&] { write_text(text, capacity, format("0000:0{}:00.0", ordinal + 1)); });
}
CUresult cuDeviceCanAccessPeer(int *can, CUdevice ordinal, CUdevice peer) {
    return querying([&] { *can = ordinal != peer; });
}
CUresult cuDeviceGetP2PAttribute(int *value, CUdevice_P2PAttribute attribute, CUdevice, CUdevice) {
    return querying([&] { *value = attribute == CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED; });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice ordinal) {
    return querying([&] { give(context, retain_context(ordinal)); });
}
CUresult cuDevicePrimaryCtxRelease_v2(CUdevice ordinal) {
    return switching([&] { release_context(ordinal); });
}
CUresult cuCtxGetCurrent(CUcontext *context) {
    return switching(
        [&] { give(context, context_stack().empty() ? nullptr : context_of(current_ordinal())); });
}
CUresult cuCtxSetCurrent(CUcontext context) {
    return switching([&] {
        const int ordinal = context ? ordinal_of(context) : -1;
        if (!context_stack().empty())
            context_stack().pop_back();
        if (context)
            context_stack().push_back(ordinal);
    });
}
CUresult cuCtxPushCurrent_v2(CUcontext context) {
    return switching([&] { context_stack().push_back(ordinal_of(context)); });
}
CUresult cuCtxGetDevice(CUdevice *ordinal) {
    return working([&] { *ordinal = current_ordinal(); });
}
CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned /*flags*/) {
    return working([&] { set_peer_access(ordinal_of(peer), true); });
}
CUresult cuCtxDisablePeerAccess(CUcontext peer) {
    return tidying([&] { set_peer_access(ordinal_of(peer), false); });
}

CUresult cuMemGetInfo_v2(size_t *free, size_t *total) {
    return working([&] {
        *total = gpu_mock.memory_size;
        *free = *total - device(current_ordinal()).used;
    });
}
CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size) {
    return working([&] { give(address, allocate(Kind::device, size)); });
}
CUresult cuMemHostAlloc(void **address, size_t size, unsigned flags) {
    return working([&] {
        require(flags == (CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP), invalid_value);
        *address = allocate(Kind::pinned, size);
    });
}
CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags) {
    return working([&] {
        require(flags == CU_MEM_ATTACH_GLOBAL, invalid_value);
        give(address, allocate(Kind::managed, size));
    });
}
CUresult cuMemFree_v2(CUdeviceptr address) {
    return tidying([&] { free_memory(at(address), false); });
}
CUresult cuMemFreeHost(void *address) {
    return tidying([&] { free_memory(address, true); });
}
CUresult cuMemGetAddressRange_v2(CUdeviceptr *base, size_t *size, CUdeviceptr address) {
    return working([&] {
        const auto memory = memory_at(at(address));
        require(memory != nullptr, not_found);
        give(base, memory->start);
        *size = memory->size;
    });
}
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **answers,
                                CUdeviceptr address) {
    return working([&] {
        for (unsigned i = 0; i < count; ++i)
            describe_pointer(attributes[i], memory_at(at(address)).get(), answers[i]);
    });
}
CUresult cuArray3DCreate_v2(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *shape) {
    return working([&] {
        give(array, create_array({shape->Width, shape->Height, shape->Depth}, shape->Format,
                                 shape->NumChannels, shape->Flags));
    });
}
CUresult cuArrayDestroy(CUarray array) {
    return tidying([&] { destroy_array(array); });
}
CUresult cuSurfObjectCreate(CUsurfObject *surface, const CUDA_RESOURCE_DESC *resource) {
    return working([&] {
        require(resource->resType == CU_RESOURCE_TYPE_ARRAY && resource->flags == 0, invalid_value);
        give(surface, create_surface(resource->res.array.hArray));
    });
}
CUresult cuSurfObjectDestroy(CUsurfObject surface) {
    return tidying([&] { destroy_surface(at(surface)); });
}

CUresult cuMemGetAllocationGranularity(size_t *size, const CUmemAllocationProp *properties,
                                       CUmemAllocationGranularity_flags) {
    return querying([&] {
        ordinal_in(*properties);
        *size = granularity;
    });
}
CUresult cuMemAddressReserve(CUdeviceptr *address, size_t size, size_t alignment, CUdeviceptr,
                             unsigned long long flags) {
    return working([&] { give(address, reserve_addresses(size, alignment, flags)); });
}
CUresult cuMemAddressFree(CUdeviceptr address, size_t size) {
    return tidying([&] { free_addresses(at(address), size); });
}
CUresult cuMemCreate(CUmemGenericAllocationHandle *memory, size_t size,
                     const CUmemAllocationProp *properties, unsigned long long flags) {
    return working([&] { give(memory, create_physical(size, ordinal_in(*properties), flags)); });
}
CUresult cuMemRelease(CUmemGenericAllocationHandle memory) {
    return tidying([&] { release_physical(at(memory)); });
}
CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset,
                  CUmemGenericAllocationHandle memory, unsigned long long flags) {
    return working([&] { map(at(address), size, offset, at(memory), flags); });
}
CUresult cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc *list,
                        size_t count) {
    return working([&] {
        for (size_t i = 0; i < count; ++i)
            set_access(at(address), size, ordinal_at(list[i].location), list[i].flags);
    });
}
CUresult cuMemUnmap(CUdeviceptr address, size_t size) {
    return tidying([&] { unmap(at(address), size); });
}

CUresult cuMemcpyAsync(CUdeviceptr target, CUdeviceptr source, size_t size, CUstream stream) {
    return working([&] { copy_bytes(at(target), at(source), size, stream); });
}
CUresult cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D *c, CUstream stream) {
    return working([&] {
        const auto [target, source] = sides_of(c);
        copy_box(target, source, {c->WidthInBytes, c->Height, c->Depth}, stream);
    });
}
CUresult cuMemsetD8Async(CUdeviceptr target, unsigned char value, size_t count, CUstream stream) {
    return working([&] { fill(at(target), value, 1, count, stream); });
}
CUresult cuMemsetD16Async(CUdeviceptr target, unsigned short value, size_t count, CUstream stream) {
    return working([&] { fill(at(target), value, 2, count, stream); });
}
CUresult cuMemsetD32Async(CUdeviceptr target, unsigned value, size_t count, CUstream stream) {
    return working([&] { fill(at(target), value, 4, count, stream); });
}
CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t size, CUdevice ordinal, CUstream) {
    return working([&] { hint(at(address), size, ordinal); });
}
CUresult cuMemAdvise(CUdeviceptr address, size_t size, CUmem_advise advice, CUdevice ordinal) {
    return working([&] {
        require(advice >= CU_MEM_ADVISE_SET_READ_MOSTLY &&
                    advice <= CU_MEM_ADVISE_UNSET_ACCESSED_BY,
                invalid_value);
        hint(at(address), size, ordinal);
    });
}

CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned flags, int /*priority*/) {
    return working([&] { give(stream, create_stream(flags)); });
}
CUresult cuStreamDestroy_v2(CUstream stream) {
    return tidying([&] { destroy_stream(stream); });
}
CUresult cuStreamSynchronize(CUstream stream) {
    return tidying([&] { synchronize_stream(stream); });
}
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    return working([&] { wait_for_event(stream, event, flags); });
}
CUresult cuEventCreate(CUevent *event, unsigned flags) {
    return working([&] { give(event, create_event(!(flags & CU_EVENT_DISABLE_TIMING))); });
}
CUresult cuEventDestroy_v2(CUevent event) {
    return tidying([&] { destroy_event(event); });
}
CUresult cuEventRecord(CUevent event, CUstream stream) {
    return working([&] { record_event(event, stream); });
}
CUresult cuEventQuery(CUevent event) {
    return tidying([&] { query_event(event); });
}
CUresult cuEventSynchronize(CUevent event) {
    return tidying([&] { synchronize_event(event); });
}
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
    return working([&] { *milliseconds = elapsed_time(start, end); });
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
    std::string log;
    const CUresult result =
        working([&] { give(module, load_module(read_cuda_image(image, log))); });
    std::map<CUjit_option, void *> given;
    for (unsigned i = 0; i < count; ++i)
        given[options[i]] = values[i];
    const auto capacity = reinterpret_cast<uintptr_t>(given[CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES]);
    write_text(static_cast<char *>(given[CU_JIT_ERROR_LOG_BUFFER]), static_cast<int>(capacity),
               log);
    return result;
}
CUresult cuModuleUnload(CUmodule module) {
    return tidying([&] { unload_module(module); });
}
CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    return working([&] { give(function, find_function(module, name)); });
}
CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *size, CUmodule module,
                              const char *name) {
    return working([&] { give(address, find_variable(module, name, size)); });
}
CUresult cuModuleGetFunctionCount(unsigned *count, CUmodule module) {
    return working([&] { *count = static_cast<unsigned>(functions_of(module).size()); });
}
CUresult cuModuleEnumerateFunctions(CUfunction *functions, unsigned count, CUmodule module) {
    return working([&] {
        for (unsigned i = 0; i < count; ++i)
            give(&functions[i], functions_of(module).at(i));
    });
}
CUresult cuFuncGetName(const char **name, CUfunction function) {
    return working([&] { *name = object<Function>(function)->name.c_str(); });
}
CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t * /*offset*/, size_t *size) {
    return working([&] {
        const std::vector<size_t> &sizes = object<Function>(function)->kernel.parameter_sizes;
        require(index < sizes.size(), invalid_value);
        *size = sizes[index];
    });
}
CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
    return working([&] { *value = function_attribute(attribute, function); });
}
CUresult cuFuncSetAttribute(CUfunction handle, CUfunction_attribute attribute, int value) {
    return working([&] {
        const auto function = object<Function>(handle);
        require(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && value >= 0 &&
                    function->kernel.static_shared_size + value <= model.shared_size,
                invalid_value);
        function->max_dynamic_shared_size = value;
    });
}
CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned width,
                        unsigned height, unsigned depth, unsigned shared_size, CUstream stream,
                        void **parameters, void **extra) {
    return working([&] {
        launch(function, {x, y, z}, {width, height, depth}, shared_size, stream, parameters, extra);
    });
}

CUresult cuGraphCreate(CUgraph *graph, unsigned flags) {
    return working([&] { give(graph, create_graph(flags)); });
}
CUresult cuGraphDestroy(CUgraph graph) {
    return tidying([&] { destroy_graph(graph); });
}
CUresult cuGraphAddEmptyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                             size_t count) {
    return adding(node, graph, after, count, [] { return Work{}; });
}
CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                              size_t count, const CUDA_KERNEL_NODE_PARAMS_v1 *parameters) {
    return adding(node, graph, after, count, [&] { return work_of(*parameters); });
}
CUresult cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                              size_t count, const CUDA_MEMCPY3D *c, CUcontext context) {
    return adding(node, graph, after, count, [&] {
        require(ordinal_of(context) == current_ordinal(), invalid_value);
        const auto [target, source] = sides_of(c);
        return copy_work(target, source, {c->WidthInBytes, c->Height, c->Depth});
    });
}
CUresult cuGraphAddMemsetNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                              size_t count, const CUDA_MEMSET_NODE_PARAMS *p, CUcontext context) {
    return adding(node, graph, after, count, [&] {
        require(ordinal_of(context) == current_ordinal() && p->width != 0, invalid_value);
        require(p->height == 1, not_supported); // by the mock
        return fill_work(at(p->dst), p->value, p->elementSize, p->width);
    });
}
CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph,
                                     unsigned long long flags) {
    const ExclusiveUse use(graph);
    return working([&] { give(executable, instantiate_graph(graph, flags)); });
}
CUresult cuGraphExecDestroy(CUgraphExec executable) {
    return tidying([&] { destroy_executable(executable); });
}
CUresult cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS_v1 *parameters) {
    const ExclusiveUse use(executable);
    return working([&] { update_kernel_node(executable, node, work_of(*parameters)); });
}
CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
    const ExclusiveUse use(executable);
    return working([&] { launch_graph(executable, stream); });
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
