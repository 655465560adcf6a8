#include "core/objects/device.h"

#include "core/objects/platform.h"
#include "core/programs/compiler.h"
#include "formats/fields.h"
#include "support/clock.h"

#include <algorithm>

namespace pinion::core {
namespace {

bool describe_identity(Device &device, pi_device_info query, const Reply &reply) {
    const DeviceProperties &properties = device.properties();
    switch (query) {
    case PI_DEVICE_INFO_TYPE: reply.set<pi_device_type>(properties.type); break;
    case PI_DEVICE_INFO_NAME: reply.set_text(properties.name); break;
    case PI_DEVICE_INFO_VENDOR: reply.set_text(properties.vendor); break;
    case PI_DEVICE_INFO_VENDOR_ID: reply.set<pi_uint32>(properties.vendor_id); break;
    case PI_DEVICE_INFO_DRIVER_VERSION: reply.set_text(properties.driver_version); break;
    case PI_DEVICE_INFO_VERSION: reply.set_text(device.platform().properties().version); break;
    case PI_DEVICE_INFO_BACKEND_VERSION: reply.set_text(properties.driver_version); break;
    case PI_DEVICE_INFO_PROFILE: reply.set_text("FULL_PROFILE"); break;
    case PI_DEVICE_INFO_OPENCL_C_VERSION: reply.set_text("OpenCL C 1.2 Pinion"); break;
    case PI_DEVICE_INFO_EXTENSIONS: reply.set_text(properties.extensions); break;
    case PI_DEVICE_INFO_IL_VERSION: reply.set_text(properties.il_version); break;
    case PI_DEVICE_INFO_REFERENCE_COUNT: reply.set<pi_uint32>(1); break;
    case PI_DEVICE_INFO_LINKER_AVAILABLE:
    case PI_DEVICE_INFO_COMPILER_AVAILABLE: reply.set<pi_bool>(has_compiler()); break;
    case PI_DEVICE_INFO_AVAILABLE:
    case PI_DEVICE_INFO_ENDIAN_LITTLE:
    case PI_DEVICE_INFO_PREFERRED_INTEROP_USER_SYNC: reply.set<pi_bool>(PI_TRUE); break;
    default: return false;
    }
    return true;
}

bool describe_execution(const DeviceProperties &properties, pi_device_info query,
                        const Reply &reply) {
    const auto lanes = [&](pi_uint32 size) { return std::max(properties.vector_bytes / size, 1U); };
    switch (query) {
    case PI_DEVICE_INFO_MAX_COMPUTE_UNITS: reply.set<pi_uint32>(properties.compute_units); break;
    case PI_DEVICE_INFO_MAX_CLOCK_FREQUENCY: reply.set<pi_uint32>(properties.clock_mhz); break;
    case PI_DEVICE_INFO_MAX_WORK_ITEM_DIMENSIONS: reply.set<pi_uint32>(3); break;
    case PI_DEVICE_INFO_MAX_WORK_ITEM_SIZES: reply.set<Size3>(properties.max_local_size); break;
    case PI_DEVICE_INFO_MAX_WORK_GROUP_SIZE: reply.set<size_t>(properties.max_group_size); break;
    case PI_EXT_ONEAPI_DEVICE_INFO_MAX_WORK_GROUPS_3D:
        reply.set<Size3>(properties.max_group_count);
        break;
    case PI_EXT_ONEAPI_DEVICE_INFO_MAX_GLOBAL_WORK_GROUPS:
    case PI_EXT_ONEAPI_DEVICE_INFO_MAX_WORK_GROUPS_1D:
        reply.set<size_t>(properties.max_group_count[0]);
        break;
    case PI_EXT_ONEAPI_DEVICE_INFO_MAX_WORK_GROUPS_2D:
        reply.set_bytes(properties.max_group_count.data(), 2 * sizeof(size_t));
        break;
    case PI_DEVICE_INFO_MAX_PARAMETER_SIZE: reply.set<size_t>(properties.max_parameter_size); break;
    case PI_DEVICE_INFO_PRINTF_BUFFER_SIZE: reply.set<size_t>(1 << 20); break;
    case PI_DEVICE_INFO_PROFILING_TIMER_RESOLUTION: reply.set<size_t>(1); break;
    case PI_DEVICE_INFO_EXECUTION_CAPABILITIES: reply.set<pi_bitfield>(PI_EXEC_KERNEL); break;
    case PI_EXT_INTEL_DEVICE_INFO_MAX_COMPUTE_QUEUE_INDICES: reply.set<pi_int32>(1); break;
    case PI_DEVICE_INFO_QUEUE_PROPERTIES:
        reply.set<pi_bitfield>(PI_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE |
                               PI_QUEUE_FLAG_PROFILING_ENABLE);
        break;
    case PI_DEVICE_INFO_HALF_FP_CONFIG:
    case PI_DEVICE_INFO_SINGLE_FP_CONFIG:
    case PI_DEVICE_INFO_DOUBLE_FP_CONFIG:
        reply.set<pi_bitfield>(PI_FP_DENORM | PI_FP_INF_NAN | PI_FP_ROUND_TO_NEAREST | PI_FP_FMA);
        break;
    case PI_DEVICE_INFO_ATOMIC_64:
        reply.set<pi_bool>(properties.extensions.find("cl_khr_int64_base_atomics") !=
                           std::string::npos);
        break;
    case PI_EXT_DEVICE_INFO_ATOMIC_MEMORY_ORDER_CAPABILITIES:
    case PI_EXT_DEVICE_INFO_ATOMIC_FENCE_ORDER_CAPABILITIES:
        reply.set<pi_bitfield>(properties.memory_orders);
        break;
    case PI_EXT_DEVICE_INFO_ATOMIC_MEMORY_SCOPE_CAPABILITIES:
    case PI_EXT_DEVICE_INFO_ATOMIC_FENCE_SCOPE_CAPABILITIES:
        reply.set<pi_bitfield>(properties.memory_scopes);
        break;
    case PI_DEVICE_INFO_SUB_GROUP_SIZES_INTEL: reply.set_array(properties.sub_group_sizes); break;
    case PI_DEVICE_INFO_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
        reply.set<pi_bool>(!properties.sub_group_sizes.empty());
        break;
    case PI_DEVICE_INFO_MAX_NUM_SUB_GROUPS:
        reply.set<pi_uint32>(static_cast<pi_uint32>(properties.sub_group_sizes.empty()
                                                        ? 0
                                                        : properties.max_group_size /
                                                              properties.sub_group_sizes[0]));
        break;
    case PI_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_HALF:
    case PI_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_CHAR:
    case PI_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_SHORT:
    case PI_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_INT:
    case PI_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_LONG:
    case PI_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_FLOAT:
    case PI_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_DOUBLE: reply.set<pi_uint32>(1); break;
    case PI_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR: reply.set<pi_uint32>(lanes(1)); break;
    case PI_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT: reply.set<pi_uint32>(lanes(2)); break;
    case PI_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF: // it is computed as float
    case PI_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT:
    case PI_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT: reply.set<pi_uint32>(lanes(4)); break;
    case PI_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG:
    case PI_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE: reply.set<pi_uint32>(lanes(8)); break;
    default: return false;
    }
    return true;
}

bool describe_memory(const DeviceProperties &properties, pi_device_info query, const Reply &reply) {
    switch (query) {
    case PI_DEVICE_INFO_ADDRESS_BITS: reply.set<pi_uint32>(64); break;
    case PI_DEVICE_INFO_GLOBAL_MEM_SIZE: reply.set<pi_uint64>(properties.memory_size); break;
    case PI_DEVICE_INFO_MAX_MEM_ALLOC_SIZE:
    case PI_DEVICE_INFO_MAX_CONSTANT_BUFFER_SIZE:
        reply.set<pi_uint64>(properties.max_allocation);
        break;
    case PI_DEVICE_INFO_MAX_CONSTANT_ARGS: reply.set<pi_uint32>(128); break;
    case PI_DEVICE_INFO_MEM_BASE_ADDR_ALIGN: reply.set<pi_uint32>(1024); break;
    case PI_DEVICE_INFO_GLOBAL_MEM_CACHE_SIZE: reply.set<pi_uint64>(properties.cache_size); break;
    case PI_DEVICE_INFO_GLOBAL_MEM_CACHELINE_SIZE: reply.set<pi_uint32>(64); break;
    case PI_DEVICE_INFO_GLOBAL_MEM_CACHE_TYPE:
        reply.set<pi_uint32>(PI_DEVICE_MEM_CACHE_TYPE_READ_WRITE_CACHE);
        break;
    case PI_DEVICE_INFO_LOCAL_MEM_SIZE: reply.set<pi_uint64>(properties.local_memory_size); break;
    case PI_DEVICE_INFO_LOCAL_MEM_TYPE:
        reply.set<pi_uint32>(properties.type == PI_DEVICE_TYPE_CPU
                                 ? PI_DEVICE_LOCAL_MEM_TYPE_GLOBAL
                                 : PI_DEVICE_LOCAL_MEM_TYPE_LOCAL);
        break;
    case PI_DEVICE_INFO_HOST_UNIFIED_MEMORY:
        reply.set<pi_bool>(properties.shares_host_memory);
        break;
    case PI_DEVICE_INFO_USM_HOST_SUPPORT: reply.set<pi_bitfield>(properties.host_usm); break;
    case PI_DEVICE_INFO_USM_DEVICE_SUPPORT: reply.set<pi_bitfield>(properties.device_usm); break;
    case PI_DEVICE_INFO_USM_SINGLE_SHARED_SUPPORT:
    case PI_DEVICE_INFO_USM_CROSS_SHARED_SUPPORT:
        reply.set<pi_bitfield>(properties.shared_usm);
        break;
    case PI_DEVICE_INFO_USM_SYSTEM_SHARED_SUPPORT:
        reply.set<pi_bitfield>(properties.system_usm);
        break;

    case PI_DEVICE_INFO_IMAGE_SUPPORT: reply.set<pi_bool>(properties.has_images()); break;
    case PI_DEVICE_INFO_IMAGE2D_MAX_WIDTH: reply.set<size_t>(properties.max_image_2d[0]); break;
    case PI_DEVICE_INFO_IMAGE2D_MAX_HEIGHT: reply.set<size_t>(properties.max_image_2d[1]); break;
    case PI_DEVICE_INFO_IMAGE3D_MAX_WIDTH: reply.set<size_t>(properties.max_image_3d[0]); break;
    case PI_DEVICE_INFO_IMAGE3D_MAX_HEIGHT: reply.set<size_t>(properties.max_image_3d[1]); break;
    case PI_DEVICE_INFO_IMAGE3D_MAX_DEPTH: reply.set<size_t>(properties.max_image_3d[2]); break;
    case PI_DEVICE_INFO_IMAGE_MAX_BUFFER_SIZE:
        reply.set<size_t>(properties.max_image_buffer_size);
        break;
    case PI_DEVICE_INFO_IMAGE_MAX_ARRAY_SIZE:
        reply.set<size_t>(properties.max_image_array_size);
        break;
    case PI_DEVICE_INFO_MAX_READ_IMAGE_ARGS:
        reply.set<pi_uint32>(properties.has_images() ? properties.max_read_images : 0);
        break;
    case PI_DEVICE_INFO_MAX_WRITE_IMAGE_ARGS:
        reply.set<pi_uint32>(properties.has_images() ? properties.max_written_images : 0);
        break;
    case PI_DEVICE_INFO_MAX_SAMPLERS:
        reply.set<pi_uint32>(properties.has_images() ? properties.max_samplers : 0);
        break;
    default: return false;
    }
    return true;
}

// Features that no plugin has: false, 0 or empty, in the size that the query calls for.
bool describe_absent_feature(pi_device_info query, const Reply &reply) {
    switch (query) {
    case PI_DEVICE_INFO_ERROR_CORRECTION_SUPPORT:
    case PI_DEVICE_INFO_IMAGE_SRGB:
    case PI_DEVICE_INFO_BUILD_ON_SUBDEVICE:
    case PI_DEVICE_INFO_PARTITION_MAX_SUB_DEVICES:
    case PI_EXT_CODEPLAY_DEVICE_INFO_SUPPORTS_FUSION:
    case PI_EXT_INTEL_DEVICE_INFO_ESIMD_SUPPORT:
    case PI_EXT_INTEL_DEVICE_INFO_MEM_CHANNEL_SUPPORT:
    case PI_EXT_ONEAPI_DEVICE_INFO_BFLOAT16_MATH_FUNCTIONS:
    case PI_EXT_ONEAPI_DEVICE_INFO_CUDA_ASYNC_BARRIER:
    case PI_EXT_ONEAPI_DEVICE_INFO_BINDLESS_IMAGES_SUPPORT:
    case PI_EXT_ONEAPI_DEVICE_INFO_BINDLESS_IMAGES_SHARED_USM_SUPPORT:
    case PI_EXT_ONEAPI_DEVICE_INFO_BINDLESS_IMAGES_1D_USM_SUPPORT:
    case PI_EXT_ONEAPI_DEVICE_INFO_BINDLESS_IMAGES_2D_USM_SUPPORT:
    case PI_EXT_ONEAPI_DEVICE_INFO_MIPMAP_SUPPORT:
    case PI_EXT_ONEAPI_DEVICE_INFO_MIPMAP_ANISOTROPY_SUPPORT:
    case PI_EXT_ONEAPI_DEVICE_INFO_MIPMAP_LEVEL_REFERENCE_SUPPORT:
    case PI_EXT_ONEAPI_DEVICE_INFO_INTEROP_MEMORY_IMPORT_SUPPORT:
    case PI_EXT_ONEAPI_DEVICE_INFO_INTEROP_MEMORY_EXPORT_SUPPORT:
    case PI_EXT_ONEAPI_DEVICE_INFO_INTEROP_SEMAPHORE_IMPORT_SUPPORT:
    case PI_EXT_ONEAPI_DEVICE_INFO_INTEROP_SEMAPHORE_EXPORT_SUPPORT:
    case PI_EXT_ONEAPI_DEVICE_INFO_CUBEMAP_SUPPORT:
    case PI_EXT_ONEAPI_DEVICE_INFO_CUBEMAP_SEAMLESS_FILTERING_SUPPORT:
        reply.set<pi_uint32>(0);
        break;
    case PI_DEVICE_INFO_QUEUE_ON_DEVICE_PROPERTIES:
    case PI_DEVICE_INFO_PARENT_DEVICE:
    case PI_DEVICE_INFO_PARTITION_PROPERTIES:
    case PI_DEVICE_INFO_PARTITION_AFFINITY_DOMAIN:
    case PI_EXT_ONEAPI_DEVICE_INFO_COMPOSITE_DEVICE: reply.set<pi_uint64>(0); break;
    case PI_DEVICE_INFO_PARTITION_TYPE:
    case PI_EXT_ONEAPI_DEVICE_INFO_COMPONENT_DEVICES: reply.claim(0); break;
    case PI_DEVICE_INFO_BUILT_IN_KERNELS: reply.set_text(""); break;
    default: return false;
    }
    return true;
}

} // namespace

void Device::describe(pi_device_info query, const Reply &reply) {
    if (!describe_identity(*this, query, reply) && !describe_execution(properties_, query, reply) &&
        !describe_memory(properties_, query, reply) && !describe_absent_feature(query, reply))
        unknown_query(query);
}

std::string Device::build_identity() const {
    const PlatformProperties &platform = platform_.properties();
    const std::string target = compiler_target();
    if (!target.empty())
        return fields({platform.name, properties_.driver_version, target, compiler_identity()});
    return fields({platform.name, platform.version, properties_.name, properties_.driver_version,
                   properties_.extensions});
}

bool Device::can_build_spirv() const {
    return !properties_.il_version.empty() && (compiler_target().empty() || has_compiler());
}

uint64_t Device::time() {
    return host_time();
}

} // namespace pinion::core
