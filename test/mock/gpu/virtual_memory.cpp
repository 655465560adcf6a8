// Reserved ranges, physical memory and mappings.
#include "core.h"

#include <sys/mman.h>

namespace mock {
namespace {

constexpr int unbacked = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

struct Physical : Object {
    // NOLINTNEXTLINE(bugprone-exception-escape): the ordinal was checked when this was made
    ~Physical() override {
        munmap(pages, size);
        device(ordinal).used -= std::min(size, device(ordinal).used);
    }
    void *pages = nullptr;
    size_t size = 0;
};

struct Mapping {
    std::shared_ptr<Physical> memory;
    std::array<int, MOCK_DEVICES> access{};
};

struct Range;
std::vector<Range *> ranges;

struct Range : Memory {
    Range() { ranges.push_back(this); }
    ~Range() override {
        std::erase(ranges, this);
        munmap(block, size + granularity);
    }

    bool allows(const void *pointer, size_t bytes, int on) const override {
        const auto *at = static_cast<const std::byte *>(pointer);
        const std::byte *end = at + bytes;
        for (const auto &[first, mapping] : mappings)
            if (first <= at && mapping.access.at(on) != 0)
                at = std::max<const std::byte *>(at, first + mapping.memory->size);
        return at >= end;
    }

    bool is_unbroken(const void *pointer, size_t bytes) const override {
        auto *first = static_cast<std::byte *>(const_cast<void *>(pointer));
        return mappings.upper_bound(first) == mappings.lower_bound(first + bytes);
    }

    void *block = nullptr;
    std::map<std::byte *, Mapping> mappings;
    int uses = 0; // which each call to unmap lowers by one, however much it covers
};

Range &range_with(const void *pointer, size_t size) {
    auto *range = dynamic_cast<Range *>(memory_at(pointer).get());
    require(range && size != 0 && size % granularity == 0 &&
                reinterpret_cast<uintptr_t>(pointer) % granularity == 0 &&
                static_cast<const std::byte *>(pointer) + size <= range->start + range->size,
            invalid_value);
    return *range;
}

std::vector<std::byte *> whole_mappings(const Range &range, void *pointer, size_t size) {
    std::vector<std::byte *> starts;
    auto *at = static_cast<std::byte *>(pointer);
    const std::byte *end = at + size;
    for (; at < end && range.mappings.contains(at); at += range.mappings.at(at).memory->size)
        starts.push_back(at);
    if (at != end)
        break_rule(format("{} bytes at {} are not whole mappings", size, pointer));
    return starts;
}

} // namespace

void protect_mappings(bool is_open) {
    for (const Range *range : ranges) {
        for (const auto &[start, mapping] : range->mappings) {
            const int access = is_open ? std::ranges::max(mapping.access) : 0;
            mprotect(start, mapping.memory->size, access); // the drivers' numbers are the same
        }
    }
}

Handle reserve_addresses(size_t size, size_t alignment, uint64_t flags) {
    require(size != 0 && size % granularity == 0 && alignment <= granularity &&
                (alignment & (alignment - 1)) == 0 && flags == 0,
            invalid_value);
    void *block = mmap(nullptr, size + granularity, PROT_NONE, unbacked, -1, 0);
    require(block != MAP_FAILED, out_of_memory);
    const auto range = std::make_shared<Range>();
    range->block = block;
    range->size = size;
    range->start =
        static_cast<std::byte *>(block) + -reinterpret_cast<uintptr_t>(block) % granularity;
    return add_object(range, range->start);
}

void free_addresses(Handle start, size_t size) {
    const Range &range = range_with(start, size);
    require(range.start == start && range.size == size, invalid_value);
    if (range.uses != 0)
        break_rule("a range was freed while it counts as mapped");
    remove_object(start);
}

Handle create_physical(size_t size, int ordinal, uint64_t flags) {
    require(size != 0 && size % granularity == 0 && flags == 0, invalid_value);
    require(size <= gpu_mock.memory_size - device(ordinal).used, out_of_memory);
    const auto memory = std::make_shared<Physical>();
    memory->ordinal = ordinal;
    memory->size = size;
    memory->pages = mmap(nullptr, size, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    std::fill_n(static_cast<std::byte *>(memory->pages), 4096, std::byte{0xA5});
    device(ordinal).used += size;
    return add_object(memory);
}

void release_physical(Handle memory) {
    object<Physical>(memory);
    remove_object(memory);
}

void map(Handle at, size_t size, size_t offset, Handle handle, uint64_t flags) {
    Range &range = range_with(at, size);
    const auto memory = object<Physical>(handle);
    auto *start = static_cast<std::byte *>(at);
    require(flags == 0, invalid_value);
    require(offset == 0 && size == memory->size, not_supported);
    for (const auto &[first, other] : range.mappings)
        require(first >= start + size || first + other.memory->size <= start, invalid_value);
    mremap(memory->pages, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, at);
    mprotect(at, size, PROT_NONE);
    range.mappings[start] = {memory};
    ++range.uses;
}

void set_access(Handle at, size_t size, int ordinal, int flags) {
    Range &range = range_with(at, size);
    require(flags == 0 || flags == 1 || flags == 3, invalid_value);
    for (std::byte *start : whole_mappings(range, at, size))
        range.mappings[start].access.at(ordinal) = flags;
}

void unmap(Handle at, size_t size) {
    Range &range = range_with(at, size);
    if (is_in_use(range.start))
        break_rule(format("{} was unmapped while pending work uses its range", at));
    for (std::byte *start : whole_mappings(range, at, size))
        range.mappings.erase(start);
    require(mmap(at, size, PROT_NONE, unbacked | MAP_FIXED, -1, 0) == at, invalid_value);
    --range.uses;
}

} // namespace mock
