// Allocations, arrays, copies and fills.
#include "core.h"

#include "support/immortal.h"

#include "support/arithmetic.h"

#include <sys/mman.h>

#include <cstring>
#include <map>
#include <utility>

namespace mock {
namespace {

constexpr size_t page = 4096;
constexpr size_t misalignment = 256; // all that a driver promises
constexpr size_t arena_size = size_t{1} << 38;
constexpr size_t max_pitch = INT32_MAX;

// Device memory is cut from one range that is closed to the host, and never used twice.
class Arena {
public:
    bool holds(const void *pointer) const {
        return reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(start_) <
               static_cast<size_t>(end_ - start_);
    }
    void protect(int access) { mprotect(start_, end_ - start_, access); }

    std::byte *take(size_t whole_pages) {
        std::byte *block = std::exchange(end_, end_ + whole_pages);
        live_.emplace(block, end_);
        return block;
    }

    // Mapping the free pages around the block anew also drops a page table that has become empty.
    // Otherwise `protect` would take time for every block that there has ever been.
    void release(std::byte *block) {
        constexpr size_t reach_of_a_table = 2 << 20;
        const std::byte *block_end = live_.extract(block).mapped();
        const auto next = live_.upper_bound(block);
        const std::byte *low = next == live_.begin() ? start_ : std::prev(next)->second;
        const std::byte *high = next == live_.end() ? end_ : next->first;
        const size_t before = std::min<size_t>(block - low, reach_of_a_table);
        const size_t after = std::min<size_t>(high - block_end, reach_of_a_table);
        reserve(block - before, before + (block_end - block) + after);
    }

private:
    static std::byte *reserve(std::byte *at, size_t size) {
        const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at ? MAP_FIXED : 0);
        return static_cast<std::byte *>(mmap(at, size, PROT_NONE, flags, -1, 0));
    }

    std::byte *start_ = reserve(nullptr, arena_size), *end_ = start_;
    std::map<std::byte *, std::byte *> live_; // the end of each block, by its start
};

Arena &arena() {
    return pinion::immortal<Arena>();
}

// The allocation that holds a range, or null for pageable memory.
std::shared_ptr<Memory> checked_range(const void *pointer, size_t size) {
    std::shared_ptr<Memory> memory = memory_at(pointer);
    if (memory ? static_cast<const std::byte *>(pointer) + size > memory->start + memory->size
               : arena().holds(pointer))
        break_rule(format("{} bytes at {} are not inside a live allocation", size, pointer));
    if (memory && !memory->allows(pointer, size, current_ordinal()))
        break_rule(format("{} bytes at {} are not mapped with access", size, pointer));
    // HIP 6.1 holds every transfer to this, 6.3 still fills, and 6.4 and 7 still boxes.
    require(!model.is_hip || !memory || memory->is_unbroken(pointer, size), invalid_value);
    return memory;
}

bool is_on_host(const std::shared_ptr<Memory> &memory) {
    return !memory || memory->kind == Kind::pinned;
}

// One end of a copy, once it is checked.
struct End {
    std::shared_ptr<Memory> memory;
    Handle uses;
    bool is_array;
    std::byte *start;
    size_t row_pitch, slice_pitch;

