// What a command does. The entry layer boils every enqueue call down to one of these, checked.
#pragma once

#include "core/memory/image.h"
#include "core/programs/kernel.h"

#include <pinion/pi_ext.h>

#include <variant>

namespace pinion::core {

/// Does nothing, in order. With no wait list it comes after every earlier command of its queue.
struct Marker {
    bool is_barrier = false; // later commands come after it
};

/// An unused dimension has size 1 and offset 0. No size is 0.
struct Grid {
    pi_uint32 dimensions = 1;
    Size3 offset{};
    Size3 global{1, 1, 1};
    Size3 local{}; // all 0 to leave it to the backend

    bool has_offset() const { return (offset[0] | offset[1] | offset[2]) != 0; }
    bool has_local_size() const { return local[0] != 0; }
};

/// The command holds the kernel, and a copy of its arguments in memory that it reuses.
struct Launch {
    Kernel *kernel;
    Function *function;
    Grid grid;
};

/// The corner of a box of bytes, rows and slices: in a memory object, or else behind a pointer.
struct Place {
    Ref<Mem> mem;
    std::byte *base = nullptr; // the pointer, or the memory object's address if it has one
    Size3 origin{};
    size_t row_pitch = 0;
    size_t slice_pitch = 0;
    std::shared_ptr<Module> module; // that holds the bytes, if they are a variable's

    size_t offset() const { return origin[0] + origin[1] * row_pitch + origin[2] * slice_pitch; }
    std::byte *address() const { return base + offset(); }
    bool is_image() const { return mem && mem->is_image(); }
};

inline Place place_of(const HostPixels &host) {
    return {{}, host.pixels, {}, host.row_pitch, host.slice_pitch};
}

/// The boxes do not overlap, and are not empty.
struct Copy {
    Place source;
    Place target;
    Size3 extent;
};

/// The pattern's size divides the box's width, and each row starts the pattern again.
struct Fill {
    static constexpr size_t max_pattern_size = 128;

    Place target;
    Size3 extent;
    size_t pattern_size;
    std::array<std::byte, max_pattern_size> pattern{};
    Color color{}; // for an image, what the pattern was encoded from
};

/// Makes the range current at the mapping's pointer. `buffer` is never a sub-buffer.
struct Map {
    Ref<Buffer> buffer;
    std::shared_ptr<Mapping> mapping;
};

/// Writes the range back, if it was mapped for writing.
struct Unmap : Map {};

/// A hint about a range of USM: advice or, with none, to move it to the device.
struct Hint {
    const void *pointer;
    size_t size;
    std::optional<pi_mem_advice> advice;
};

/// The client's own work, which a function of the client's hands to the driver.
struct NativeCommand {
    pinion_native_command function;
    void *user_data;
    std::vector<Ref<Mem>> uses;

    void run(pi_native_handle queue) const {
        if (const pi_result result = function(queue, user_data); result != PI_SUCCESS)
            fail(result < 0 ? result : PI_ERROR_UNKNOWN, "the native command gave {}", int{result});
    }
};

using Operation = std::variant<Marker, Launch, Copy, Fill, Map, Unmap, Hint, NativeCommand>;

} // namespace pinion::core
