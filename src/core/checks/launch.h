// The checks of a kernel launch.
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

/// Checks the kernel, its current arguments and the range against a device of `context`. Give the
/// result to Queue::launch, or keep it as an Operation with LaunchRequest::capture.
LaunchRequest checked_launch(const Context &context, const Device &device, Kernel &kernel,
                             const NdRange &range);

} // namespace pinion::core
