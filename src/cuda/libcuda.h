// The calls of CUDA's driver API that have no twin in HIP.
#pragma once

#include "gpu/vendor.h"

#include <cuda.h>

namespace pinion::cuda {

using gpu::Call;

struct Libcuda {
    Call<decltype(cuInit)> init;
    Call<decltype(cuDriverGetVersion)> version;
    Call<decltype(cuGetErrorName)> error_name;
    Call<decltype(cuCtxGetCurrent)> current_context;
    Call<decltype(cuCtxSetCurrent)> set_context;
    Call<CUresult(CUdevice *)> context_device;
    Call<decltype(cuCtxEnablePeerAccess)> enable_peer;
    Call<decltype(cuCtxDisablePeerAccess)> disable_peer;
    Call<decltype(cuPointerGetAttributes)> pointer_attributes;
    Call<decltype(cuSurfObjectCreate)> create_surface;
    Call<decltype(cuMemcpyAsync)> copy_bytes;
    Call<decltype(cuMemcpy3DAsync_v2)> copy_box;
    Call<decltype(cuModuleLoadDataEx)> load_module;

    // All optional.
    gpu::AddNode<const CUDA_KERNEL_NODE_PARAMS_v1 *> add_kernel_node;
    gpu::AddNode<const CUDA_MEMCPY3D *, CUcontext> add_copy_node;
    gpu::AddNode<const CUDA_MEMSET_NODE_PARAMS *, CUcontext> add_fill_node;
    Call<int(gpu::Handle, gpu::Handle, const CUDA_KERNEL_NODE_PARAMS_v1 *)> update_kernel_node;

    // From CUDA 12.4 on.
    Call<CUresult(unsigned *, CUmodule)> function_count;
    Call<CUresult(CUfunction *, unsigned, CUmodule)> list_functions;
    Call<CUresult(const char **, CUfunction)> function_name;
    Call<CUresult(CUfunction, size_t, size_t *, size_t *)> parameter_info;
};

inline constinit Libcuda cu;

} // namespace pinion::cuda
