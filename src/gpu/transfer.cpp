#include "gpu/transfer.h"

#include "core/memory/split_transfer.h"
#include "gpu/memory.h"
#include "gpu/virtual_memory.h"

#include <algorithm>

namespace pinion::gpu {
namespace {

using core::Copy;
using core::Place;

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

// A driver takes the slice pitch as a whole number of rows.
bool has_regular_slices(const Place &place) {
    return place.slice_pitch % place.row_pitch == 0 &&
           place.slice_pitch / place.row_pitch <= max_pitch;
}

bool spans_mappings(const Place &place, const Size3 &extent) {
    const size_t size =
        extent[0] + (extent[1] - 1) * place.row_pitch + (extent[2] - 1) * place.slice_pitch;
    return place.base && size_within_mapping(place.address(), size) != size;
}

void copy_bytes(std::byte *target, const std::byte *source, size_t size, Handle stream) {
    for (size_t done = 0, part = 0; done < size; done += part) {
        part = size_within_mapping(source + done, size_within_mapping(target + done, size - done));
        vendor::copy_bytes(target + done, source + done, part, stream);
    }
}

// The last resort between an array and linear memory. It waits for the stream.
void copy_through_device(const Copy &copy, Handle stream) {
    const auto &[source, target, extent] = copy;
    const auto release = [&](Handle block) {
        driver.synchronize_stream.raw(stream);
        driver.free.raw(block);
    };
    const std::unique_ptr<void, decltype(release)> block(
        driver.allocate.get<Handle>(core::volume(extent)), release);
    const Place packed{
        {}, static_cast<std::byte *>(block.get()), {}, extent[0], extent[0] * extent[1]};
    transfer(Copy{source, packed, extent}, stream);
    transfer(Copy{packed, target, extent}, stream);
}

// For a box with regular slices, which only spans mappings if its other end is an array.
void copy_whole_box(const Copy &copy, MemoryKind from, MemoryKind to, Handle stream) {
    BoxSide source = side_of(copy.source, from, copy.extent);
    BoxSide target = side_of(copy.target, to, copy.extent);
    if (const bool reads = from == MemoryKind::array; reads != (to == MemoryKind::array)) {
        const auto &image = static_cast<const Image &>(*(reads ? copy.source : copy.target).mem);
        BoxSide &linear = reads ? target : source;
        const auto accepted = vendor::linear_side_for_array(linear, image.layout().pixel_size);
        if (!accepted || spans_mappings(reads ? copy.target : copy.source, copy.extent))
            return copy_through_device(copy, stream);
        linear = *accepted;
    }
    vendor::copy_box(target, source, copy.extent, stream);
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
        copy_bytes(copy.target.address(), copy.source.address(), extent[0], stream);
    } else if (!is_one_row && (crosses_devices || (from.is_on_host() && to.is_on_host()) ||
                               std::max({copy.source.row_pitch, copy.target.row_pitch, extent[1],
                                         extent[2]}) > max_pitch)) {
        core::for_each_row(extent, [&](const Size3 &row) { copy_part(row, {extent[0], 1, 1}); });
    } else if (extent[2] > 1 &&
               !(has_regular_slices(copy.source) && has_regular_slices(copy.target))) {
        for (size_t z = 0; z < extent[2]; ++z)
            copy_part({0, 0, z}, {extent[0], extent[1], 1});
    } else if (!is_one_row &&
               (spans_mappings(copy.source, extent) || spans_mappings(copy.target, extent))) {
        const size_t d = extent[2] > 1 ? 2 : 1;
        Size3 half = extent;
        Size3 rest = extent;
        Size3 middle{};
        middle[d] = half[d] /= 2;
        rest[d] -= half[d];
        copy_part({}, half);
        copy_part(middle, rest);
    } else {
        copy_whole_box(copy, from.kind, to.kind, stream);
    }
}

void fill_row(std::byte *start, FillElement element, size_t width, Handle stream) {
    for (size_t done = 0, part = 0; done < width; done += part) {
        part = size_within_mapping(start + done, width - done);
        if (element.size == 4)
            driver.fill_32(start + done, element.value, part / 4, stream);
        else if (element.size == 2)
            driver.fill_16(start + done, static_cast<uint16_t>(element.value), part / 2, stream);
        else
            driver.fill_8(start + done, static_cast<uint8_t>(element.value), part, stream);
    }
}

} // namespace

void transfer(const Copy &copy, Handle stream) {
    const auto &[source, target, extent] = copy;
    if (source.base && target.base && is_contiguous(source, extent) &&
        is_contiguous(target, extent))
        copy_bytes(target.address(), source.address(), core::volume(extent), stream);
    else
        copy_box(copy, location_of(source), location_of(target), stream);
}

std::optional<FillElement> element_of(const core::Fill &fill) {
    const std::byte *pattern = fill.pattern.data();
    for (const unsigned size : {4, 1, 2}) {
        if (fill.pattern_size % size == 0 &&
            reinterpret_cast<uintptr_t>(fill.target.address()) % size == 0 &&
            std::equal(pattern + size, pattern + fill.pattern_size, pattern)) {
            FillElement element{0, size};
            std::memcpy(&element.value, pattern, size);
            return element;
        }
    }
    return std::nullopt;
}

void transfer(const core::Fill &fill, Handle stream) {
    const bool is_linear = fill.target.base != nullptr;
    const Size3 extent = is_linear && is_contiguous(fill.target, fill.extent)
                             ? Size3{core::volume(fill.extent), 1, 1}
                             : fill.extent;
    const auto copy = [&](const Copy &step) { transfer(step, stream); };
    // A driver fills only memory that it knows.
    const bool is_known =
        is_linear && (fill.target.mem || location_of(fill.target).kind != MemoryKind::pageable);
    const std::optional<FillElement> element = is_known ? element_of(fill) : std::nullopt;
    if (!element)
        return core::fill_by_copying(fill, extent, copy);
    fill_row(fill.target.address(), *element, extent[0], stream);
    core::replicate(fill.target, extent[0], extent, copy);
}

// Pinned memory is mapped where it is.
void transfer(const core::Map &map, Handle stream) {
    core::Mapping &mapping = *map.mapping;
    const Copy copy{map.in_mem(), map.on_host(), mapping.extent};
    if (copy.source.base && copy.source.address() == copy.target.address())
        return;
    if (mapping.reads())
        transfer(copy, stream);
    mapping.state = core::Mapping::State::copied;
}

void transfer(const core::Unmap &unmap, Handle stream) {
    const core::Mapping &mapping = *unmap.mapping;
    if (mapping.state == core::Mapping::State::copied && mapping.writes())
        transfer(Copy{unmap.on_host(), unmap.in_mem(), mapping.extent}, stream);
}

void transfer(const core::Hint &hint, int ordinal, Handle stream) {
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
