// What a checked kernel reads and calls as it runs. The emulator passes a CheckInterface after the
// kernel's last argument. Each thread has its own.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace pinion {

/// The memory that a pointer came from. Every field is a word, and none changes during a launch.
struct CheckedObject {
    uintptr_t start; // 0 for a variable, unless the kernel has located it
    uint64_t size;
    uint64_t writable_size;
    /// A set bit for each bit of the object that is initialised. Null if all are taken to be.
    uint8_t *defined;
    uint64_t is_shared;  // whether other work-items or the host can see it
    uint64_t is_watched; // for races
    uint64_t index;      // as an Origin names it
};

/// Where an uninitialised value was read, packed into the word that travels with the value.
struct Origin {
    static constexpr unsigned offset_bits = 35, object_bits = 12, site_bits = 17;
    static constexpr uint64_t max_sites = (1 << site_bits) - 1;
    /// Stands for any object with this index or a higher one.
    static constexpr uint64_t last_object = (1 << object_bits) - 1;

    uint64_t offset : offset_bits;
    uint64_t object : object_bits;
    uint64_t site : site_bits; // max_sites for a variable that was kept in a register
};

/// A `site` is an index into the kernel's plan. A work-item is named by its global ID `x`, `y` and
/// `z`, or by `item`, its linear ID in the group.
struct CheckInterface {
    using Self = CheckInterface &;
    using Word = uint64_t;

    /// The plan's objects, in its order.
    CheckedObject *objects;
    /// The kernel returns from its loops once `*cancelled_through >= sequence`.
    const std::atomic<uint64_t> *cancelled_through;
    uint64_t sequence;

    // These three report a fault. A work-item may repeat one, and is still counted once.
    void (*bad_access)(Self, Word site, const CheckedObject &, Word offset, Word size, Word x,
                       Word y, Word z);
    void (*undefined)(Self, Word site, Origin, Word x, Word y, Word z);
    void (*assertion)(Self, Word site, const char *condition, const char *file, Word line, Word x,
                      Word y, Word z);

    /// The object of a pointer that was read from memory or made from an integer.
    const CheckedObject &(*find)(Self, uintptr_t address);
    /// Tells `find` where a variable is.
    void (*locate)(Self, CheckedObject &, uintptr_t address);

    /// Comes before a plain access, and after an atomic one. `value` points at what a write will
    /// store. For an atomic it is null if nothing was stored.
    void (*access)(Self, Word site, Word item, const CheckedObject &, Word offset,
                   std::byte *address, Word size, const std::byte *value);
    /// Also stands for a barrier of a sub-group.
    void (*fence)(Self, Word site, Word item);
    /// These two surround a barrier. `spaces` has the flags of its fence.
    void (*arrive)(Self, Word site, Word item, Word spaces);
    void (*depart)(Self, Word item);
    /// `lanes` has a bit for each work-item of the sub-group that makes the call.
    void (*meet)(Self, Word site, Word item, Word lanes);
};

} // namespace pinion
