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

// Where a box starts, in terms that two boxes of the same storage share.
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

pi_mem_flags checked_mem_flags(pi_mem_flags flags, const void *host) {
    // The bit between PI's two access flags is OpenCL's write-only.
    constexpr pi_mem_flags access = 2 * PI_MEM_ACCESS_READ_ONLY - 1;
    constexpr pi_mem_flags needs_host = PI_MEM_FLAGS_HOST_PTR_USE | PI_MEM_FLAGS_HOST_PTR_COPY;
    if (flags >= 2 * PI_MEM_FLAGS_HOST_PTR_COPY)
        fail(PI_ERROR_INVALID_VALUE, "flags {:#x} have unknown bits", flags);
    if (std::popcount(flags & access) > 1)
        fail(PI_ERROR_INVALID_VALUE, "flags {:#x} name more than one kind of access", flags);
    if ((flags & PI_MEM_FLAGS_HOST_PTR_USE) && (flags & ~access) != PI_MEM_FLAGS_HOST_PTR_USE)
        fail(PI_ERROR_INVALID_VALUE, "flags {:#x} join HOST_PTR_USE with ALLOC or COPY", flags);
    if ((flags & needs_host) && !host)
        fail(PI_ERROR_INVALID_HOST_PTR, "host is null, but flags {:#x} ask to use or copy it",
             flags);
    if (!(flags & needs_host) && host)
        fail(PI_ERROR_INVALID_HOST_PTR, "host is given, but flags {:#x} neither use nor copy it",
             flags);
    return flags & access ? flags : flags | PI_MEM_FLAGS_ACCESS_RW;
}

void check_allocation_size(const Context &context, size_t size, pi_result code) {
    uint64_t limit = 0;
    for (const Device *device : context.devices())
        limit = std::max(limit, device->properties().max_allocation);
    if (size == 0 || size > limit)
        fail(code, "the size is {} bytes, but must be from 1 to {}", size, limit);
}

Place place_in(Buffer &buffer, const char *name, const Queue &queue, const Box &box,
               const Size3 &extent) {
    buffer.require_context(queue.context(), name);
    Place place = checked_place(name, box, extent, buffer.size());
    place.mem = Ref<Mem>(buffer);
    place.base = buffer.address();
    return place;
}

Place place_at(const void *pointer, const char *name, const Queue &queue, const Box &box,
               const Size3 &extent, pinion_access access) {
    if (!pointer)
        fail(PI_ERROR_INVALID_VALUE, "{} is null", name);
    auto *base = static_cast<std::byte *>(const_cast<void *>(pointer));
    size_t capacity = PTRDIFF_MAX - (reinterpret_cast<uintptr_t>(pointer) & PTRDIFF_MAX);
    if (const Ref<Allocation> allocation = queue.context().allocations().find(pointer))
        capacity = allocation->size_from(base, access);
    if (capacity == 0)
        fail(PI_ERROR_INVALID_VALUE, "{} is {}, where no memory is mapped for {}", name, pointer,
             access == PINION_ACCESS_READ ? "reading" : "writing");
    Place place = checked_place(name, box, extent, capacity);
    place.base = base;
    return place;
}

void enqueue_copy(Queue &queue, pi_command_type type, Copy &&copy, const Ordering &ordering,
                  bool blocking) {
    // OpenCL lets a client sync memory that it lent to a buffer by copying it onto itself.
    const bool onto_itself = (!copy.source.mem != !copy.target.mem) && copy.source.base &&
                             copy.target.base && copy.source.address() == copy.target.address() &&
                             copy.source.row_pitch == copy.target.row_pitch &&
                             span_of(copy.source, copy.extent) == span_of(copy.target, copy.extent);
    if (volume(copy.extent) == 0 || onto_itself)
        return queue.enqueue(type, Marker{}, ordering, blocking);
    if (overlaps(copy))
        fail(PI_ERROR_MEM_COPY_OVERLAP, "the source and the target overlap");
    queue.enqueue(type, std::move(copy), ordering, blocking);
}

void enqueue_fill(Queue &queue, pi_command_type type, Place &&target, const Size3 &extent,
                  const void *pattern, size_t pattern_size, const Ordering &ordering) {
    if (pattern_size == 0 || pattern_size > Fill::max_pattern_size)
        fail(PI_ERROR_INVALID_VALUE, "pattern_size is {}, but must be from 1 to {}", pattern_size,
             Fill::max_pattern_size);
    if (extent[0] % pattern_size != 0)
        fail(PI_ERROR_INVALID_VALUE, "{} bytes are not a multiple of the pattern's {}", extent[0],
             pattern_size);
    if (volume(extent) == 0)
        return queue.enqueue(type, Marker{}, ordering);
    Fill fill{std::move(target), extent, pattern_size};
    std::memcpy(fill.pattern.data(), pattern, pattern_size);
    queue.enqueue(type, std::move(fill), ordering);
}

} // namespace pinion::core
