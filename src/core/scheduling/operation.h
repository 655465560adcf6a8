// What a command does. The checks in core/checks/ turn every enqueue call into one of these.
//
// An operation is a value. It holds the objects that it uses and belongs to no queue, so it can be
// copied and enqueued any number of times. Only a Map or an Unmap is for a single use.
#pragma once

#include "core/memory/image.h"
#include "core/programs/kernel.h"

#include <pinion/pi_ext.h>

#include <variant>

namespace pinion::core {

/// Does no work. With no wait list it comes after every earlier command of its queue.
struct Marker {
    bool is_barrier = false; // later commands come after it
};

/// The work-items of a launch. An unused dimension has size 1 and offset 0.
struct Grid {
    pi_uint32 dimensions = 1;
    Size3 offset{};
    Size3 global{1, 1, 1};
    Size3 local{}; // all 0 to leave it to the backend

    bool is_empty() const { return global[0] == 0 || global[1] == 0 || global[2] == 0; }
    bool has_offset() const { return (offset[0] | offset[1] | offset[2]) != 0; }
    bool has_local_size() const { return local[0] != 0; }
};

/// Runs a kernel over a grid that is not empty. Setting the kernel's arguments does not affect it.
struct Launch {
    Ref<Kernel> kernel;
    Function *function; // the kernel's, for one device
    Grid grid;
    Arguments arguments;
};

/// One side of a transfer: the first corner and the pitches of a box of bytes, rows and slices. The
/// box is in `mem` or, if that is null, in the memory at `base`.
struct Place {
    Ref<Mem> mem;
    std::byte *base = nullptr; // the pointer, or the memory object's address if it has one
    Size3 origin{};
    size_t row_pitch = 0;
    size_t slice_pitch = 0;
    std::shared_ptr<Module> module; // keeps a program-scope variable alive

    size_t offset() const { return origin[0] + origin[1] * row_pitch + origin[2] * slice_pitch; }
    std::byte *address() const { return base + offset(); }
    bool is_image() const { return mem && mem->is_image(); }
};

inline Place place_of(const HostPixels &host) {
    return {{}, host.pixels, {}, host.row_pitch, host.slice_pitch};
}

/// `origin` counts bytes, rows and slices. The place is in the image's buffer, if it has one.
inline Place place_of(Image &image, const Size3 &origin = {}) {
    Mem &owner = image.parent() ? static_cast<Mem &>(*image.parent()) : image;
    return {Ref<Mem>(owner), image.address(), origin, image.row_pitch(), image.slice_pitch()};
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

struct MappedBox {
    Ref<Mem> mem; // never a sub-buffer, nor an image over a buffer
    std::shared_ptr<Mapping> mapping;

    Place in_mem() const {
        if (mem->is_image())
            return place_of(static_cast<Image &>(*mem), mapping->origin);
        return {mem, mem->address(), mapping->origin, mapping->row_pitch, mapping->slice_pitch};
    }
    /// Allocates a staging block if the mapping has no address yet.
    Place on_host() const {
        return place_of({mapping->pointer(), mapping->row_pitch, mapping->slice_pitch});
    }
};

/// Makes the box's bytes readable at the mapping's pointer.
struct Map : MappedBox {};

/// Writes the box back, if it was mapped for writing.
struct Unmap : MappedBox {};

/// Advice about a range of USM. With no `advice` it is a prefetch to the device.
struct Hint {
    const void *pointer;
    size_t size;
    std::optional<pi_mem_advice> advice;
};

/// Calls a function of the client, which submits its own work to the driver's queue.
struct NativeCommand {
    pinion_native_command function;
    void *user_data;
    std::vector<Ref<Mem>> uses;

    void run(pi_native_handle queue) const {
        if (const pi_result result = function(queue, user_data); result != PI_SUCCESS)
            fail(result < 0 ? result : PI_ERROR_UNKNOWN, "the native command gave {}", int{result});
    }
};

class ExecutableGraph;

/// Runs the nodes of a graph.
struct Replay {
    std::shared_ptr<const ExecutableGraph> graph;
};

/// A backend visits this with one case for each alternative, and no default. A new alternative then
/// stops every backend from compiling until it handles it.
using Operation = std::variant<Marker, Launch, Copy, Fill, Map, Unmap, Hint, NativeCommand, Replay>;

/// A checked launch that still borrows the kernel and its current arguments, and so is valid only
/// during the client's call. Most launches go to a driver in this form, with nothing copied.
struct LaunchRequest {
    Kernel &kernel;
    Function &function;
    Grid grid;

    /// Makes `launch` a copy of this that borrows nothing. It reuses the memory of the arguments
    /// that `launch` had.
    void copy_to(Launch &launch) const {
        launch.arguments = kernel.arguments();
        launch.kernel = kernel;
        launch.function = &function;
        launch.grid = grid;
    }

    /// Returns such a copy, or a Marker if the grid is empty.
    Operation capture() const {
        if (grid.is_empty())
            return Marker{};
        Launch launch{};
        copy_to(launch);
        return launch;
    }
};

} // namespace pinion::core
