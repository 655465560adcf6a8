#include "gpu/transfer.h"

#include "gpu/memory.h"
#include "plugin/split_transfer.h"

#include <algorithm>

namespace pinion::gpu {
namespace {

using plugin::Copy;
using plugin::Place;

constexpr size_t max_pitch = INT32_MAX;

Handle array_of(const Place &place) {
    return place.is_image() ? static_cast<const Image &>(*place.mem).array() : nullptr;
}

Location location_of(const Place &place) {
    return array_of(place) ? Location{MemoryKind::array} : vendor::locate(place.address());
}

BoxSide side_of(const Place &place, MemoryKind kind, const Size3 &extent) {
    if (kind == MemoryKind::array)
        return {kind, array_of(place), place.origin, 0, 0};
    const bool is_one_row = extent[1] == 1 && extent[2] == 1;
    return {kind,
            place.address(),
            {},
            is_one_row ? extent[0] : place.row_pitch,
            extent[2] == 1 ? extent[1] : place.slice_pitch / place.row_pitch};
}

// A driver counts a slice in rows.
bool has_regular_slices(const Place &place) {
    return place.slice_pitch % place.row_pitch == 0 &&
           place.slice_pitch / place.row_pitch <= max_pitch;
}

void copy_box(const Copy &copy, const Location &from, const Location &to, Handle stream) {
    const Size3 &extent = copy.extent;
    const auto copy_part = [&](const Size3 &corner, const Size3 &size) {
        copy_box({advanced(copy.source, corner), advanced(copy.target, corner), size}, from, to,
                 stream);
    };
    const bool is_linear = from.kind != MemoryKind::array && to.kind != MemoryKind::array;
    const bool crosses_devices =
        from.kind == MemoryKind::device && to.kind == from.kind && from.ordinal != to.ordinal;
    const bool is_one_row = extent[1] == 1 && extent[2] == 1;
    if (is_one_row && is_linear) {
        vendor::copy_bytes(copy.target.address(), copy.source.address(), extent[0], stream);
    } else if (!is_one_row && (crosses_devices || (from.is_on_host() && to.is_on_host()) ||
                               std::max({copy.source.row_pitch, copy.target.row_pitch, extent[1],
                                         extent[2]}) > max_pitch)) {
        plugin::for_each_row(extent, [&](const Size3 &row) { copy_part(row, {extent[0], 1, 1}); });
    } else if (extent[2] > 1 &&
               !(has_regular_slices(copy.source) && has_regular_slices(copy.target))) {
        for (size_t z = 0; z < extent[2]; ++z)
            copy_part({0, 0, z}, {extent[0], extent[1], 1});
    } else {
        vendor::copy_box(side_of(copy.target, to.kind, extent),
                         side_of(copy.source, from.kind, extent), extent, stream);
    }
}

// Fills with elements of one size, if the pattern is a run of equal ones and the row is aligned.
template <class Element>
bool fill_row(const Call<int(Handle, Element, size_t, Handle)> &call, const plugin::Fill &fill,
              size_t width, Handle stream) {
    constexpr size_t size = sizeof(Element);
    const std::byte *pattern = fill.pattern.data();
    if (fill.pattern_size % size != 0 ||
        reinterpret_cast<uintptr_t>(fill.target.address()) % size != 0 ||
        !std::equal(pattern + size, pattern + fill.pattern_size, pattern))
        return false;
    Element element;
    std::memcpy(&element, pattern, size);
    call(fill.target.address(), element, width / size, stream);
    return true;
}

std::byte *device_address(const plugin::Map &map) {
    return map.buffer->address() + map.mapping->offset;
}

} // namespace

void transfer(const Copy &copy, Handle stream) {
    const auto &[source, target, extent] = copy;
    if (source.base && target.base && is_contiguous(source, extent) &&
        is_contiguous(target, extent))
        vendor::copy_bytes(target.address(), source.address(), plugin::volume(extent), stream);
    else
        copy_box(copy, location_of(source), location_of(target), stream);
}

void transfer(const plugin::Fill &fill, Handle stream) {
    const bool is_linear = fill.target.base != nullptr;
    const Size3 extent = is_linear && is_contiguous(fill.target, fill.extent)
                             ? Size3{plugin::volume(fill.extent), 1, 1}
                             : fill.extent;
    const auto copy = [&](const Copy &step) { transfer(step, stream); };
    if (is_linear && (fill_row(driver.fill_32, fill, extent[0], stream) ||
                      fill_row(driver.fill_8, fill, extent[0], stream) ||
                      fill_row(driver.fill_16, fill, extent[0], stream)))
        plugin::replicate(fill.target, extent[0], extent, copy);
    else
        plugin::fill_by_copying(fill, extent, copy);
}

// Pinned memory is mapped where it is.
void transfer(const plugin::Map &map, Handle stream) {
    plugin::Mapping &mapping = *map.mapping;
    if (mapping.pointer() == device_address(map))
        return;
    if (mapping.reads())
        vendor::copy_bytes(mapping.pointer(), device_address(map), mapping.size, stream);
    mapping.state = plugin::Mapping::State::copied;
}

void transfer(const plugin::Unmap &unmap, Handle stream) {
    plugin::Mapping &mapping = *unmap.mapping;
    if (mapping.state == plugin::Mapping::State::copied && mapping.writes())
        vendor::copy_bytes(device_address(unmap), mapping.pointer(), mapping.size, stream);
}

void transfer(const plugin::Hint &hint, int ordinal, Handle stream) {
    struct Meaning {
        unsigned flag;
        Advice advice;
        bool is_about_host;
    };
    constexpr Meaning meanings[] = {
        {PI_MEM_ADVICE_CUDA_SET_READ_MOSTLY, set_read_mostly, false},
        {PI_MEM_ADVICE_CUDA_UNSET_READ_MOSTLY, unset_read_mostly, false},
        {PI_MEM_ADVICE_CUDA_SET_PREFERRED_LOCATION, set_preferred_location, false},
        {PI_MEM_ADVICE_CUDA_UNSET_PREFERRED_LOCATION, unset_preferred_location, false},
        {PI_MEM_ADVICE_CUDA_SET_ACCESSED_BY, set_accessed_by, false},
        {PI_MEM_ADVICE_CUDA_UNSET_ACCESSED_BY, unset_accessed_by, false},
        {PI_MEM_ADVICE_CUDA_SET_PREFERRED_LOCATION_HOST, set_preferred_location, true},
        {PI_MEM_ADVICE_CUDA_UNSET_PREFERRED_LOCATION_HOST, unset_preferred_location, true},
        {PI_MEM_ADVICE_CUDA_SET_ACCESSED_BY_HOST, set_accessed_by, true},
        {PI_MEM_ADVICE_CUDA_UNSET_ACCESSED_BY_HOST, unset_accessed_by, true},
    };
    constexpr unsigned reset = PI_MEM_ADVICE_CUDA_UNSET_READ_MOSTLY |
                               PI_MEM_ADVICE_CUDA_UNSET_PREFERRED_LOCATION |
                               PI_MEM_ADVICE_CUDA_UNSET_ACCESSED_BY;

    if (hint.size == 0 || hint.advice == PI_MEM_ADVICE_UNKNOWN ||
        vendor::locate(hint.pointer).kind != MemoryKind::managed)
        return;
    if (!hint.advice && driver.prefetch)
        driver.prefetch(hint.pointer, hint.size, ordinal, stream);
    if (!hint.advice || !driver.advise)
        return;
    const unsigned flags = hint.advice == PI_MEM_ADVICE_RESET ? reset : unsigned{*hint.advice};
    for (const auto &[flag, advice, is_about_host] : meanings)
        if (flags & flag)
            driver.advise(hint.pointer, hint.size, advice, is_about_host ? host_ordinal : ordinal);
}

} // namespace pinion::gpu
