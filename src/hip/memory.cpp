// HIP's forms of the calls on memory.
#include "hip/libamdhip.h"

#include <algorithm>

namespace pinion::gpu {
namespace {

using hip::runtime;

const hip::MemoryTypes &memory_types() {
    return runtime.has_layouts_of_6() ? hip::memory_types_6 : hip::memory_types_5;
}

// To HIP's copies, pinned memory is device memory. If told otherwise, HIP 5 loses its address.
template <class Size>
typename hip::BoxCopy<Size>::Side side_of(const BoxSide &side) {
    const auto narrow = [](size_t value) { return static_cast<Size>(value); };
    const auto start_if = [&](bool is_used) { return is_used ? side.start : nullptr; };
    const bool is_array = side.kind == MemoryKind::array;
    const bool is_host = side.kind == MemoryKind::pageable;
    return {narrow(side.origin[0]),
            narrow(side.origin[1]),
            narrow(side.origin[2]),
            0,
            is_array  ? memory_types().array
            : is_host ? memory_types().host
                      : memory_types().device,
            start_if(is_host),
            start_if(!is_array && !is_host),
            start_if(is_array),
            narrow(side.row_pitch),
            narrow(side.rows_per_slice)};
}

template <class Size>
void copy_box_as(const BoxSide &target, const BoxSide &source, const Size3 &extent, Handle stream) {
    const hip::BoxCopy<Size> copy{side_of<Size>(source), side_of<Size>(target),
                                  static_cast<Size>(extent[0]), static_cast<Size>(extent[1]),
                                  static_cast<Size>(extent[2])};
    runtime.copy_box(&copy, stream);
}

} // namespace

// For memory that it does not know, HIP 5 returns an error, and HIP 6 a special type.
Location vendor::locate(const void *pointer) {
    hip::PointerAttributes attributes{};
    if (!runtime.pointer_attributes.tolerating(invalid_value, &attributes, pointer))
        return {};
    if (attributes.is_managed)
        return {MemoryKind::managed};
    if (attributes.type == memory_types().device)
        return {MemoryKind::device, attributes.ordinal};
    return {attributes.type == memory_types().host ? MemoryKind::pinned : MemoryKind::pageable};
}

// For registered memory, hipMemGetAddressRange returns the size but a null start.
std::optional<Registration> vendor::registration_at(const void *pointer) {
    auto *address = const_cast<void *>(pointer);
    size_t size = 0;
    if (locate(pointer).kind != MemoryKind::pinned ||
        driver.address_range.get<Handle>(&size, address))
        return std::nullopt;
    const auto attributes = runtime.pointer_attributes.get<hip::PointerAttributes>(pointer);
    auto *on_host = static_cast<std::byte *>(attributes.on_host);
    const auto *start =
        runtime.pointer_attribute.get<std::byte *>(HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR, address);
    return Registration{static_cast<std::byte *>(attributes.on_device), on_host,
                        size - static_cast<size_t>(on_host - start)};
}

Handle vendor::create_surface(Handle array) {
    hipResourceDesc resource{};
    resource.resType = hipResourceTypeArray;
    resource.res.array.array = static_cast<hipArray_t>(array);
    return runtime.create_surface.get<Handle>(&resource);
}

void vendor::copy_bytes(void *target, const void *source, size_t size, Handle stream) {
    runtime.copy_bytes(target, source, size, hipMemcpyDefault, stream);
}

std::optional<BoxSide> vendor::linear_side_for_array(const BoxSide &linear, size_t pixel_size) {
    // HIP's kernel for these copies counts the start in words, and the pitch in pixels. It rounds
    // both down.
    const auto address = reinterpret_cast<uintptr_t>(linear.start);
    if (address % std::min<size_t>(pixel_size, 4) != 0 || linear.row_pitch % pixel_size != 0)
        return std::nullopt;
    if (linear.kind == MemoryKind::pageable || runtime.release >= hip::Release{6, 1})
        return linear;
    // Earlier releases take any address in an allocation for its start, but do add the origin.
    BoxSide side = linear;
    size_t size = 0;
    side.start = driver.address_range.get<Handle>(&size, linear.start);
    side.origin[0] = address - reinterpret_cast<uintptr_t>(side.start);
    if (!side.start || side.origin[0] > INT32_MAX)
        return std::nullopt;
    return side;
}

void vendor::copy_box(const BoxSide &target, const BoxSide &source, const Size3 &extent,
                      Handle stream) {
    const auto copy = runtime.has_layouts_of_6() ? copy_box_as<size_t> : copy_box_as<uint32_t>;
    copy(target, source, extent, stream);
}

} // namespace pinion::gpu
