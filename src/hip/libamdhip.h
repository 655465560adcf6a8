// The calls of HIP that have no twin in CUDA's driver API.
#pragma once

#include "gpu/vendor.h"
#include "hip/layouts.h"

#include <hip/hip_runtime_api.h>

#include <utility>

namespace pinion::hip {

using gpu::Call;
using gpu::Handle;

/// Major and minor.
using Release = std::pair<int, int>;

struct Libamdhip {
    Release release;
    bool has_layouts_of_6() const { return release.first >= 6; }

    Call<int(unsigned)> init;
    Call<int(int *)> version;
    Call<const char *(int)> error_name;
    Call<int(void *, int)> device_properties;
    Call<int(int *)> current_device;
    Call<int(int)> set_device;
    Call<int(int, unsigned)> enable_peer;
    Call<int(int)> disable_peer;
    Call<int(PointerAttributes *, const void *)> pointer_attributes;
    Call<int(void *, int, Handle)> pointer_attribute;
    Call<int(Handle *, const hipResourceDesc *)> create_surface;
    Call<int(void *, const void *, size_t, int, Handle)> copy_bytes;
    Call<int(const void *, Handle)> copy_box;
    Call<int(Handle *, const void *)> load_module;

    // All optional.
    gpu::AddNode<const hipKernelNodeParams *> add_kernel_node;
    gpu::AddNode<void *, const void *, size_t, int> add_copy_node;
    gpu::AddNode<const hipMemsetParams *> add_fill_node;
    Call<int(Handle, Handle, const hipKernelNodeParams *)> update_kernel_node;
};

inline constinit Libamdhip runtime;

} // namespace pinion::hip
