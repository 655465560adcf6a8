// The memory that a kernel sees, with each access checked.
//
// A global address is the host's. In the other spaces each variable is a segment, with its number
// in the upper bits of its addresses, so that a stray access lands in none. A generic address is a
// global one, or one of another space plus that space's window.
#pragma once

#include "executor/code.h"

namespace mock {

enum class Space : uint8_t { generic, global, shared, constant, local, parameter };
enum class Access : uint8_t { read, write, atomic };
/// Who has a copy of a segment. The first two are read-only.
enum class Owner : uint8_t { module, launch, block, thread };

constexpr uint64_t window_of(Space space) {
    return space <= Space::global ? 0 : (0x7000 + static_cast<uint64_t>(space)) << 48;
}
Space space_of(uint64_t generic_address);

/// Throws a Fault unless the handle is a surface of that device.
Array &array_behind(uint64_t handle, int ordinal);

/// Where a kernel's variables lie.
class Layout {
public:
    /// These give the new variable's address, which is aligned as asked and no better.
    uint64_t add(Space space, Owner owner, size_t size, size_t alignment);
    uint64_t add_constant(std::span<std::byte> bytes, size_t alignment);
    /// The same each time. The launch gives the size.
    uint64_t dynamic_shared(size_t alignment);
    void add_global(std::span<std::byte> bytes) { globals_.push_back(bytes); }

    size_t size_for(Owner owner) const { return sizes_.at(static_cast<size_t>(owner)); }

private:
    friend class AddressSpace;
    struct Segment {
        Space space;
        Owner owner;
        uint64_t address;
        size_t size;
        uintptr_t offset; // in its owner's bytes
    };

    std::vector<Segment> segments_{1}; // null is in none
    std::vector<std::span<std::byte>> globals_;
    std::array<size_t, 4> sizes_{};
    size_t dynamic_segment_ = 0;
};

/// For one launch.
class AddressSpace {
public:
    /// The segments that the launch owns are its parameters, in order.
    AddressSpace(Layout layout, const Dispatch &dispatch);

    void start_block() { std::ranges::fill(shared_, garbage_byte); }
    /// Throws a Fault. `local` is the bytes that the calling thread owns.
    std::byte *locate(Space space, uint64_t address, size_t size, size_t alignment, Access access,
                      std::byte *local);

private:
    std::byte *locate_global(uint64_t address, size_t size);
    std::span<std::byte> global_range_at(std::byte *pointer) const;

    Layout layout_;
    int ordinal_;
    std::string parameters_;
    std::vector<std::byte> shared_;
    std::array<std::span<std::byte>, 8> recent_{};
    size_t misses_ = 0;
};

} // namespace mock
