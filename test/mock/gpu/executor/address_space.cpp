#include "executor/address_space.h"

namespace mock {
namespace {

// 4096 segments fit the 32 bits that a shared address may have.
constexpr unsigned offset_bits = 20;
constexpr std::array space_names{"generic", "global", "shared", "constant", "local", "parameter"};

bool holds(std::span<std::byte> range, uint64_t address, size_t size) {
    const uint64_t offset = address - reinterpret_cast<uintptr_t>(range.data());
    return offset < range.size() && size <= range.size() - offset;
}

Surface *surface_at(const void *handle) {
    const auto found = objects().find(const_cast<void *>(handle));
    return found == objects().end() ? nullptr : dynamic_cast<Surface *>(found->second.get());
}

[[noreturn]] void refuse(Space space, uint64_t address, size_t size, Access access,
                         const char *problem, Result result = illegal_address) {
    throw Fault{format("{} of {} bytes at the {} address {:#x} {}",
                       std::array{"a read", "a write", "an atomic"}.at(static_cast<size_t>(access)),
                       size, space_names.at(static_cast<size_t>(space)), address, problem),
                result, false};
}

} // namespace

Space space_of(uint64_t generic_address) {
    for (const Space space : {Space::shared, Space::constant, Space::local, Space::parameter})
        if ((generic_address - window_of(space)) >> 48 == 0)
            return space;
    return Space::global;
}

Array &array_behind(uint64_t handle, int ordinal) {
    const Surface *surface = surface_at(reinterpret_cast<Handle>(handle));
    if (!surface || surface->ordinal != ordinal)
        throw Fault{format("{:#x} is no surface of this device", handle), illegal_address, false};
    return *object<Array>(surface->array);
}

uint64_t Layout::add(Space space, Owner owner, size_t size, size_t alignment) {
    if (size + alignment >= size_t{1} << offset_bits)
        throw Fault{format("a variable of {} bytes is more than a thread or a block has", size)};
    size_t &used = sizes_.at(static_cast<size_t>(owner));
    segments_.push_back({space, owner, (segments_.size() << offset_bits) + alignment, size, used});
    used += size;
    return segments_.back().address;
}

uint64_t Layout::add_constant(std::span<std::byte> bytes, size_t alignment) {
    const uint64_t address = add(Space::constant, Owner::module, bytes.size(), alignment);
    segments_.back().offset = reinterpret_cast<uintptr_t>(bytes.data());
    return address;
}

uint64_t Layout::dynamic_shared(size_t alignment) {
    if (dynamic_segment_ == 0) {
        dynamic_segment_ = segments_.size();
        add(Space::shared, Owner::block, 0, std::max<size_t>(alignment, 16));
    }
    return segments_[dynamic_segment_].address;
}

AddressSpace::AddressSpace(Layout layout, const Dispatch &dispatch)
    : layout_(std::move(layout)), ordinal_(dispatch.ordinal),
      parameters_(pinion::join(dispatch.parameters, "")),
      shared_(layout_.size_for(Owner::block) + dispatch.shared_size) {
    if (parameters_.size() != layout_.size_for(Owner::launch))
        throw Fault{format("the code takes {} bytes of parameters, but its image lists {}",
                           layout_.size_for(Owner::launch), parameters_.size())};
    if (layout_.dynamic_segment_ != 0) {
        Layout::Segment &dynamic = layout_.segments_[layout_.dynamic_segment_];
        dynamic.offset = layout_.size_for(Owner::block);
        dynamic.size = dispatch.shared_size;
    }
}

std::byte *AddressSpace::locate(Space space, uint64_t address, size_t size, size_t alignment,
                                Access access, std::byte *local) {
    if (space == Space::generic) {
        space = space_of(address);
        address -= window_of(space);
    }
    if ((address & (alignment - 1)) != 0)
        refuse(space, address, size, access, "is misaligned", misaligned_address);
    if (space == Space::global) {
        if (std::byte *found = locate_global(address, size))
            return found;
        refuse(space, address, size, access, "is in no allocation that the device reaches");
    }

    const size_t number = address >> offset_bits;
    const auto &segment = layout_.segments_[number < layout_.segments_.size() ? number : 0];
    const uint64_t offset = address - segment.address;
    if (segment.space != space || offset >= segment.size || size > segment.size - offset)
        refuse(space, address, size, access, "is in no variable");
    if ((access != Access::read && segment.owner < Owner::block) ||
        (access == Access::atomic && space != Space::shared))
        refuse(space, address, size, access, "is not allowed in that space");
    const std::array<void *, 4> starts{nullptr, parameters_.data(), shared_.data(), local};
    const auto start = reinterpret_cast<uintptr_t>(starts[static_cast<size_t>(segment.owner)]);
    return reinterpret_cast<std::byte *>(start + segment.offset + offset);
}

std::byte *AddressSpace::locate_global(uint64_t address, size_t size) {
    auto *pointer = reinterpret_cast<std::byte *>(address);
    for (const std::span<std::byte> range : recent_)
        if (holds(range, address, size))
            return pointer;
    const std::span<std::byte> range = global_range_at(pointer);
    recent_[misses_++ % recent_.size()] = range;
    return holds(range, address, size) ? pointer : nullptr;
}

std::span<std::byte> AddressSpace::global_range_at(std::byte *pointer) const {
    const auto address = reinterpret_cast<uintptr_t>(pointer);
    for (const std::span<std::byte> variable : layout_.globals_)
        if (holds(variable, address, 1))
            return variable;
    if (model.is_hip && surface_at(pointer))
        return {pointer, sizeof(Surface::descriptor)};
    const std::shared_ptr<Memory> memory = memory_at(pointer);
    if (!memory || (memory->kind == Kind::device && memory->ordinal != ordinal_ &&
                    !device(ordinal_).reaches.at(memory->ordinal)))
        return {};
    if (memory->allows(memory->start, memory->size, ordinal_))
        return {memory->start, memory->size};
    if (memory->allows(pointer, 1, ordinal_))
        return {pointer - address % granularity, granularity};
    return {};
}

} // namespace mock
