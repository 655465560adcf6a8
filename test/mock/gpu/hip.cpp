// The mock's libamdhip64.so, for the major version MOCK_HIP. Most of it is declared by the real
// header. What HIP 6 changed is laid out here by offsets, which owe nothing to the plugin's
// structs.
#include "core.h"

#include "executor/amdgpu/program.h"
#include "formats/bytes.h"
#include "formats/elf_file.h"
#include "support/file.h"

#include <fnmatch.h>
#include <hip/hip_runtime_api.h>
#include <nlohmann/json.hpp>
#include <sys/mman.h>

#undef hipGetDeviceProperties

using namespace mock;
using pinion::read_at;

// Three unlike devices: the second has waves of 32, and the third no images.
const Model mock::model{.is_hip = true,
                        .name = "Mock HIP GPU",
                        .architecture = MOCK_HIP == 5   ? "gfx90a:sramecc+:xnack-"
                                        : MOCK_HIP == 6 ? "gfx1100"
                                                        : "gfx942:sramecc+:xnack-",
                        .warp_size = MOCK_HIP == 6 ? 32 : 64,
                        .shared_size = 64 << 10,
                        .default_shared_size = 64 << 10,
                        .has_arrays = MOCK_HIP != 7};

namespace {

using Body = const std::function<void()> &;

enum MemoryType : int {
    host_type = MOCK_HIP == 5 ? 0 : 1,
    device_type = MOCK_HIP == 5 ? 1 : 2,
    array_type = MOCK_HIP == 5 ? 2 : 10,
};

// The rules that depend on this are those of AMD's source, the repository ROCm/clr.
int release() {
    return gpu_mock.hip_release ? gpu_mock.hip_release : MOCK_HIP * 100 + 2;
}

const char *architecture() {
    return gpu_mock.hip_architecture ? gpu_mock.hip_architecture : model.architecture;
}

void react_to_faulting_kernel() {
    if (release() < 700) {
        std::fprintf(stderr, "%s: a kernel has faulted, and HIP aborts before 7\n", model.name);
        std::abort();
    }
    call(Needs::nothing, false, [] {
        for (int ordinal = 0; ordinal < MOCK_DEVICES; ++ordinal)
            device(ordinal).fault = illegal_address;
    });
}

thread_local hipError_t last_error = hipSuccess;

hipError_t result_of(int code) {
    const auto result = static_cast<hipError_t>(code);
    if (code == illegal_address)
        react_to_faulting_kernel();
    if (release() < 700 || (result != hipSuccess && result != hipErrorNotReady))
        last_error = result;
    return result;
}
hipError_t anytime(Body body) {
    return result_of(call(Needs::nothing, false, body));
}
hipError_t switching(Body body) {
    return result_of(call(Needs::init, false, body));
}
hipError_t querying(Body body) {
    return result_of(query(body));
}
hipError_t working(Body body) {
    return result_of(work(body));
}
hipError_t tidying(Body body) {
    return result_of(tidy(body));
}

template <class T>
void give(T *result, Handle handle) {
    *result = static_cast<T>(handle);
}

int attribute_value(hipDeviceAttribute_t attribute) {
    if (constexpr int has_virtual_memory = 89;
        MOCK_HIP >= 6 && int{attribute} == has_virtual_memory)
        return 1;
    switch (attribute) {
    case hipDeviceAttributeMultiprocessorCount: return 104;
    case hipDeviceAttributeClockRate: return 1'700'000;
    case hipDeviceAttributeMemoryClockRate: return 1'600'000;
    case hipDeviceAttributeMemoryBusWidth: return 4096;
    case hipDeviceAttributeL2CacheSize: return 8 << 20;
    case hipDeviceAttributeWarpSize: return model.warp_size;
    case hipDeviceAttributeMaxSharedMemoryPerBlock: return static_cast<int>(model.shared_size);
    case hipDeviceAttributeImageSupport: return model.has_arrays;
    case hipDeviceAttributeMaxThreadsPerBlock:
    case hipDeviceAttributeMaxBlockDimX:
    case hipDeviceAttributeMaxBlockDimY: return 1024;
    case hipDeviceAttributeMaxBlockDimZ: return 64;
    case hipDeviceAttributeMaxGridDimX: return INT32_MAX;
    case hipDeviceAttributeMaxGridDimY:
    case hipDeviceAttributeMaxGridDimZ: return 65535;
    case hipDeviceAttributeMaxRegistersPerBlock: return 65536;
    case hipDeviceAttributeMaxTexture2DWidth:
    case hipDeviceAttributeMaxTexture2DHeight:
    case hipDeviceAttributeMaxTexture3DWidth:
    case hipDeviceAttributeMaxTexture3DHeight: return 16384;
    case hipDeviceAttributeMaxTexture3DDepth: return 8192;
    case hipDeviceAttributeManagedMemory:
    case hipDeviceAttributeConcurrentManagedAccess: return 1; // one fact, under two names
    case hipDeviceAttributePageableMemoryAccess: return gpu_mock.has_xnack;
    case hipDeviceAttributeEccEnabled:
    case hipDeviceAttributeIntegrated: return 0;
    default: throw invalid_value;
    }
}

void write_properties(void *properties, size_t size, size_t architecture_offset) {
    std::memset(properties, '?', size);
    write_text(static_cast<char *>(properties) + architecture_offset, 256, architecture());
}

// HIP_MEMCPY3D has two sides, of 56 bytes in HIP 5 and 80 later, and then the extent.
using Count = std::conditional_t<MOCK_HIP == 5, uint32_t, uint64_t>;
constexpr size_t side_size = 32 + 6 * sizeof(Count);

Size3 counts_at(std::string_view bytes) {
    const auto [x, y, z] = read_at<std::array<Count, 3>>(bytes, 0);
    return {x, y, z};
}

BoxSide side_at(std::string_view bytes) {
    constexpr size_t type_offset = 4 * sizeof(Count);
    const int type = read_at<int>(bytes, type_offset);
    const auto [host, address, array] = read_at<std::array<Handle, 3>>(bytes, type_offset + 8);
    const auto [pitch, height] = read_at<std::array<Count, 2>>(bytes, type_offset + 32);
    require(type == host_type || type == device_type || type == array_type, invalid_value);
    return {type == array_type  ? Kind::array
            : type == host_type ? Kind::pageable
                                : Kind::device,
            type == array_type  ? array
            : type == host_type ? host
                                : address,
            counts_at(bytes),
            read_at<Count>(bytes, 3 * sizeof(Count)),
            pitch,
            height};
}

// Host memory that the client has registered. It is known by two addresses, each with one of these.
struct Registered : Memory {
    std::byte *on_host = nullptr;
    std::byte *on_device = nullptr;
};

// Where HIP really copies to or from, when the other side is an array.
BoxSide facing_array(BoxSide side, const BoxSide &other) {
    if (side.kind == Kind::array || other.kind != Kind::array)
        return side;
    if (const auto memory = memory_at(side.start); memory && release() < 601)
        side.start = memory->start;
    const size_t pixel_size = object<Array>(const_cast<void *>(other.start))->pixel_size;
    const auto *start =
        static_cast<const std::byte *>(side.start) + std::exchange(side.origin[0], 0);
    side.start = start - reinterpret_cast<uintptr_t>(start) % std::min<size_t>(pixel_size, 4);
    side.row_pitch -= side.row_pitch % pixel_size;
    return side;
}

// hipMemAllocationProp, as HIP 6 has it: a type, handle types, and then a location.
int ordinal_in(const hipMemAllocationProp *properties) {
    const auto [type, handles, kind, ordinal] =
        read_at<std::array<int, 4>>(endless_from(properties), 0);
    if (MOCK_HIP == 5)
        break_rule("HIP 5.2 was asked for virtual memory, which it cannot say that it has");
    require(type == hipMemAllocationTypePinned && kind == hipMemLocationTypeDevice, invalid_value);
    return ordinal_of(context_of(ordinal));
}

Work work_of(const hipKernelNodeParams &p) {
    return launch_work(p.func, {p.gridDim.x, p.gridDim.y, p.gridDim.z},
                       {p.blockDim.x, p.blockDim.y, p.blockDim.z}, p.sharedMemBytes, p.kernelParams,
                       p.extra);
}

hipError_t adding(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after, size_t count,
                  const std::function<Work()> &make_work) {
    const ExclusiveUse use(graph);
    return working([&] { give(node, add_node(graph, after, count, make_work())); });
}

// pinion-cc keeps its IR in a section, with PINION_EMBED_IR. For other code, MOCK_IR may name a
// file.
std::shared_ptr<Code> code_of(std::string_view elf) {
    if (const std::optional<std::string_view> ir = pinion::ElfFile(elf).section(".llvmbc"))
        return amdgpu::load(*ir);
    const char *path = std::getenv("MOCK_IR");
    return path ? amdgpu::load(pinion::File::open(path).contents()) : code_that_cannot_run(elf);
}

// By the table in LLVM's guide to its AMDGPU back end, and the cards that ROCm has added since.
bool is_own_family(std::string_view generic) {
    const std::map<std::string_view, const char *> families{{"gfx9-generic", "gfx90[02469c]*"},
                                                            {"gfx10-1-generic", "gfx101[0-3]*"},
                                                            {"gfx10-3-generic", "gfx103[0-6]*"},
                                                            {"gfx11-generic", "gfx11[05][0-3]*"},
                                                            {"gfx12-generic", "gfx120[01]*"}};
    return release() >= 604 && families.contains(generic) &&
           fnmatch(families.at(generic), architecture(), 0) == 0;
}

// The metadata is the first note, after a header of 12 bytes and the name "AMDGPU".
Image read_code_object(const void *start) {
    require(endless_from(start).starts_with(ELFMAG), invalid_image);
    const std::string_view elf = elf_at(start);
    const std::string_view notes = *pinion::ElfFile(elf).section(".note");
    const size_t at = notes.find("AMDGPU");
    const auto metadata =
        nlohmann::json::from_msgpack(notes.substr(at + 8, read_at<uint32_t>(notes, at - 8)));
    const std::string target = metadata.at("amdhsa.target");
    for (const std::string_view part : pinion::split(&target[target.find("gfx")], ':'))
        require(std::ranges::count(pinion::split(architecture(), ':'), part) != 0 ||
                    is_own_family(part),
                no_binary_for_gpu);

    Image image{elf, {}, code_of(elf)};
    for (const nlohmann::json &facts : metadata.at("amdhsa.kernels")) {
        Kernel &kernel = image.kernels[facts.at(".name")];
        kernel.static_shared_size = facts.at(".group_segment_fixed_size");
        kernel.max_threads = facts.at(".max_flat_workgroup_size");
        for (const nlohmann::json &parameter : facts.value(".args", nlohmann::json::array()))
            if (parameter.at(".value_kind").get<std::string>().find("hidden") != 0)
                kernel.parameter_sizes.push_back(parameter.at(".size"));
    }
    return image;
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

// HIP 5.2 exports these two with C++ names, and later versions with C names.
#if MOCK_HIP == 5
#define SURFACE_SYMBOL(plain, mangled) __asm__(mangled)
#else
#define SURFACE_SYMBOL(plain, mangled) __asm__(plain)
#endif
hipError_t mock_create_surface(Handle *, const hipResourceDesc *)
    SURFACE_SYMBOL("hipCreateSurfaceObject",
                   "_Z22hipCreateSurfaceObjectPP13__hip_surfacePK15hipResourceDesc");
hipError_t mock_destroy_surface(Handle)
    SURFACE_SYMBOL("hipDestroySurfaceObject", "_Z23hipDestroySurfaceObjectP13__hip_surface");

hipError_t mock_create_surface(Handle *surface, const hipResourceDesc *resource) {
    return working([&] {
        require(resource->resType == hipResourceTypeArray, invalid_value);
        *surface = create_surface(resource->res.array.array);
    });
}
hipError_t mock_destroy_surface(Handle surface) {
    return tidying([&] { destroy_surface(surface); });
}

hipError_t mock_old_properties(void *, int) __asm__("hipGetDeviceProperties");
hipError_t mock_old_properties(void *properties, int /*ordinal*/) {
    return querying([&] { write_properties(properties, 792, 396); });
}
#if MOCK_HIP >= 6
hipError_t mock_properties(void *, int) __asm__("hipGetDevicePropertiesR0600");
hipError_t mock_properties(void *properties, int /*ordinal*/) {
    return querying([&] { write_properties(properties, 1472, 1160); });
}
#endif

extern "C" {

hipError_t hipInit(unsigned flags) {
    return anytime([&] { init(flags); });
}
hipError_t hipRuntimeGetVersion(int *version) {
    return anytime(
        [&] { *version = release() / 100 * 10'000'000 + release() % 100 * 100'000 + 1; });
}
const char *hipGetErrorName(hipError_t result) {
    return result == hipErrorOutOfMemory      ? "hipErrorOutOfMemory"
           : result == hipErrorIllegalAddress ? "hipErrorIllegalAddress"
                                              : "hipErrorUnknown";
}
hipError_t hipGetLastError() {
    return std::exchange(last_error, hipSuccess);
}

hipError_t hipGetDeviceCount(int *count) {
    return querying([&] { *count = MOCK_DEVICES; });
}
hipError_t hipDeviceGetName(char *name, int capacity, hipDevice_t ordinal) {
    return querying([&] { write_text(name, capacity, format("{} {}", model.name, ordinal)); });
}
hipError_t hipDeviceTotalMem(size_t *size, hipDevice_t /*ordinal*/) {
    return querying([&] { *size = gpu_mock.memory_size; });
}
hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int /*ordinal*/) {
    return querying([&] { *value = attribute_value(attribute); });
}
hipError_t hipDeviceGetUuid(hipUUID *uuid, hipDevice_t ordinal) {
    return querying([&] { write_text(uuid->bytes, 16, format("mock-hip-{:06}", ordinal)); });
}
hipError_t hipDeviceGetPCIBusId(char *text, int capacity, int ordinal) {
    return querying([&] { write_text(text, capacity, format("0000:1{}:00.0", ordinal + 1)); });
}
hipError_t hipDeviceCanAccessPeer(int *can, int ordinal, int peer) {
    return querying([&] { *can = ordinal != peer; });
}
hipError_t hipDeviceGetP2PAttribute(int *value, hipDeviceP2PAttr attribute, int, int) {
    return querying([&] {
        *value = attribute == hipDevP2PAttrAccessSupported ||
                 attribute == hipDevP2PAttrNativeAtomicSupported; // which means PCIe's three
    });
}

hipError_t hipDevicePrimaryCtxRetain(hipCtx_t *context, hipDevice_t ordinal) {
    return querying([&] { give(context, retain_context(ordinal)); });
}
hipError_t hipDevicePrimaryCtxRelease(hipDevice_t ordinal) {
    return switching([&] { release_context(ordinal); });
}
hipError_t hipGetDevice(int *ordinal) {
    return switching([&] { *ordinal = current_ordinal(); });
}
hipError_t hipSetDevice(int ordinal) {
    return switching([&] { context_stack().back() = ordinal_of(context_of(ordinal)); });
}
hipError_t hipDeviceEnablePeerAccess(int peer, unsigned /*flags*/) {
    return working([&] { set_peer_access(peer, true); });
}
hipError_t hipDeviceDisablePeerAccess(int peer) {
    return tidying([&] { set_peer_access(peer, false); });
}

hipError_t hipMemGetInfo(size_t *free, size_t *total) {
    return working([&] {
        *total = gpu_mock.memory_size;
        *free = *total - device(current_ordinal()).used;
    });
}
hipError_t hipMalloc(void **address, size_t size) {
    return working([&] { *address = allocate(Kind::device, size); });
}
hipError_t hipHostMalloc(void **address, size_t size, unsigned flags) {
    return working([&] {
        require((flags & ~hipHostMallocNonCoherent) ==
                    (hipHostMallocPortable | hipHostMallocMapped),
                invalid_value);
        *address = allocate(Kind::pinned, size);
        if (*address)
            memory_at(*address)->is_coarse_grained = flags & hipHostMallocNonCoherent;
    });
}
// Only for whole pages of a shared mapping, which can be given a second address.
hipError_t hipHostRegister(void *address, size_t size, unsigned /*flags*/) {
    return working([&] {
        void *alias = mremap(address, 0, size, MREMAP_MAYMOVE);
        require(alias != MAP_FAILED, invalid_value);
        for (void *start : {address, alias}) {
            const auto memory = std::make_shared<Registered>();
            memory->kind = Kind::pinned;
            memory->start = static_cast<std::byte *>(start);
            memory->size = size;
            memory->on_host = static_cast<std::byte *>(address);
            memory->on_device = static_cast<std::byte *>(alias);
            add_object(memory, start);
        }
    });
}
hipError_t hipHostUnregister(void *address) {
    return tidying([&] {
        const auto memory = object<Registered>(address);
        destroy_when_idle(memory->on_host);
        destroy_when_idle(memory->on_device);
        munmap(memory->on_device, memory->size);
    });
}
hipError_t hipMallocManaged(void **address, size_t size, unsigned flags) {
    return working([&] {
        require(flags == hipMemAttachGlobal, invalid_value);
        *address = allocate(Kind::managed, size);
    });
}
hipError_t hipFree(void *address) {
    return tidying([&] { free_memory(address, false); });
}
hipError_t hipHostFree(void *address) {
    return tidying([&] { free_memory(address, true); });
}
hipError_t hipMemGetAddressRange(hipDeviceptr_t *base, size_t *size, hipDeviceptr_t address) {
    return working([&] {
        const auto memory = memory_at(address);
        require(memory != nullptr, not_found);
        *base = dynamic_cast<Registered *>(memory.get()) ? nullptr : memory->start;
        *size = memory->size;
    });
}
hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *address) {
    return working([&] {
        const auto memory = memory_at(address);
        require(memory || MOCK_HIP >= 6, invalid_value);
        *attributes = {};
        if (!memory)
            return;
        const int type = memory->kind == Kind::device ? device_type : host_type;
        std::memcpy(attributes, &type, sizeof type);
        attributes->device = memory->ordinal;
        attributes->isManaged = memory->kind == Kind::managed;
        if (memory->kind == Kind::pinned && memory->is_coarse_grained)
            attributes->allocationFlags = hipHostMallocNonCoherent;
        if (const auto *registered = dynamic_cast<Registered *>(memory.get())) {
            const auto offset = static_cast<const std::byte *>(address) - memory->start;
            attributes->hostPointer = registered->on_host + offset;
            attributes->devicePointer = registered->on_device + offset;
        }
    });
}
hipError_t hipPointerGetAttribute(void *answer, hipPointer_attribute attribute,
                                  hipDeviceptr_t address) {
    return working([&] {
        const auto memory = memory_at(address);
        require(memory && attribute == HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR, invalid_value);
        const auto *registered = dynamic_cast<Registered *>(memory.get());
        *static_cast<void **>(answer) = registered ? registered->on_host : memory->start;
    });
}
hipError_t hipMemRangeGetAttribute(void *answer, size_t /*answer_size*/,
                                   hipMemRangeAttribute attribute, const void *address,
                                   size_t /*size*/) {
    return working([&] {
        const auto memory = memory_at(address);
        require(memory && attribute == hipMemRangeAttributeCoherencyMode, invalid_value);
        *static_cast<int *>(answer) = memory->is_coarse_grained
                                          ? hipMemRangeCoherencyModeCoarseGrain
                                          : hipMemRangeCoherencyModeFineGrain;
    });
}
hipError_t hipArray3DCreate(hipArray_t *array, const HIP_ARRAY3D_DESCRIPTOR *shape) {
    return working([&] {
        require(release() >= 507 || !(shape->Flags & hipArraySurfaceLoadStore), not_supported);
        give(array, create_array({shape->Width, shape->Height, shape->Depth}, shape->Format,
                                 shape->NumChannels, shape->Flags));
    });
}
hipError_t hipArrayDestroy(hipArray_t array) {
    return tidying([&] { destroy_array(array); });
}

hipError_t hipMemGetAllocationGranularity(size_t *size, const hipMemAllocationProp *properties,
                                          hipMemAllocationGranularity_flags) {
    return querying([&] {
        ordinal_in(properties);
        *size = granularity;
    });
}
hipError_t hipMemAddressReserve(void **address, size_t size, size_t alignment, void *,
                                unsigned long long flags) {
    return working([&] { *address = reserve_addresses(size, alignment, flags); });
}
hipError_t hipMemAddressFree(void *address, size_t size) {
    return tidying([&] { free_addresses(address, size); });
}
hipError_t hipMemCreate(hipMemGenericAllocationHandle_t *memory, size_t size,
                        const hipMemAllocationProp *properties, unsigned long long flags) {
    return working([&] { give(memory, create_physical(size, ordinal_in(properties), flags)); });
}
hipError_t hipMemRelease(hipMemGenericAllocationHandle_t memory) {
    return tidying([&] { release_physical(memory); });
}
hipError_t hipMemMap(void *address, size_t size, size_t offset,
                     hipMemGenericAllocationHandle_t memory, unsigned long long flags) {
    return working([&] { map(address, size, offset, memory, flags); });
}
hipError_t hipMemSetAccess(void *address, size_t size, const hipMemAccessDesc *list, size_t count) {
    return working([&] {
        for (size_t i = 0; i < count; ++i)
            set_access(address, size, list[i].location.id, list[i].flags);
    });
}
hipError_t hipMemUnmap(void *address, size_t size) {
    return tidying([&] { unmap(address, size); });
}

hipError_t hipMemcpyAsync(void *target, const void *source, size_t size, hipMemcpyKind kind,
                          hipStream_t stream) {
    return working([&] {
        require(kind == hipMemcpyDefault, invalid_value);
        copy_bytes(target, source, size, stream);
    });
}
hipError_t hipDrvMemcpy3DAsync(const HIP_MEMCPY3D *copy, hipStream_t stream) {
    const std::string_view bytes = endless_from(copy);
    return working([&] {
        const BoxSide source = side_at(bytes);
        const BoxSide target = side_at(bytes.substr(side_size));
        copy_box(facing_array(target, source), facing_array(source, target),
                 counts_at(bytes.substr(2 * side_size)), stream);
    });
}
hipError_t hipMemsetD8Async(void *target, unsigned char value, size_t count, hipStream_t stream) {
    return working([&] { fill(target, value, 1, count, stream); });
}
hipError_t hipMemsetD16Async(void *target, unsigned short value, size_t count, hipStream_t stream) {
    return working([&] { fill(target, value, 2, count, stream); });
}
hipError_t hipMemsetD32Async(void *target, int value, size_t count, hipStream_t stream) {
    return working([&] { fill(target, static_cast<uint32_t>(value), 4, count, stream); });
}
hipError_t hipMemPrefetchAsync(const void *address, size_t size, int ordinal, hipStream_t) {
    return working([&] { hint(address, size, ordinal); });
}
hipError_t hipMemAdvise(const void *address, size_t size, hipMemoryAdvise advice, int ordinal) {
    return working([&] {
        if (advice == hipMemAdviseSetCoarseGrain) {
            const auto memory = object<Memory>(const_cast<void *>(address));
            require(memory->kind == Kind::managed && size == memory->size, invalid_value);
            memory->is_coarse_grained = true;
            return;
        }
        require(advice >= hipMemAdviseSetReadMostly && advice <= hipMemAdviseUnsetAccessedBy,
                invalid_value);
        hint(address, size, ordinal);
    });
}

hipError_t hipStreamCreateWithPriority(hipStream_t *stream, unsigned flags, int /*priority*/) {
    return working([&] { give(stream, create_stream(flags)); });
}
hipError_t hipStreamDestroy(hipStream_t stream) {
    return tidying([&] { destroy_stream(stream); });
}
hipError_t hipStreamSynchronize(hipStream_t stream) {
    return tidying([&] { synchronize_stream(stream); });
}
hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
    return working([&] { wait_for_event(stream, event, flags); });
}
hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) {
    return working([&] {
        // HIP 5.4 then leaves a kernel's writes to coarse-grained memory in the device's cache.
        if (release() < 506 && flags == hipEventDisableTiming)
            note_broken_rule("an event that only orders work does not release to the system");
        give(event, create_event(!(flags & hipEventDisableTiming)));
    });
}
hipError_t hipEventDestroy(hipEvent_t event) {
    return tidying([&] { destroy_event(event); });
}
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
    return working([&] { record_event(event, stream); });
}
hipError_t hipEventQuery(hipEvent_t event) {
    return tidying([&] { query_event(event); });
}
hipError_t hipEventSynchronize(hipEvent_t event) {
    return tidying([&] { synchronize_event(event); });
}
hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start, hipEvent_t end) {
    return working([&] { *milliseconds = elapsed_time(start, end); });
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
    return working([&] { give(module, load_module(read_code_object(image))); });
}
hipError_t hipModuleUnload(hipModule_t module) {
    return tidying([&] { unload_module(module); });
}
hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
    return working([&] { give(function, find_function(module, name)); });
}
hipError_t hipModuleGetGlobal(void **address, size_t *size, hipModule_t module, const char *name) {
    return working([&] { *address = find_variable(module, name, size); });
}
hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute,
                               hipFunction_t function) {
    return working([&] { *value = function_attribute(attribute, function); });
}
hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned x, unsigned y, unsigned z,
                                 unsigned width, unsigned height, unsigned depth,
                                 unsigned shared_size, hipStream_t stream, void **parameters,
                                 void **extra) {
    return working([&] {
        launch(function, {x, y, z}, {width, height, depth}, shared_size, stream, parameters, extra);
    });
}

