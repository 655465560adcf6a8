// HIP's forms of the nodes of a graph.
#include "hip/libamdhip.h"

namespace pinion::gpu {
namespace {

using hip::runtime;

// `func` is documented as a kernel's host stub, but HIP takes a module's function there too.
hipKernelNodeParams parameters_of(const Dispatch &dispatch) {
    const auto &[x, y, z] = dispatch.group_count;
    const auto &[width, height, depth] = dispatch.local_size;
    return {.blockDim = {width, height, depth},
            .func = dispatch.function,
            .gridDim = {x, y, z},
            .kernelParams = dispatch.parameters,
            .sharedMemBytes = dispatch.shared_size};
}

} // namespace

bool vendor::has_graphs() {
    return driver.has_graph_calls() && runtime.add_kernel_node && runtime.update_kernel_node &&
           runtime.add_copy_node && runtime.add_fill_node;
}

Handle vendor::add_kernel_node(const NodePlace &place, const Dispatch &dispatch) {
    const hipKernelNodeParams parameters = parameters_of(dispatch);
    return place.add(runtime.add_kernel_node, &parameters);
}

void vendor::update_kernel_node(Handle executable, Handle node, const Dispatch &dispatch) {
    const hipKernelNodeParams parameters = parameters_of(dispatch);
    runtime.update_kernel_node(executable, node, &parameters);
}

Handle vendor::add_copy_node(const NodePlace &place, void *target, const void *source,
                             size_t size) {
    return place.add(runtime.add_copy_node, target, source, size, hipMemcpyDefault);
}

Handle vendor::add_fill_node(const NodePlace &place, void *target, FillElement element,
                             size_t count) {
    const hipMemsetParams fill{.dst = target,
                               .elementSize = element.size,
                               .height = 1,
                               .value = element.value,
                               .width = count};
    return place.add(runtime.add_fill_node, &fill);
}

} // namespace pinion::gpu
