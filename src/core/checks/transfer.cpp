#include "core/checks/transfer.h"

#include "support/arithmetic.h"

#include <algorithm>
#include <bit>

namespace pinion::core {
namespace {

// From a box's first byte to just past its last.
size_t span_of(const Place &place, const Size3 &extent) {
    if (volume(extent) == 0)
        return 0;
    return saturating_add(
        saturating_add(extent[0], saturating_multiply(extent[1] - 1, place.row_pitch)),
        saturating_multiply(extent[2] - 1, place.slice_pitch));
}

Place checked_place(const char *name, const Box &box, const Size3 &extent, size_t capacity) {
    Place place;
    place.origin = box.origin;
    place.row_pitch = box.row_pitch != 0 ? box.row_pitch : extent[0];
    const size_t slice_size = saturating_multiply(place.row_pitch, extent[1]);
    place.slice_pitch = box.slice_pitch != 0 ? box.slice_pitch : slice_size;
    if (place.row_pitch < extent[0])
        fail(PI_ERROR_INVALID_VALUE, "the row pitch of {} is {}, less than a row's {} bytes", name,
             place.row_pitch, extent[0]);
    if (place.slice_pitch < slice_size)
        fail(PI_ERROR_INVALID_VALUE, "the slice pitch of {} is {}, less than {} rows of {} bytes",
             name, place.slice_pitch, extent[1], place.row_pitch);

    const size_t offset = saturating_add(
        saturating_add(box.origin[0], saturating_multiply(box.origin[1], place.row_pitch)),
        saturating_multiply(box.origin[2], place.slice_pitch));
    const size_t span = span_of(place, extent);
    if (saturating_add(offset, span) > capacity)
        fail(PI_ERROR_INVALID_VALUE,
             "{} bytes at offset {} run past the end of {}, which has {} bytes", span, offset, name,
             capacity);
    return place;
}

// Where a box starts, as an owner and an offset that can be compared with another box's. The owner
// is null for memory that has an address.
std::pair<const void *, uintptr_t> start_of(const Place &place) {
    if (place.base)
        return {nullptr, reinterpret_cast<uintptr_t>(place.address())};
    if (!place.mem || place.mem->is_image())
        return {place.mem.get(), place.offset()};
    auto &buffer = static_cast<Buffer &>(*place.mem);
    return {&buffer.root(), buffer.origin() + place.offset()};
}

bool overlaps(const Copy &copy) {
    const auto [source_storage, source] = start_of(copy.source);
    const auto [target_storage, target] = start_of(copy.target);
    if (source_storage != target_storage || source + span_of(copy.source, copy.extent) <= target ||
        target + span_of(copy.target, copy.extent) <= source)
        return false;
    // The boxes interleave. Each has its rows in rising order, so walk both lists together.
    const size_t rows = copy.extent[1];
    const auto row = [&](const Place &place, uintptr_t start, size_t index) {
        return start + index % rows * place.row_pitch + index / rows * place.slice_pitch;
    };
    for (size_t s = 0, t = 0; std::max(s, t) < rows * copy.extent[2];) {
        const uintptr_t from = row(copy.source, source, s);
        const uintptr_t to = row(copy.target, target, t);
        if (std::max(from, to) - std::min(from, to) < copy.extent[0])
            return true;
        ++(from < to ? s : t);
    }
    return false;
}

} // namespace

Size3 checked_region(const Size3 &region) {
    if (volume(region) == 0)
        fail(PI_ERROR_INVALID_VALUE, "region {}x{}x{} is empty", region[0], region[1], region[2]);
    return region;
}

Place place_in(Buffer &buffer, const char *name, const Context &context, const Box &box,
               const Size3 &extent) {
    buffer.require_context(context, name);
    Place place = checked_place(name, box, extent, buffer.size());
    place.mem = Ref<Mem>(buffer);
    place.base = buffer.address();
    return place;
}

Place place_at(const void *pointer, const char *name, Context &context, const Box &box,
               const Size3 &extent, pinion_access access) {
    if (!pointer)
        fail(PI_ERROR_INVALID_VALUE, "{} is null", name);
    auto *base = static_cast<std::byte *>(const_cast<void *>(pointer));
    size_t capacity = PTRDIFF_MAX - (reinterpret_cast<uintptr_t>(pointer) & PTRDIFF_MAX);
    if (const Ref<Allocation> allocation = context.allocations().find(pointer))
        capacity = allocation->size_from(base, access);
    if (capacity == 0)
        fail(PI_ERROR_INVALID_VALUE, "{} is {}, where no memory is mapped for {}", name, pointer,
             access == PINION_ACCESS_READ ? "reading" : "writing");
    Place place = checked_place(name, box, extent, capacity);
    place.base = base;
    return place;
}

Place place_in_variable(const std::shared_ptr<Module> &module, const std::string &symbol,
                        size_t offset, size_t size, pinion_access access) {
    const std::optional<Variable> variable = module->find_variable(symbol);
    if (!variable)
        fail(PI_ERROR_INVALID_VALUE, "the program has no variable '{}'", symbol);
    if (access == PINION_ACCESS_READ_WRITE && !variable->is_writable)
        fail(PI_ERROR_INVALID_OPERATION, "variable '{}' is constant", symbol);
    if (saturating_add(offset, size) > variable->size)
        fail(PI_ERROR_INVALID_VALUE,
             "{} bytes at offset {} run past the end of variable '{}', which has {} bytes", size,
             offset, symbol, variable->size);
    return {{}, variable->address, {offset}, size, size, module};
}

Operation checked_copy(Copy &&copy) {
    // With HOST_PTR_USE, OpenCL lets a client synchronise its memory with the buffer by a read or
    // write whose two sides are the same bytes.
    const bool onto_itself = (!copy.source.mem != !copy.target.mem) && copy.source.base &&
                             copy.target.base && copy.source.address() == copy.target.address() &&
                             copy.source.row_pitch == copy.target.row_pitch &&
                             span_of(copy.source, copy.extent) == span_of(copy.target, copy.extent);
    if (volume(copy.extent) == 0 || onto_itself)
        return Marker{};
    if (overlaps(copy))
        fail(PI_ERROR_MEM_COPY_OVERLAP, "the source and the target overlap");
    return std::move(copy);
}

Operation checked_fill(Place &&target, const Size3 &extent, const void *pattern,
                       size_t pattern_size) {
    if (pattern_size == 0 || pattern_size > Fill::max_pattern_size)
        fail(PI_ERROR_INVALID_VALUE, "pattern_size is {}, but must be from 1 to {}", pattern_size,
             Fill::max_pattern_size);
    if (extent[0] % pattern_size != 0)
        fail(PI_ERROR_INVALID_VALUE, "{} bytes are not a multiple of the pattern's {}", extent[0],
             pattern_size);
    if (volume(extent) == 0)
        return Marker{};
    Fill fill{std::move(target), extent, pattern_size};
    std::memcpy(fill.pattern.data(), pattern, pattern_size);
    return fill;
}

Operation checked_buffer_fill(const Context &context, Buffer &buffer, size_t offset, size_t size,
                              const void *pattern, size_t pattern_size) {
    if (!std::has_single_bit(pattern_size))
        fail(PI_ERROR_INVALID_VALUE, "pattern_size is {}, but must be a power of two",
             pattern_size);
    if (offset % pattern_size != 0)
        fail(PI_ERROR_INVALID_VALUE, "offset {} is not a multiple of the pattern's {} bytes",
             offset, pattern_size);
    const Size3 extent{size, 1, 1};
    return checked_fill(place_in(buffer, "buffer", context, {{offset}}, extent), extent, pattern,
                        pattern_size);
}

pi_map_flags checked_map_flags(pi_map_flags flags) {
    if (flags > PI_MAP_WRITE_INVALIDATE_REGION)
        fail(PI_ERROR_INVALID_VALUE,
             "flags {:#x} must be READ, WRITE, both, or WRITE_INVALIDATE_REGION alone", flags);
    return flags != 0 ? flags : PI_MAP_READ | PI_MAP_WRITE;
}

Map checked_map(const Context &context, Buffer &buffer, pi_map_flags flags, size_t offset,
                size_t size) {
    flags = checked_map_flags(flags);
    if (size == 0)
        fail(PI_ERROR_INVALID_VALUE, "size is 0");
    place_in(buffer, "buffer", context, {{offset}}, {size, 1, 1});

    const auto mapping =
        std::make_shared<Mapping>(buffer.origin() + offset, size, flags, buffer.host(offset));
    return {{buffer.root(), mapping}};
}

Operation checked_hint(Context &context, const Hint &hint) {
    place_at(hint.pointer, "pointer", context, {}, {hint.size, 1, 1});
    return hint;
}

Operation checked_native_command(const Context &context, pinion_native_command function,
                                 void *user_data, std::span<Mem *const> uses) {
    if (!function)
        fail(PI_ERROR_INVALID_VALUE, "function is null");
    NativeCommand command{function, user_data, {}};
    for (Mem *mem : uses) {
        mem->require_context(context, "a memory object in mems");
        command.uses.emplace_back(*mem);
    }
    return command;
}

} // namespace pinion::core
