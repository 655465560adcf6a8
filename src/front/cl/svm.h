// What shared virtual memory and Intel's USM have in common. To the core both are allocations, so
// each one's calls take the other's pointers too.
#pragma once

#include "front/cl/table.h"

namespace pinion::front::cl {

cl_device_svm_capabilities svm_capabilities(const Device &device);

Operation checked_pointer_copy(Context &context, void *target, const void *source, size_t size);
Operation checked_pointer_fill(Context &context, void *pointer, const void *pattern,
                               size_t pattern_size, size_t size);
/// A prefetch to the queue's device, or only a marker if `flags` ask for the host.
Operation checked_migration(Context &context, const void *pointer, size_t size,
                            cl_mem_migration_flags flags);

void set_pointer_argument(Kernel &kernel, cl_uint index, const void *pointer);

} // namespace pinion::front::cl