    bool is_pageable() const { return !is_array && !memory; }
    bool is_host() const { return !is_array && is_on_host(memory); }
};

End linear_end(const void *start, size_t size, size_t row_pitch = 0, size_t slice_pitch = 0) {
    const std::shared_ptr<Memory> memory = checked_range(start, size);
    return {memory,    memory ? memory->start : nullptr,
            false,     static_cast<std::byte *>(const_cast<void *>(start)),
            row_pitch, slice_pitch};
}

End end_of(const BoxSide &side, const Size3 &extent) {
    const auto [x, y, z] = side.origin;
    require(side.level == 0, invalid_value);
    if (side.kind == Kind::array) {
        Handle handle = const_cast<void *>(side.start);
        const auto array = object<Array>(handle);
        const size_t row = array->extent[0] * array->pixel_size;
        require(x % array->pixel_size == 0 && extent[0] % array->pixel_size == 0 &&
                    x + extent[0] <= row && y + extent[1] <= array->extent[1] &&
                    z + extent[2] <= array->extent[2],
                invalid_value);
        const size_t slice = row * array->extent[1];
        return {nullptr, handle, true, &array->pixels[x + y * row + z * slice], row, slice};
    }
    require(side.row_pitch >= x + extent[0] && side.row_pitch <= max_pitch &&
                side.rows_per_slice >= y + extent[1],
            invalid_value);
    const size_t slice = side.row_pitch * side.rows_per_slice;
    End end =
        linear_end(static_cast<const std::byte *>(side.start) + x + y * side.row_pitch + z * slice,
                   extent[0] + (extent[1] - 1) * side.row_pitch + (extent[2] - 1) * slice,
                   side.row_pitch, slice);
    const bool is_as_stated = side.kind == Kind::pinned     ? end.is_host()
                              : side.kind == Kind::pageable ? end.is_pageable()
                                                            : !end.is_pageable();
    if (!is_as_stated)
        break_rule(format("{} is not the type of memory that the copy states", side.start));
    return end;
}

Work work_between(const End &to, const End &from, const Size3 &extent) {
    const auto run = [=] {
        on_device([&] {
            for (size_t z = 0; z < extent[2]; ++z)
                for (size_t y = 0; y < extent[1]; ++y)
                    std::memcpy(to.start + y * to.row_pitch + z * to.slice_pitch,
                                from.start + y * from.row_pitch + z * from.slice_pitch, extent[0]);
        });
    };
    return {{to.uses, from.uses}, run};
}

void enqueue_copy(const End &to, const End &from, const Size3 &extent, Handle stream) {
    enqueue(stream, work_between(to, from, extent));
    if ((to.is_host() && from.is_host()) ||
        (gpu_mock.blocks_on_pageable && (to.is_pageable() || from.is_pageable())))
        synchronize_stream(stream);
}

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): the ordinal was checked when the memory was made
Memory::~Memory() {
    if (!arena().holds(start))
        return;
    arena().release(start - misalignment);
    device(ordinal).used -= std::min(size, device(ordinal).used);
}

std::shared_ptr<Memory> memory_at(const void *pointer) {
    auto after = objects().upper_bound(const_cast<void *>(pointer));
    const auto memory = after == objects().begin()
                            ? nullptr
                            : std::dynamic_pointer_cast<Memory>(std::prev(after)->second);
    return memory && pointer < memory->start + memory->size ? memory : nullptr;
}

void on_device(const std::function<void()> &run) {
    arena().protect(PROT_READ | PROT_WRITE);
    protect_mappings(true);
    run();
    protect_mappings(false);
    arena().protect(PROT_NONE);
}

Handle allocate(Kind kind, size_t size) {
    if (size == 0 && model.is_hip)
        return nullptr;
    require(size != 0, invalid_value);
    Device &owner = device(current_ordinal());
    const bool fits = size <= gpu_mock.memory_size - owner.used;
    if (kind == Kind::managed && !fits)
        break_rule("more managed memory was asked for than is free", out_of_memory);
    require(fits, out_of_memory);

    const auto memory = std::make_shared<Memory>();
    const size_t pages = pinion::round_up(size + misalignment + 1, page);
    if (kind == Kind::device) {
        memory->start = arena().take(pages) + misalignment;
        owner.used += size;
    } else {
        memory->host_block = {std::aligned_alloc(page, pages), std::free};
        memory->start = static_cast<std::byte *>(memory->host_block.get()) + misalignment;
    }
    memory->kind = kind;
    memory->size = size;
    on_device([&] { std::memset(memory->start, 0xA5, std::min<size_t>(size, 1 << 20)); });
    return add_object(memory, memory->start);
}

void free_memory(Handle start, bool is_pinned) {
    const std::shared_ptr<Memory> memory = memory_at(start);
    if (!memory || memory->start != start || !memory->is_owned ||
        (memory->kind == Kind::pinned) != is_pinned)
        break_rule(format("{} is not the start of an allocation that this call frees", start));
    destroy_when_idle(start);
}

