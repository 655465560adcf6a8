// The checks of a kernel launch. They are inline, so that a front's whole path to the queue
// compiles to one function.
#pragma once

#include "core/scheduling/operation.h"

namespace pinion::core {

/// A launch's sizes as the client gave them. Each array has `dimensions` elements, or is null.
struct NdRange {
    pi_uint32 dimensions;
    const size_t *offset;
    const size_t *global_size;
    const size_t *local_size;
};

[[gnu::cold]] inline std::string text_of(const Size3 &size) {
    return format("{}x{}x{}", size[0], size[1], size[2]);
}

[[gnu::always_inline]] inline void check_local_size(const Grid &grid, const Kernel &kernel,
                                                    const FunctionProperties &function,
                                                    const DeviceProperties &device) {
    const Size3 &required = function.required_local_size;
    if (required[0] != 0 && grid.local != required)
        fail(PI_ERROR_INVALID_WORK_GROUP_SIZE, "the work-group is {}, but kernel '{}' requires {}",
             text_of(grid.local), kernel.name(), text_of(required));
    if (const size_t items = volume(grid.local); items == 0 || items > function.max_group_size)
        fail(PI_ERROR_INVALID_WORK_GROUP_SIZE,
             "a work-group of {} has {} work-items, but kernel '{}' takes 1 to {}",
             text_of(grid.local), items, kernel.name(), function.max_group_size);
    // Unused dimensions have size 1, unless the kernel's required size says otherwise.
    for (size_t d = 0; d < (required[0] != 0 ? 3 : grid.dimensions); ++d) {
        if (grid.local[d] > function.max_local_size[d])
            fail(PI_ERROR_INVALID_WORK_GROUP_SIZE,
                 "local_size[{}] is {}, over the limit of {} that kernel '{}' has", d,
                 grid.local[d], function.max_local_size[d], kernel.name());
        if (grid.local[d] > device.max_local_size[d])
            fail(PI_ERROR_INVALID_WORK_ITEM_SIZE,
                 "local_size[{}] is {}, over the device's limit of {}", d, grid.local[d],
                 device.max_local_size[d]);
        if (grid.global[d] % grid.local[d] != 0)
            fail(PI_ERROR_INVALID_WORK_GROUP_SIZE,
                 "global_size[{}] is {}, which is not a multiple of the work-group's {}", d,
                 grid.global[d], grid.local[d]);
        if (grid.global[d] > saturating_multiply(device.max_group_count[d], grid.local[d]))
            fail(PI_ERROR_INVALID_GLOBAL_WORK_SIZE,
                 "dimension {} has {} work-groups, over the device's limit of {}", d,
                 grid.global[d] / grid.local[d], device.max_group_count[d]);
    }
}

/// A launch may lack arguments only if it is not to run as it is.
enum class UnsetArguments : uint8_t { refused, allowed };

/// Checks the kernel, its current arguments and the range against a device of `context`. Give the
/// result to Queue::launch, or keep it as an Operation with LaunchRequest::capture.
template <UnsetArguments unset = UnsetArguments::refused>
[[gnu::always_inline]] inline LaunchRequest
checked_launch(const Context &context, const Device &device, Kernel &kernel, const NdRange &range) {
    const auto [dimensions, offset, global_size, local_size] = range;
    kernel.require_context(context, "kernel");
    Function &function = kernel.function(device);
    const FunctionProperties &properties = function.properties();
    const DeviceProperties &limits = device.properties();
    if (dimensions < 1 || dimensions > 3)
        fail(PI_ERROR_INVALID_WORK_DIMENSION, "dimensions is {}, but must be from 1 to 3",
             dimensions);
    if (!global_size)
        fail(PI_ERROR_INVALID_GLOBAL_WORK_SIZE, "global_size is null");
    if constexpr (unset == UnsetArguments::refused)
        kernel.require_all_arguments();

    LaunchRequest launch{kernel, function, {.dimensions = dimensions}};
    Grid &grid = launch.grid;
    grid.local = local_size ? Size3{1, 1, 1} : properties.required_local_size;
    for (size_t d = 0; d < dimensions; ++d) {
        grid.global[d] = global_size[d];
        grid.offset[d] = offset ? offset[d] : 0;
        if (local_size)
            grid.local[d] = local_size[d];
        if (grid.offset[d] > SIZE_MAX - grid.global[d])
            fail(PI_ERROR_INVALID_GLOBAL_OFFSET,
                 "offset[{}] is {}, which overflows with a size of {}", d, grid.offset[d],
                 grid.global[d]);
    }
    const size_t items = volume(grid.global);
    if (items > PTRDIFF_MAX)
        fail(PI_ERROR_INVALID_GLOBAL_WORK_SIZE, "a grid of {} has more than {} work-items",
             text_of(grid.global), PTRDIFF_MAX);
    if (items == 0)
        return launch;
    if (local_size || grid.has_local_size())
        check_local_size(grid, kernel, properties, limits);
    if (const size_t needed = kernel.local_memory_size(function); needed > limits.local_memory_size)
        fail(PI_ERROR_OUT_OF_RESOURCES,
             "kernel '{}' needs {} bytes of local memory, but the device has {}", kernel.name(),
             needed, limits.local_memory_size);
    return launch;
}

} // namespace pinion::core
