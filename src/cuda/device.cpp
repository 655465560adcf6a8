// How CUDA describes a device, and directs a thread's calls at one.
#include "cuda/libcuda.h"
#include "gpu/primary_context.h"

namespace pinion::gpu {

using cuda::cu;

const Traits vendor::traits{
    .api = "CUDA",
    .vendor = "NVIDIA",
    .vendor_id = 0x10DE,
    .backend = PI_EXT_PLATFORM_BACKEND_CUDA,
    .max_threads_in_dimension = UINT64_MAX,
    .array_flags = CUDA_ARRAY3D_SURFACE_LDST,
    .transfers_span_mappings = true,
    .coarse_grain = std::nullopt,
    .attributes =
        {
            .compute_units = CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
            .clock_khz = CU_DEVICE_ATTRIBUTE_CLOCK_RATE,
            .memory_clock_khz = CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE,
            .bus_width = CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH,
            .cache_size = CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE,
            .error_correction = CU_DEVICE_ATTRIBUTE_ECC_ENABLED,
            .warp_size = CU_DEVICE_ATTRIBUTE_WARP_SIZE,
            .group_size = CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
            .registers = CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK,
            .local_memory = CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
            .local_size = {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y,
                           CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z},
            .group_count = {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y,
                            CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z},
            .integrated = CU_DEVICE_ATTRIBUTE_INTEGRATED,
            .managed = CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY,
            .concurrent_managed = CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS,
            .pageable = CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS,
            .virtual_memory = CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED,
            .migration = CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS,
            .peer_atomics = CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED,
        },
};

std::string vendor::architecture(int ordinal) {
    const auto read = [&](int number) { return driver.device_attribute.get<int>(number, ordinal); };
    return format("sm_{}{}", read(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                  read(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
}

// PI has one limit for the width in one and two dimensions.
ArrayLimits vendor::array_limits(int ordinal) {
    const auto read = [&](int number) {
        return static_cast<size_t>(driver.device_attribute.get<int>(number, ordinal));
    };
    if (!cu.create_surface)
        return {};
    return {{std::min(read(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH),
                      read(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH)),
             read(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_HEIGHT), 1},
            {read(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH),
             read(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_HEIGHT),
             read(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_DEPTH)}};
}

bool vendor::has_small_parameter_space(int ordinal) {
    return cu.version.get<int>() < 12010 ||
           driver.device_attribute.get<int>(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, ordinal) <
               7;
}

Selection vendor::selection_of(Handle context, int /*ordinal*/) {
    return reinterpret_cast<Selection>(context);
}

Selection vendor::selected() {
    return reinterpret_cast<Selection>(cu.current_context.get<CUcontext>());
}

// This replaces the top of the thread's stack. With null it pops, and so leaves it empty again.
void vendor::select(Selection selection) {
    cu.set_context(reinterpret_cast<CUcontext>(selection));
}

int vendor::ordinal_of(Handle context) {
    const ScopedContext scope(reinterpret_cast<Selection>(context));
    return cu.context_device.get<CUdevice>();
}

void vendor::set_peer_access(Selection peer, bool enabled) {
    auto *context = reinterpret_cast<CUcontext>(peer);
    if (enabled)
        cu.enable_peer.tolerating(peer_already_enabled, context, 0);
    else
        cu.disable_peer.tolerating(peer_not_enabled, context);
}

} // namespace pinion::gpu