Handle create_array(const Size3 &extent, unsigned format, unsigned channels, unsigned flags) {
    static const auto &channel_sizes = *new std::map<unsigned, size_t>{
        {1, 1}, {2, 2}, {3, 4}, {8, 1}, {9, 2}, {10, 4}, {16, 2}, {32, 4}};
    require(model.has_arrays, not_supported);
    require(channel_sizes.contains(format) && (channels == 1 || channels == 2 || channels == 4) &&
                extent[0] != 0 && (extent[1] != 0 || extent[2] == 0),
            invalid_value);
    const auto array = std::make_shared<Array>();
    array->dimensions = extent[2] != 0 ? 3 : extent[1] != 0 ? 2 : 1;
    array->extent = {extent[0], std::max<size_t>(extent[1], 1), std::max<size_t>(extent[2], 1)};
    array->format = format;
    array->channels = channels;
    array->pixel_size = channels * channel_sizes.at(format);
    array->is_for_surfaces = model.is_hip || flags & 2;
    const size_t size = array->pixel_size * array->extent[0] * array->extent[1] * array->extent[2];
    require(size <= gpu_mock.memory_size, out_of_memory);
    array->pixels.assign(size, std::byte{0xA5});
    return add_object(array);
}

void destroy_array(Handle array) {
    object<Array>(array);
    destroy_when_idle(array);
}

Handle create_surface(Handle array) {
    require(object<Array>(array)->is_for_surfaces, invalid_value);
    const auto surface = std::make_shared<Surface>();
    surface->array = array;
    return surface->descriptor[0] = add_object(surface, surface->descriptor.data());
}

void destroy_surface(Handle surface) {
    object<Surface>(surface);
    destroy_when_idle(surface);
}

void copy_bytes(void *target, const void *source, size_t size, Handle stream) {
    enqueue_copy(linear_end(target, size), linear_end(source, size), {size, 1, 1}, stream);
}

void copy_box(const BoxSide &target, const BoxSide &source, const Size3 &extent, Handle stream) {
    require(std::ranges::min(extent) != 0, invalid_value);
    const End to = end_of(target, extent);
    const End from = end_of(source, extent);
    const auto is_device = [](const End &end) {
        return end.memory && end.memory->kind == Kind::device;
    };
    if (is_device(to) && is_device(from) && to.memory->ordinal != from.memory->ordinal)
        break_rule("a box was copied between two devices without the call for peers");
    if (to.is_pageable() && from.is_pageable())
        break_rule("a box was copied within the host's memory, which HIP 5 cannot do");
    enqueue_copy(to, from, extent, stream);
}

Work copy_work(void *target, const void *source, size_t size) {
    require(size != 0, invalid_value);
    return work_between(linear_end(target, size), linear_end(source, size), {size, 1, 1});
}

Work copy_work(const BoxSide &target, const BoxSide &source, const Size3 &extent) {
    require(std::ranges::min(extent) != 0, invalid_value);
    return work_between(end_of(target, extent), end_of(source, extent), extent);
}

Work fill_work(void *target, uint32_t value, size_t element_size, size_t count) {
    require(element_size == 1 || element_size == 2 || element_size == 4, invalid_value);
    const std::shared_ptr<Memory> memory = checked_range(target, count * element_size);
    require(memory && reinterpret_cast<uintptr_t>(target) % element_size == 0, invalid_value);
    const auto run = [=] {
        on_device([&] {
            for (size_t i = 0; i < count; ++i)
                std::memcpy(static_cast<std::byte *>(target) + i * element_size, &value,
                            element_size);
        });
    };
    return {{memory->start}, run};
}

void fill(void *target, uint32_t value, size_t element_size, size_t count, Handle stream) {
    enqueue(stream, fill_work(target, value, element_size, count));
}

void hint(const void *pointer, size_t size, int ordinal) {
    const std::shared_ptr<Memory> memory = checked_range(pointer, size);
    require(size != 0 && memory && memory->kind == Kind::managed, invalid_value);
    require(ordinal >= -1 && ordinal < MOCK_DEVICES, invalid_device);
    ++gpu_mock.hints;
}

} // namespace mock