hipError_t hipGraphCreate(hipGraph_t *graph, unsigned flags) {
    return working([&] {
        if (MOCK_HIP == 5)
            break_rule("HIP 5 was asked for a graph, which it offers only as a beta");
        give(graph, create_graph(flags));
    });
}
hipError_t hipGraphDestroy(hipGraph_t graph) {
    return tidying([&] { destroy_graph(graph); });
}
hipError_t hipGraphAddEmptyNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *after,
                                size_t count) {
    return adding(node, graph, after, count, [] { return Work{}; });
}
hipError_t hipGraphAddKernelNode(hipGraphNode_t *node, hipGraph_t graph,
                                 const hipGraphNode_t *after, size_t count,
                                 const hipKernelNodeParams *parameters) {
    return adding(node, graph, after, count, [&] { return work_of(*parameters); });
}
hipError_t hipGraphAddMemcpyNode1D(hipGraphNode_t *node, hipGraph_t graph,
                                   const hipGraphNode_t *after, size_t count, void *target,
                                   const void *source, size_t size, hipMemcpyKind kind) {
    return adding(node, graph, after, count, [&] {
        require(kind == hipMemcpyDefault, invalid_value);
        return copy_work(target, source, size);
    });
}
hipError_t hipGraphAddMemsetNode(hipGraphNode_t *node, hipGraph_t graph,
                                 const hipGraphNode_t *after, size_t count,
                                 const hipMemsetParams *p) {
    return adding(node, graph, after, count, [&] {
        require(p->width != 0, invalid_value);
        require(p->height == 1, not_supported); // by the mock
        return fill_work(p->dst, p->value, p->elementSize, p->width);
    });
}
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *executable, hipGraph_t graph,
                                        unsigned long long flags) {
    const ExclusiveUse use(graph);
    return working([&] { give(executable, instantiate_graph(graph, flags)); });
}
hipError_t hipGraphExecDestroy(hipGraphExec_t executable) {
    return tidying([&] { destroy_executable(executable); });
}
hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                           const hipKernelNodeParams *parameters) {
    const ExclusiveUse use(executable);
    return working([&] { update_kernel_node(executable, node, work_of(*parameters)); });
}
hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream) {
    const ExclusiveUse use(executable);
    return working([&] { launch_graph(executable, stream); });
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
