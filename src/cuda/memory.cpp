// CUDA's forms of the calls on memory.
#include "cuda/libcuda.h"

namespace pinion::gpu {
namespace {

using cuda::cu;

CUmemorytype type_of(MemoryKind kind) {
    return kind == MemoryKind::array     ? CU_MEMORYTYPE_ARRAY
           : Location{kind}.is_on_host() ? CU_MEMORYTYPE_HOST
           : kind == MemoryKind::managed ? CU_MEMORYTYPE_UNIFIED
                                         : CU_MEMORYTYPE_DEVICE;
}

CUdeviceptr on_device(const void *pointer) {
    return reinterpret_cast<CUdeviceptr>(pointer);
}

} // namespace

// Unlike the call for one attribute, this one succeeds on memory that the driver does not know.
Location vendor::locate(const void *pointer) {
    unsigned type = 0;
    unsigned is_managed = 0;
    int ordinal = 0;
    CUpointer_attribute wanted[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                    CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                    CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    void *answers[] = {&type, &is_managed, &ordinal};
    cu.pointer_attributes(std::size(wanted), wanted, answers, on_device(pointer));
    if (is_managed)
        return {MemoryKind::managed};
    if (type == CU_MEMORYTYPE_DEVICE)
        return {MemoryKind::device, ordinal};
    return {type == CU_MEMORYTYPE_HOST ? MemoryKind::pinned : MemoryKind::pageable};
}

std::optional<Registration> vendor::registration_at(const void * /*pointer*/) {
    return std::nullopt;
}

Handle vendor::create_surface(Handle array) {
    CUDA_RESOURCE_DESC resource;
    std::memset(&resource, 0, sizeof resource); // the reserved words must be 0
    resource.resType = CU_RESOURCE_TYPE_ARRAY;
    resource.res.array.hArray = static_cast<CUarray>(array);
    return reinterpret_cast<Handle>(cu.create_surface.get<CUsurfObject>(&resource));
}

void vendor::copy_bytes(void *target, const void *source, size_t size, Handle stream) {
    cu.copy_bytes(on_device(target), on_device(source), size, static_cast<CUstream>(stream));
}

std::optional<BoxSide> vendor::linear_side_for_array(const BoxSide &linear, size_t /*pixel_size*/) {
    return linear;
}

// The driver reads only the field that a side's type calls for.
void vendor::copy_box(const BoxSide &target, const BoxSide &source, const Size3 &extent,
                      Handle stream) {
    const CUDA_MEMCPY3D copy{
        .srcXInBytes = source.origin[0],
        .srcY = source.origin[1],
        .srcZ = source.origin[2],
        .srcMemoryType = type_of(source.kind),
        .srcHost = source.start,
        .srcDevice = on_device(source.start),
        .srcArray = static_cast<CUarray>(source.start),
        .srcPitch = source.row_pitch,
        .srcHeight = source.rows_per_slice,
        .dstXInBytes = target.origin[0],
        .dstY = target.origin[1],
        .dstZ = target.origin[2],
        .dstMemoryType = type_of(target.kind),
        .dstHost = target.start,
        .dstDevice = on_device(target.start),
        .dstArray = static_cast<CUarray>(target.start),
        .dstPitch = target.row_pitch,
        .dstHeight = target.rows_per_slice,
        .WidthInBytes = extent[0],
        .Height = extent[1],
        .Depth = extent[2],
    };
    cu.copy_box(&copy, static_cast<CUstream>(stream));
}

} // namespace pinion::gpu
