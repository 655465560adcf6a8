// From a lowered kernel to a GPU's entry point.
#pragma once

#include "compiler/gpu/target.h"

namespace pinion::compiler::gpu {

struct EntryProperties {
    /// Whether the kernel cannot tell how its grid is cut into work-groups.
    bool ignores_groups = true;
    /// How many of the grid's dimensions it asks about, counting up to the last of them.
    unsigned dimensions = 1;
    /// The bytes that its own variables take at the start of dynamic shared memory.
    uint64_t dynamic_local_size = 0;
    /// The indices of the images that it must be given in linear memory, to see its own writes.
    std::vector<unsigned> linear_images;
};

/// Replaces the kernel's function by one that takes what gpu_kernel.h lists, and has no queries.
EntryProperties make_entry(llvm::Module &module, const Signature &signature, GpuTarget &target);

} // namespace pinion::compiler::gpu
