// CUDA's forms of the nodes of a graph.
#include "cuda/libcuda.h"

namespace pinion::gpu {
namespace {

using cuda::cu;

CUDA_KERNEL_NODE_PARAMS_v1 parameters_of(const Dispatch &dispatch) {
    const auto &[x, y, z] = dispatch.group_count;
    const auto &[width, height, depth] = dispatch.local_size;
    return {static_cast<CUfunction>(dispatch.function),
            x,
            y,
            z,
            width,
            height,
            depth,
            dispatch.shared_size,
            dispatch.parameters,
            nullptr};
}

// A node may not call managed memory unified if any device of the machine lacks concurrent access.
CUmemorytype type_in_node(const void *pointer) {
    return vendor::locate(pointer).is_on_host() ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
}

} // namespace

bool vendor::has_graphs() {
    return driver.has_graph_calls() && cu.add_kernel_node && cu.update_kernel_node &&
           cu.add_copy_node && cu.add_fill_node;
}

Handle vendor::add_kernel_node(const NodePlace &place, const Dispatch &dispatch) {
    const CUDA_KERNEL_NODE_PARAMS_v1 parameters = parameters_of(dispatch);
    return place.add(cu.add_kernel_node, &parameters);
}

void vendor::update_kernel_node(Handle executable, Handle node, const Dispatch &dispatch) {
    const CUDA_KERNEL_NODE_PARAMS_v1 parameters = parameters_of(dispatch);
    cu.update_kernel_node(executable, node, &parameters);
}

Handle vendor::add_copy_node(const NodePlace &place, void *target, const void *source,
                             size_t size) {
    const CUDA_MEMCPY3D copy{
        .srcMemoryType = type_in_node(source),
        .srcHost = source,
        .srcDevice = reinterpret_cast<CUdeviceptr>(source),
        .srcPitch = size,
        .srcHeight = 1,
        .dstMemoryType = type_in_node(target),
        .dstHost = target,
        .dstDevice = reinterpret_cast<CUdeviceptr>(target),
        .dstPitch = size,
        .dstHeight = 1,
        .WidthInBytes = size,
        .Height = 1,
        .Depth = 1,
    };
    return place.add(cu.add_copy_node, &copy, cu.current_context.get<CUcontext>());
}

Handle vendor::add_fill_node(const NodePlace &place, void *target, FillElement element,
                             size_t count) {
    const CUDA_MEMSET_NODE_PARAMS fill{.dst = reinterpret_cast<CUdeviceptr>(target),
                                       .value = element.value,
                                       .elementSize = element.size,
                                       .width = count,
                                       .height = 1};
    return place.add(cu.add_fill_node, &fill, cu.current_context.get<CUcontext>());
}

} // namespace pinion::gpu
