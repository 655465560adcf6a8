/* The plugin interface (PI), version 15.47, binary compatible with DPC++ 2024.2.
 *
 * A plugin exports piPluginInit, which fills a table of functions. pi_functions.def lists and
 * documents them. Where that list says nothing, OpenCL 3.0's rule for the like-named call holds.
 *
 * Names, values and layouts here are frozen, misspellings included. Additions go in pi_ext.h. */
#ifndef PINION_PI_H
#define PINION_PI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define _PI_H_VERSION_MAJOR 15
#define _PI_H_VERSION_MINOR 47
#define _PI_H_VERSION_STRING "15.47"

/* Marks a symbol that a library exports. */
#define PINION_EXPORT __attribute__((visibility("default")))

/* C lets an enum hold any value of its type. A fixed base gives C++ the same rule, so that a
 * plugin can refuse an unknown value without undefined behaviour. */
#ifdef __cplusplus
#define PI_ENUM(tag, base) enum tag : base
extern "C" {
#else
#define PI_ENUM(tag, base) enum tag
#endif

/* ---- Scalars and handles ---- */

typedef int32_t pi_int32;
typedef uint32_t pi_uint32;
typedef uint64_t pi_uint64;
typedef pi_uint32 pi_bool;
typedef pi_uint64 pi_bitfield;
/* An object of the driver beneath a plugin, such as a cl_mem. */
typedef uintptr_t pi_native_handle;

#define PI_FALSE ((pi_bool)0)
#define PI_TRUE ((pi_bool)1)

/* A call that creates a handle gives the caller one reference to it. */
typedef struct _pi_platform *pi_platform;
typedef struct _pi_device *pi_device;
typedef struct _pi_context *pi_context;
typedef struct _pi_queue *pi_queue;
typedef struct _pi_mem *pi_mem;
typedef struct _pi_sampler *pi_sampler;
typedef struct _pi_program *pi_program;
typedef struct _pi_kernel *pi_kernel;
typedef struct _pi_event *pi_event;

/* What every call returns. piPluginGetLastError gives the cause of a failure. */
typedef PI_ENUM(_pi_result, pi_int32){
    PI_SUCCESS = 0,
    PI_ERROR_DEVICE_NOT_FOUND = -1,
    PI_ERROR_DEVICE_NOT_AVAILABLE = -2,
    PI_ERROR_COMPILER_NOT_AVAILABLE = -3,
    PI_ERROR_MEM_OBJECT_ALLOCATION_FAILURE = -4,
    PI_ERROR_OUT_OF_RESOURCES = -5,
    PI_ERROR_OUT_OF_HOST_MEMORY = -6,
    PI_ERROR_PROFILING_INFO_NOT_AVAILABLE = -7,
    PI_ERROR_MEM_COPY_OVERLAP = -8,
    PI_ERROR_IMAGE_FORMAT_MISMATCH = -9,
    PI_ERROR_IMAGE_FORMAT_NOT_SUPPORTED = -10,
    PI_ERROR_BUILD_PROGRAM_FAILURE = -11,
    PI_ERROR_MAP_FAILURE = -12,
    PI_ERROR_MISALIGNED_SUB_BUFFER_OFFSET = -13,
    PI_ERROR_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST = -14,
    PI_ERROR_COMPILE_PROGRAM_FAILURE = -15,
    PI_ERROR_LINKER_NOT_AVAILABLE = -16,
    PI_ERROR_LINK_PROGRAM_FAILURE = -17,
    PI_ERROR_DEVICE_PARTITION_FAILED = -18,
    PI_ERROR_KERNEL_ARG_INFO_NOT_AVAILABLE = -19,
    PI_ERROR_INVALID_VALUE = -30,
    PI_ERROR_INVALID_DEVICE_TYPE = -31,
    PI_ERROR_INVALID_PLATFORM = -32,
    PI_ERROR_INVALID_DEVICE = -33,
    PI_ERROR_INVALID_CONTEXT = -34,
    PI_ERROR_INVALID_QUEUE_PROPERTIES = -35,
    PI_ERROR_INVALID_QUEUE = -36,
    PI_ERROR_INVALID_HOST_PTR = -37,
    PI_ERROR_INVALID_MEM_OBJECT = -38,
    PI_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR = -39,
    PI_ERROR_INVALID_IMAGE_SIZE = -40,
    PI_ERROR_INVALID_SAMPLER = -41,
    PI_ERROR_INVALID_BINARY = -42,
    PI_ERROR_INVALID_BUILD_OPTIONS = -43,
    PI_ERROR_INVALID_PROGRAM = -44,
    PI_ERROR_INVALID_PROGRAM_EXECUTABLE = -45,
    PI_ERROR_INVALID_KERNEL_NAME = -46,
    PI_ERROR_INVALID_KERNEL_DEFINITION = -47,
    PI_ERROR_INVALID_KERNEL = -48,
    PI_ERROR_INVALID_ARG_INDEX = -49,
    PI_ERROR_INVALID_ARG_VALUE = -50,
    PI_ERROR_INVALID_ARG_SIZE = -51,
    PI_ERROR_INVALID_KERNEL_ARGS = -52,
    PI_ERROR_INVALID_WORK_DIMENSION = -53,
    PI_ERROR_INVALID_WORK_GROUP_SIZE = -54,
    PI_ERROR_INVALID_WORK_ITEM_SIZE = -55,
    PI_ERROR_INVALID_GLOBAL_OFFSET = -56,
    PI_ERROR_INVALID_EVENT_WAIT_LIST = -57,
    PI_ERROR_INVALID_EVENT = -58,
    PI_ERROR_INVALID_OPERATION = -59,
    PI_ERROR_INVALID_GL_OBJECT = -60,
    PI_ERROR_INVALID_BUFFER_SIZE = -61,
    PI_ERROR_INVALID_MIP_LEVEL = -62,
    PI_ERROR_INVALID_GLOBAL_WORK_SIZE = -63,
    PI_ERROR_INVALID_PROPERTY = -64,
    PI_ERROR_INVALID_IMAGE_DESCRIPTOR = -65,
    PI_ERROR_INVALID_COMPILER_OPTIONS = -66,
    PI_ERROR_INVALID_LINKER_OPTIONS = -67,
    PI_ERROR_INVALID_DEVICE_PARTITION_COUNT = -68,
    PI_ERROR_UNSUPPORTED_FEATURE = -995,
    PI_ERROR_PLUGIN_SPECIFIC_ERROR = -996,
    PI_ERROR_COMMAND_EXECUTION_FAILURE = -997,
    PI_ERROR_FUNCTION_ADDRESS_IS_NOT_AVAILABLE = -998,
    PI_ERROR_UNKNOWN = -999,
    PI_ERROR_INVALID_GL_SHAREGROUP_REFERENCE_KHR = -1000,
    PI_ERROR_PLATFORM_NOT_FOUND_KHR = -1001,
    PI_ERROR_INVALID_D3D10_DEVICE_KHR = -1002,
    PI_ERROR_INVALID_D3D10_RESOURCE_KHR = -1003,
    PI_ERROR_D3D10_RESOURCE_ALREADY_ACQUIRED_KHR = -1004,
    PI_ERROR_D3D10_RESOURCE_NOT_ACQUIRED_KHR = -1005,
    PI_ERROR_INVALID_D3D11_DEVICE_KHR = -1006,
    PI_ERROR_INVALID_D3D11_RESOURCE_KHR = -1007,
    PI_ERROR_D3D11_RESOURCE_ALREADY_ACQUIRED_KHR = -1008,
    PI_ERROR_D3D11_RESOURCE_NOT_ACQUIRED_KHR = -1009,
    PI_ERROR_INVALID_DX9_DEVICE_INTEL = -1010,
    PI_ERROR_INVALID_DX9_RESOURCE_INTEL = -1011,
    PI_ERROR_DX9_RESOURCE_ALREADY_ACQUIRED_INTEL = -1012,
    PI_ERROR_DX9_RESOURCE_NOT_ACQUIRED_INTEL = -1013,
    PI_ERROR_DEVICE_PARTITION_FAILED_EXT = -1057,
    PI_ERROR_INVALID_PARTITION_COUNT_EXT = -1058,
    PI_ERROR_INVALID_PARTITION_NAME_EXT = -1059,
    PI_ERROR_EGL_RESOURCE_NOT_ACQUIRED_KHR = -1092,
    PI_ERROR_INVALID_EGL_OBJECT_KHR = -1093,
    PI_ERROR_INVALID_ACCELERATOR_INTEL = -1094,
    PI_ERROR_INVALID_ACCELERATOR_TYPE_INTEL = -1095,
    PI_ERROR_INVALID_ACCELERATOR_DESCRIPTOR_INTEL = -1096,
    PI_ERROR_ACCELERATOR_TYPE_NOT_SUPPORTED_INTEL = -1097,
    PI_ERROR_INVALID_VA_API_MEDIA_ADAPTER_INTEL = -1098,
    PI_ERROR_INVALID_VA_API_MEDIA_SURFACE_INTEL = -1099,
    PI_ERROR_VA_API_MEDIA_SURFACE_ALREADY_ACQUIRED_INTEL = -1100,
    PI_ERROR_VA_API_MEDIA_SURFACE_NOT_ACQUIRED_INTEL = -1101,
    PI_ERROR_UNINITIALIZED = -1102,
    PI_ERROR_INVALID_COMMAND_BUFFER_KHR = -1138,
    PI_ERROR_INVALID_SYNC_POINT_WAIT_LIST_KHR = -1139,
    PI_ERROR_INCOMPATIBLE_COMMAND_QUEUE_KHR = -1140,
} pi_result;

/* ---- Platforms ---- */

/* Each is a string, except the backend, which is a pi_platform_backend. */
typedef PI_ENUM(_pi_platform_info, pi_uint32){
    PI_PLATFORM_INFO_PROFILE = 0x900,    PI_PLATFORM_INFO_VERSION = 0x901,
    PI_PLATFORM_INFO_NAME = 0x902,       PI_PLATFORM_INFO_VENDOR = 0x903,
    PI_PLATFORM_INFO_EXTENSIONS = 0x904, PI_EXT_PLATFORM_INFO_BACKEND = 0x21000,
} pi_platform_info;

typedef PI_ENUM(_pi_platform_backend, pi_uint32){
    PI_EXT_PLATFORM_BACKEND_UNKNOWN = 0,    PI_EXT_PLATFORM_BACKEND_LEVEL_ZERO = 1,
    PI_EXT_PLATFORM_BACKEND_OPENCL = 2,     PI_EXT_PLATFORM_BACKEND_CUDA = 3,
    PI_EXT_PLATFORM_BACKEND_HIP = 4,        PI_EXT_PLATFORM_BACKEND_ESIMD = 5,
    PI_EXT_PLATFORM_BACKEND_NATIVE_CPU = 6,
} pi_platform_backend;

/* ---- Devices ---- */

typedef pi_uint64 pi_device_type;
#define PI_DEVICE_TYPE_DEFAULT ((pi_device_type)1)
#define PI_DEVICE_TYPE_CPU ((pi_device_type)0x2)
#define PI_DEVICE_TYPE_GPU ((pi_device_type)0x4)
#define PI_DEVICE_TYPE_ACC ((pi_device_type)0x8)
#define PI_DEVICE_TYPE_CUSTOM ((pi_device_type)0x10)
#define PI_DEVICE_TYPE_ALL ((pi_device_type)0xFFFFFFFF)

/* Values below 0x10000 answer with the type of OpenCL's query of the same number. */
typedef PI_ENUM(_pi_device_info, pi_uint32){
    PI_DEVICE_INFO_TYPE = 0x1000,
    PI_DEVICE_INFO_VENDOR_ID = 0x1001,
    PI_DEVICE_INFO_MAX_COMPUTE_UNITS = 0x1002,
    PI_DEVICE_INFO_MAX_WORK_ITEM_DIMENSIONS = 0x1003,
    PI_DEVICE_INFO_MAX_WORK_GROUP_SIZE = 0x1004,
    PI_DEVICE_INFO_MAX_WORK_ITEM_SIZES = 0x1005,
    PI_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_CHAR = 0x1006,
    PI_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_SHORT = 0x1007,
    PI_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_INT = 0x1008,
    PI_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_LONG = 0x1009,
    PI_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_FLOAT = 0x100A,
    PI_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_DOUBLE = 0x100B,
    PI_DEVICE_INFO_MAX_CLOCK_FREQUENCY = 0x100C,
    PI_DEVICE_INFO_ADDRESS_BITS = 0x100D,
    PI_DEVICE_INFO_MAX_READ_IMAGE_ARGS = 0x100E,
    PI_DEVICE_INFO_MAX_WRITE_IMAGE_ARGS = 0x100F,
    PI_DEVICE_INFO_MAX_MEM_ALLOC_SIZE = 0x1010,
    PI_DEVICE_INFO_IMAGE2D_MAX_WIDTH = 0x1011,
    PI_DEVICE_INFO_IMAGE2D_MAX_HEIGHT = 0x1012,
    PI_DEVICE_INFO_IMAGE3D_MAX_WIDTH = 0x1013,
    PI_DEVICE_INFO_IMAGE3D_MAX_HEIGHT = 0x1014,
    PI_DEVICE_INFO_IMAGE3D_MAX_DEPTH = 0x1015,
    PI_DEVICE_INFO_IMAGE_SUPPORT = 0x1016,
    PI_DEVICE_INFO_MAX_PARAMETER_SIZE = 0x1017,
    PI_DEVICE_INFO_MAX_SAMPLERS = 0x1018,
    PI_DEVICE_INFO_MEM_BASE_ADDR_ALIGN = 0x1019,
    PI_DEVICE_INFO_SINGLE_FP_CONFIG = 0x101B,
    PI_DEVICE_INFO_GLOBAL_MEM_CACHE_TYPE = 0x101C,
    PI_DEVICE_INFO_GLOBAL_MEM_CACHELINE_SIZE = 0x101D,
    PI_DEVICE_INFO_GLOBAL_MEM_CACHE_SIZE = 0x101E,
    PI_DEVICE_INFO_GLOBAL_MEM_SIZE = 0x101F,
    PI_DEVICE_INFO_MAX_CONSTANT_BUFFER_SIZE = 0x1020,
    PI_DEVICE_INFO_MAX_CONSTANT_ARGS = 0x1021,
    PI_DEVICE_INFO_LOCAL_MEM_TYPE = 0x1022,
    PI_DEVICE_INFO_LOCAL_MEM_SIZE = 0x1023,
    PI_DEVICE_INFO_ERROR_CORRECTION_SUPPORT = 0x1024,
    PI_DEVICE_INFO_PROFILING_TIMER_RESOLUTION = 0x1025,
    PI_DEVICE_INFO_ENDIAN_LITTLE = 0x1026,
    PI_DEVICE_INFO_AVAILABLE = 0x1027,
    PI_DEVICE_INFO_COMPILER_AVAILABLE = 0x1028,
    PI_DEVICE_INFO_EXECUTION_CAPABILITIES = 0x1029,
    PI_DEVICE_INFO_QUEUE_PROPERTIES = 0x102A,
    PI_DEVICE_INFO_QUEUE_ON_HOST_PROPERTIES = 0x102A,
    PI_DEVICE_INFO_NAME = 0x102B,
    PI_DEVICE_INFO_VENDOR = 0x102C,
    PI_DEVICE_INFO_DRIVER_VERSION = 0x102D,
    PI_DEVICE_INFO_PROFILE = 0x102E,
    PI_DEVICE_INFO_VERSION = 0x102F,
    PI_DEVICE_INFO_EXTENSIONS = 0x1030,
    PI_DEVICE_INFO_PLATFORM = 0x1031,
    PI_DEVICE_INFO_DOUBLE_FP_CONFIG = 0x1032,
    PI_DEVICE_INFO_HALF_FP_CONFIG = 0x1033,
    PI_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_HALF = 0x1034,
    PI_DEVICE_INFO_HOST_UNIFIED_MEMORY = 0x1035,
    PI_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR = 0x1036,
    PI_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT = 0x1037,
    PI_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT = 0x1038,
    PI_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG = 0x1039,
    PI_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT = 0x103A,
    PI_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE = 0x103B,
    PI_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF = 0x103C,
    PI_DEVICE_INFO_OPENCL_C_VERSION = 0x103D,
    PI_DEVICE_INFO_LINKER_AVAILABLE = 0x103E,
    PI_DEVICE_INFO_BUILT_IN_KERNELS = 0x103F,
    PI_DEVICE_INFO_IMAGE_MAX_BUFFER_SIZE = 0x1040,
    PI_DEVICE_INFO_IMAGE_MAX_ARRAY_SIZE = 0x1041,
    PI_DEVICE_INFO_PARENT_DEVICE = 0x1042,
    PI_DEVICE_INFO_PARTITION_MAX_SUB_DEVICES = 0x1043,
    PI_DEVICE_INFO_PARTITION_PROPERTIES = 0x1044,
    PI_DEVICE_INFO_PARTITION_AFFINITY_DOMAIN = 0x1045,
    PI_DEVICE_INFO_PARTITION_TYPE = 0x1046,
    PI_DEVICE_INFO_REFERENCE_COUNT = 0x1047,
    PI_DEVICE_INFO_PREFERRED_INTEROP_USER_SYNC = 0x1048,
    PI_DEVICE_INFO_PRINTF_BUFFER_SIZE = 0x1049,
    PI_DEVICE_INFO_QUEUE_ON_DEVICE_PROPERTIES = 0x104E,
    PI_DEVICE_INFO_IL_VERSION = 0x105B,
    PI_DEVICE_INFO_MAX_NUM_SUB_GROUPS = 0x105C,
    PI_DEVICE_INFO_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS = 0x105D,
    PI_DEVICE_INFO_UUID = 0x106A,
    PI_DEVICE_INFO_SUB_GROUP_SIZES_INTEL = 0x4108,
    PI_DEVICE_INFO_USM_HOST_SUPPORT = 0x4190,
    PI_DEVICE_INFO_USM_DEVICE_SUPPORT = 0x4191,
    PI_DEVICE_INFO_USM_SINGLE_SHARED_SUPPORT = 0x4192,
    PI_DEVICE_INFO_USM_CROSS_SHARED_SUPPORT = 0x4193,
    PI_DEVICE_INFO_USM_SYSTEM_SHARED_SUPPORT = 0x4194,
    PI_EXT_ONEAPI_DEVICE_INFO_IP_VERSION = 0x4250,
    PI_DEVICE_INFO_DEVICE_ID = 0x4251,
    PI_DEVICE_INFO_PCI_ADDRESS = 0x10020,
    PI_DEVICE_INFO_GPU_EU_COUNT = 0x10021,
    PI_DEVICE_INFO_GPU_EU_SIMD_WIDTH = 0x10022,
    PI_DEVICE_INFO_GPU_SLICES = 0x10023,
    PI_DEVICE_INFO_GPU_SUBSLICES_PER_SLICE = 0x10024,
    PI_DEVICE_INFO_GPU_EU_COUNT_PER_SUBSLICE = 0x10025,
    PI_DEVICE_INFO_MAX_MEM_BANDWIDTH = 0x10026,
    PI_DEVICE_INFO_IMAGE_SRGB = 0x10027,
    PI_DEVICE_INFO_BUILD_ON_SUBDEVICE = 0x10028,
    PI_EXT_INTEL_DEVICE_INFO_FREE_MEMORY = 0x10029,
    PI_EXT_INTEL_DEVICE_INFO_MEMORY_CLOCK_RATE = 0x10030,
    PI_EXT_INTEL_DEVICE_INFO_MEMORY_BUS_WIDTH = 0x10031,
    PI_EXT_INTEL_DEVICE_INFO_MAX_COMPUTE_QUEUE_INDICES = 0x10032,
    PI_DEVICE_INFO_ATOMIC_64 = 0x10110,
    PI_EXT_DEVICE_INFO_ATOMIC_MEMORY_ORDER_CAPABILITIES = 0x10111,
    PI_DEVICE_INFO_GPU_HW_THREADS_PER_EU = 0x10112,
    PI_DEVICE_INFO_BACKEND_VERSION = 0x10113,
    PI_EXT_DEVICE_INFO_ATOMIC_MEMORY_SCOPE_CAPABILITIES = 0x11000,
    PI_EXT_ONEAPI_DEVICE_INFO_BFLOAT16_MATH_FUNCTIONS = 0x1FFFF,
    PI_EXT_ONEAPI_DEVICE_INFO_MAX_GLOBAL_WORK_GROUPS = 0x20000,
    PI_EXT_ONEAPI_DEVICE_INFO_MAX_WORK_GROUPS_1D = 0x20001,
    PI_EXT_ONEAPI_DEVICE_INFO_MAX_WORK_GROUPS_2D = 0x20002,
    PI_EXT_ONEAPI_DEVICE_INFO_MAX_WORK_GROUPS_3D = 0x20003,
    PI_EXT_ONEAPI_DEVICE_INFO_CUDA_ASYNC_BARRIER = 0x20004,
    PI_EXT_CODEPLAY_DEVICE_INFO_SUPPORTS_FUSION = 0x20005,
    PI_EXT_DEVICE_INFO_ATOMIC_FENCE_ORDER_CAPABILITIES = 0x20006,
    PI_EXT_DEVICE_INFO_ATOMIC_FENCE_SCOPE_CAPABILITIES = 0x20007,
    PI_EXT_INTEL_DEVICE_INFO_MEM_CHANNEL_SUPPORT = 0x20008,
    PI_EXT_CODEPLAY_DEVICE_INFO_MAX_REGISTERS_PER_WORK_GROUP = 0x20009,
    PI_EXT_INTEL_DEVICE_INFO_ESIMD_SUPPORT = 0x2000A,
    PI_EXT_ONEAPI_DEVICE_INFO_BINDLESS_IMAGES_SUPPORT = 0x20100,
    PI_EXT_ONEAPI_DEVICE_INFO_BINDLESS_IMAGES_SHARED_USM_SUPPORT = 0x20101,
    PI_EXT_ONEAPI_DEVICE_INFO_BINDLESS_IMAGES_1D_USM_SUPPORT = 0x20102,
    PI_EXT_ONEAPI_DEVICE_INFO_BINDLESS_IMAGES_2D_USM_SUPPORT = 0x20103,
    PI_EXT_ONEAPI_DEVICE_INFO_IMAGE_PITCH_ALIGN = 0x20104,
    PI_EXT_ONEAPI_DEVICE_INFO_MAX_IMAGE_LINEAR_WIDTH = 0x20105,
    PI_EXT_ONEAPI_DEVICE_INFO_MAX_IMAGE_LINEAR_HEIGHT = 0x20106,
    PI_EXT_ONEAPI_DEVICE_INFO_MAX_IMAGE_LINEAR_PITCH = 0x20107,
    PI_EXT_ONEAPI_DEVICE_INFO_MIPMAP_SUPPORT = 0x20108,
    PI_EXT_ONEAPI_DEVICE_INFO_MIPMAP_ANISOTROPY_SUPPORT = 0x20109,
    PI_EXT_ONEAPI_DEVICE_INFO_MIPMAP_MAX_ANISOTROPY = 0x2010A,
    PI_EXT_ONEAPI_DEVICE_INFO_MIPMAP_LEVEL_REFERENCE_SUPPORT = 0x2010B,
    PI_EXT_ONEAPI_DEVICE_INFO_INTEROP_MEMORY_IMPORT_SUPPORT = 0x2010C,
    PI_EXT_ONEAPI_DEVICE_INFO_INTEROP_MEMORY_EXPORT_SUPPORT = 0x2010D,
    PI_EXT_ONEAPI_DEVICE_INFO_INTEROP_SEMAPHORE_IMPORT_SUPPORT = 0x2010E,
    PI_EXT_ONEAPI_DEVICE_INFO_INTEROP_SEMAPHORE_EXPORT_SUPPORT = 0x2010F,
    PI_EXT_ONEAPI_DEVICE_INFO_MATRIX_COMBINATIONS = 0x20110,
    PI_EXT_ONEAPI_DEVICE_INFO_COMPONENT_DEVICES = 0x20111,
    PI_EXT_ONEAPI_DEVICE_INFO_COMPOSITE_DEVICE = 0x20112,
    PI_EXT_ONEAPI_DEVICE_INFO_CUBEMAP_SUPPORT = 0x20115,
    PI_EXT_ONEAPI_DEVICE_INFO_CUBEMAP_SEAMLESS_FILTERING_SUPPORT = 0x20116,
} pi_device_info;

typedef PI_ENUM(_pi_device_mem_cache_type, pi_uint32){
    PI_DEVICE_MEM_CACHE_TYPE_NONE = 0,
    PI_DEVICE_MEM_CACHE_TYPE_READ_ONLY_CACHE = 1,
    PI_DEVICE_MEM_CACHE_TYPE_READ_WRITE_CACHE = 2,
} pi_device_mem_cache_type;

typedef PI_ENUM(_pi_device_local_mem_type, pi_uint32){
    PI_DEVICE_LOCAL_MEM_TYPE_LOCAL = 1,
    PI_DEVICE_LOCAL_MEM_TYPE_GLOBAL = 2,
} pi_device_local_mem_type;

typedef pi_bitfield pi_device_fp_config;
#define PI_FP_DENORM ((pi_device_fp_config)1)
#define PI_FP_INF_NAN ((pi_device_fp_config)0x2)
#define PI_FP_ROUND_TO_NEAREST ((pi_device_fp_config)0x4)
#define PI_FP_ROUND_TO_ZERO ((pi_device_fp_config)0x8)
#define PI_FP_ROUND_TO_INF ((pi_device_fp_config)0x10)
#define PI_FP_FMA ((pi_device_fp_config)0x20)
#define PI_FP_SOFT_FLOAT ((pi_device_fp_config)0x40)
#define PI_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT ((pi_device_fp_config)0x80)

typedef pi_bitfield pi_device_exec_capabilities;
#define PI_DEVICE_EXEC_CAPABILITIES_KERNEL ((pi_device_exec_capabilities)1)
#define PI_EXEC_KERNEL ((pi_device_exec_capabilities)1)
#define PI_DEVICE_EXEC_CAPABILITIES_NATIVE_KERNEL ((pi_device_exec_capabilities)0x2)
#define PI_EXEC_NATIVE_KERNEL ((pi_device_exec_capabilities)0x2)

typedef pi_bitfield pi_memory_order_capabilities;
#define PI_MEMORY_ORDER_RELAXED ((pi_memory_order_capabilities)1)
#define PI_MEMORY_ORDER_ACQUIRE ((pi_memory_order_capabilities)0x2)
#define PI_MEMORY_ORDER_RELEASE ((pi_memory_order_capabilities)0x4)
#define PI_MEMORY_ORDER_ACQ_REL ((pi_memory_order_capabilities)0x8)
#define PI_MEMORY_ORDER_SEQ_CST ((pi_memory_order_capabilities)0x10)

typedef pi_bitfield pi_memory_scope_capabilities;
#define PI_MEMORY_SCOPE_WORK_ITEM ((pi_memory_scope_capabilities)1)
#define PI_MEMORY_SCOPE_SUB_GROUP ((pi_memory_scope_capabilities)0x2)
#define PI_MEMORY_SCOPE_WORK_GROUP ((pi_memory_scope_capabilities)0x4)
#define PI_MEMORY_SCOPE_DEVICE ((pi_memory_scope_capabilities)0x8)
#define PI_MEMORY_SCOPE_SYSTEM ((pi_memory_scope_capabilities)0x10)

typedef pi_bitfield pi_device_affinity_domain;
#define PI_DEVICE_AFFINITY_DOMAIN_NUMA ((pi_device_affinity_domain)1)
#define PI_DEVICE_AFFINITY_DOMAIN_L4_CACHE ((pi_device_affinity_domain)0x2)
#define PI_DEVICE_AFFINITY_DOMAIN_L3_CACHE ((pi_device_affinity_domain)0x4)
#define PI_DEVICE_AFFINITY_DOMAIN_L2_CACHE ((pi_device_affinity_domain)0x8)
#define PI_DEVICE_AFFINITY_DOMAIN_L1_CACHE ((pi_device_affinity_domain)0x10)
#define PI_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE ((pi_device_affinity_domain)0x20)

typedef intptr_t pi_device_partition_property;
#define PI_DEVICE_PARTITION_BY_COUNTS_LIST_END ((pi_device_partition_property)0)
#define PI_DEVICE_PARTITION_EQUALLY ((pi_device_partition_property)0x1086)
#define PI_DEVICE_PARTITION_BY_COUNTS ((pi_device_partition_property)0x1087)
#define PI_DEVICE_PARTITION_BY_AFFINITY_DOMAIN ((pi_device_partition_property)0x1088)
#define PI_EXT_INTEL_DEVICE_PARTITION_BY_CSLICE ((pi_device_partition_property)0x1089)

/* Each is a pi_int32, 0 or 1. */
typedef PI_ENUM(_pi_peer_attr, pi_uint32){
    PI_PEER_ACCESS_SUPPORTED = 0,
    PI_PEER_ATOMICS_SUPPORTED = 1,
} pi_peer_attr;

/* The entry of PI_DEVICE_INFO_EXTENSIONS that announces a native assert. */
#define PI_DEVICE_INFO_EXTENSION_DEVICELIB_ASSERT "pi_ext_intel_devicelib_assert"

/* ---- Contexts ---- */

typedef intptr_t pi_context_properties;
typedef void (*pi_context_notify)(const char *message, const void *details, size_t details_size,
                                  void *user_data);
typedef void (*pi_context_extended_deleter)(void *user_data);

typedef PI_ENUM(_pi_context_info, pi_uint32){
    PI_CONTEXT_INFO_REFERENCE_COUNT = 0x1080,
    PI_CONTEXT_INFO_DEVICES = 0x1081,
    PI_CONTEXT_INFO_PROPERTIES = 0x1082,
    PI_CONTEXT_INFO_NUM_DEVICES = 0x1083,
    PI_CONTEXT_INFO_PLATFORM = 0x1084,
    PI_EXT_CONTEXT_INFO_ATOMIC_MEMORY_ORDER_CAPABILITIES = 0x10010,
    PI_EXT_CONTEXT_INFO_ATOMIC_MEMORY_SCOPE_CAPABILITIES = 0x10011,
    PI_EXT_CONTEXT_INFO_ATOMIC_FENCE_ORDER_CAPABILITIES = 0x10012,
    PI_EXT_CONTEXT_INFO_ATOMIC_FENCE_SCOPE_CAPABILITIES = 0x10013,
    PI_EXT_ONEAPI_CONTEXT_INFO_USM_FILL2D_SUPPORT = 0x30000,
    PI_EXT_ONEAPI_CONTEXT_INFO_USM_MEMSET2D_SUPPORT = 0x30001,
    PI_EXT_ONEAPI_CONTEXT_INFO_USM_MEMCPY2D_SUPPORT = 0x30002,
} pi_context_info;

/* ---- Queues ---- */

/* PI_QUEUE_FLAGS and PI_QUEUE_COMPUTE_INDEX are the keys of a property list; the rest are flags. */
typedef pi_bitfield pi_queue_properties;
#define PI_QUEUE_COMPUTE_INDEX ((pi_queue_properties) - 2)
#define PI_QUEUE_FLAGS ((pi_queue_properties) - 1)
#define PI_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE ((pi_queue_properties)1)
#define PI_QUEUE_FLAG_PROFILING_ENABLE ((pi_queue_properties)0x2)
#define PI_QUEUE_FLAG_ON_DEVICE ((pi_queue_properties)0x4)
#define PI_QUEUE_FLAG_ON_DEVICE_DEFAULT ((pi_queue_properties)0x8)
#define PI_EXT_ONEAPI_QUEUE_FLAG_DISCARD_EVENTS ((pi_queue_properties)0x10)
#define PI_EXT_ONEAPI_QUEUE_FLAG_PRIORITY_LOW ((pi_queue_properties)0x20)
#define PI_EXT_ONEAPI_QUEUE_FLAG_PRIORITY_HIGH ((pi_queue_properties)0x40)
#define PI_EXT_QUEUE_FLAG_SUBMISSION_NO_IMMEDIATE ((pi_queue_properties)0x80)
#define PI_EXT_QUEUE_FLAG_SUBMISSION_IMMEDIATE ((pi_queue_properties)0x100)

typedef PI_ENUM(_pi_queue_info, pi_uint32){
    PI_QUEUE_INFO_CONTEXT = 0x1090,
    PI_QUEUE_INFO_DEVICE = 0x1091,
    PI_QUEUE_INFO_REFERENCE_COUNT = 0x1092,
    PI_QUEUE_INFO_PROPERTIES = 0x1093,
    PI_QUEUE_INFO_SIZE = 0x1094,
    PI_QUEUE_INFO_DEVICE_DEFAULT = 0x1095,
    PI_EXT_ONEAPI_QUEUE_INFO_EMPTY = 0x2096,
} pi_queue_info;

/* ---- Events ---- */

typedef void (*pi_event_notify)(pi_event event, pi_int32 status, void *user_data);

/* A status only falls. A failed command ends on a negative one, which is its pi_result. */
typedef PI_ENUM(_pi_event_status, pi_int32){
    PI_EVENT_COMPLETE = 0,
    PI_EVENT_RUNNING = 1,
    PI_EVENT_SUBMITTED = 2,
    PI_EVENT_QUEUED = 3,
} pi_event_status;

typedef PI_ENUM(_pi_event_info, pi_uint32){
    PI_EVENT_INFO_COMMAND_QUEUE = 0x11D0,   PI_EVENT_INFO_COMMAND_TYPE = 0x11D1,
    PI_EVENT_INFO_REFERENCE_COUNT = 0x11D2, PI_EVENT_INFO_COMMAND_EXECUTION_STATUS = 0x11D3,
    PI_EVENT_INFO_CONTEXT = 0x11D4,
} pi_event_info;

/* Each is a pi_uint64, in nanoseconds of the device's clock. */
typedef PI_ENUM(_pi_profiling_info, pi_uint32){
    PI_PROFILING_INFO_COMMAND_QUEUED = 0x1280,
    PI_PROFILING_INFO_COMMAND_SUBMIT = 0x1281,
    PI_PROFILING_INFO_COMMAND_START = 0x1282,
    PI_PROFILING_INFO_COMMAND_END = 0x1283,
} pi_profiling_info;

typedef PI_ENUM(_pi_command_type, pi_uint32){
    PI_COMMAND_TYPE_NDRANGE_KERNEL = 0x11F0,
    PI_COMMAND_TYPE_NATIVE_KERNEL = 0x11F2,
    PI_COMMAND_TYPE_MEM_BUFFER_READ = 0x11F3,
    PI_COMMAND_TYPE_MEM_BUFFER_WRITE = 0x11F4,
    PI_COMMAND_TYPE_MEM_BUFFER_COPY = 0x11F5,
    PI_COMMAND_TYPE_IMAGE_READ = 0x11F6,
    PI_COMMAND_TYPE_IMAGE_WRITE = 0x11F7,
    PI_COMMAND_TYPE_IMAGE_COPY = 0x11F8,
    PI_COMMAND_TYPE_COPY_IMAGE_TO_BUFFER = 0x11F9,
    PI_COMMAND_TYPE_COPY_BUFFER_TO_IMAGE = 0x11FA,
    PI_COMMAND_TYPE_MEM_BUFFER_MAP = 0x11FB,
    PI_COMMAND_TYPE_MAP_IMAGE = 0x11FC,
    PI_COMMAND_TYPE_MEM_BUFFER_UNMAP = 0x11FD,
    PI_COMMAND_TYPE_MARKER = 0x11FE,
    PI_COMMAND_TYPE_ACQUIRE_GL_OBJECTS = 0x11FF,
    PI_COMMAND_TYPE_RELEASE_GL_OBJECTS = 0x1200,
    PI_COMMAND_TYPE_MEM_BUFFER_READ_RECT = 0x1201,
    PI_COMMAND_TYPE_MEM_BUFFER_WRITE_RECT = 0x1202,
    PI_COMMAND_TYPE_MEM_BUFFER_COPY_RECT = 0x1203,
    PI_COMMAND_TYPE_USER = 0x1204,
    PI_COMMAND_TYPE_BARRIER = 0x1205,
    PI_COMMAND_TYPE_MIGRATE_MEM_OBJECTS = 0x1206,
    PI_COMMAND_TYPE_MEM_BUFFER_FILL = 0x1207,
    PI_COMMAND_TYPE_FILL_IMAGE = 0x1208,
    PI_COMMAND_TYPE_SVM_FREE = 0x1209,
    PI_COMMAND_TYPE_SVM_MEMCPY = 0x120A,
    PI_COMMAND_TYPE_SVM_MEMFILL = 0x120B,
    PI_COMMAND_TYPE_SVM_MAP = 0x120C,
    PI_COMMAND_TYPE_SVM_UNMAP = 0x120D,
    PI_COMMAND_TYPE_EXT_COMMAND_BUFFER = 0x12A8,
    PI_COMMAND_TYPE_DEVICE_GLOBAL_VARIABLE_READ = 0x418E,
    PI_COMMAND_TYPE_DEVICE_GLOBAL_VARIABLE_WRITE = 0x418F,
} pi_command_type;

/* ---- Buffers ---- */

typedef pi_bitfield pi_mem_flags;
#define PI_MEM_FLAGS_ACCESS_RW ((pi_mem_flags)1)
#define PI_MEM_ACCESS_READ_ONLY ((pi_mem_flags)0x4)
#define PI_MEM_FLAGS_HOST_PTR_USE ((pi_mem_flags)0x8)
#define PI_MEM_FLAGS_HOST_PTR_ALLOC ((pi_mem_flags)0x10)
#define PI_MEM_FLAGS_HOST_PTR_COPY ((pi_mem_flags)0x20)

typedef pi_bitfield pi_mem_properties;
#define PI_MEM_PROPERTIES_ALLOC_BUFFER_LOCATION ((pi_mem_properties)0x419E)
#define PI_MEM_PROPERTIES_CHANNEL ((pi_mem_properties)0x4213)

typedef pi_bitfield pi_map_flags;
#define PI_MAP_READ ((pi_map_flags)1)
#define PI_MAP_WRITE ((pi_map_flags)0x2)
#define PI_MAP_WRITE_INVALIDATE_REGION ((pi_map_flags)0x4)

typedef PI_ENUM(_pi_mem_type, pi_uint32){
    PI_MEM_TYPE_BUFFER = 0x10F0,         PI_MEM_TYPE_IMAGE2D = 0x10F1,
    PI_MEM_TYPE_IMAGE3D = 0x10F2,        PI_MEM_TYPE_IMAGE2D_ARRAY = 0x10F3,
    PI_MEM_TYPE_IMAGE1D = 0x10F4,        PI_MEM_TYPE_IMAGE1D_ARRAY = 0x10F5,
    PI_MEM_TYPE_IMAGE1D_BUFFER = 0x10F6, PI_MEM_TYPE_IMAGE_CUBEMAP = 0x10F7,
} pi_mem_type;

typedef PI_ENUM(_pi_mem_info, pi_uint32){
    PI_MEM_SIZE = 0x1102,
    PI_MEM_CONTEXT = 0x1106,
} pi_mem_info;

typedef PI_ENUM(_pi_buffer_create_type, pi_uint32){
    PI_BUFFER_CREATE_TYPE_REGION = 0x1220,
} pi_buffer_create_type;

/* The bytes of its parent that a sub-buffer covers. */
typedef struct pi_buffer_region_struct {
    size_t origin;
    size_t size;
} pi_buffer_region_struct, *pi_buffer_region;

/* The corner and the extent of a box in a buffer: bytes, rows and slices. */
typedef struct pi_buff_rect_offset_struct {
    size_t x_bytes;
    size_t y_scalar;
    size_t z_scalar;
} pi_buff_rect_offset_struct, *pi_buff_rect_offset;

typedef struct pi_buff_rect_region_struct {
    size_t width_bytes;
    size_t height_scalar;
    size_t depth_scalar;
} pi_buff_rect_region_struct, *pi_buff_rect_region;

/* ---- Images and samplers ---- */

typedef PI_ENUM(_pi_image_channel_order, pi_uint32){
    PI_IMAGE_CHANNEL_ORDER_R = 0x10B0,         PI_IMAGE_CHANNEL_ORDER_A = 0x10B1,
    PI_IMAGE_CHANNEL_ORDER_RG = 0x10B2,        PI_IMAGE_CHANNEL_ORDER_RA = 0x10B3,
    PI_IMAGE_CHANNEL_ORDER_RGB = 0x10B4,       PI_IMAGE_CHANNEL_ORDER_RGBA = 0x10B5,
    PI_IMAGE_CHANNEL_ORDER_BGRA = 0x10B6,      PI_IMAGE_CHANNEL_ORDER_ARGB = 0x10B7,
    PI_IMAGE_CHANNEL_ORDER_INTENSITY = 0x10B8, PI_IMAGE_CHANNEL_ORDER_LUMINANCE = 0x10B9,
    PI_IMAGE_CHANNEL_ORDER_Rx = 0x10BA,        PI_IMAGE_CHANNEL_ORDER_RGx = 0x10BB,
    PI_IMAGE_CHANNEL_ORDER_RGBx = 0x10BC,      PI_IMAGE_CHANNEL_ORDER_sRGBA = 0x10C1,
    PI_IMAGE_CHANNEL_ORDER_ABGR = 0x10C3,
} pi_image_channel_order;

typedef PI_ENUM(_pi_image_channel_type, pi_uint32){
    PI_IMAGE_CHANNEL_TYPE_SNORM_INT8 = 0x10D0,
    PI_IMAGE_CHANNEL_TYPE_SNORM_INT16 = 0x10D1,
    PI_IMAGE_CHANNEL_TYPE_UNORM_INT8 = 0x10D2,
    PI_IMAGE_CHANNEL_TYPE_UNORM_INT16 = 0x10D3,
    PI_IMAGE_CHANNEL_TYPE_UNORM_SHORT_565 = 0x10D4,
    PI_IMAGE_CHANNEL_TYPE_UNORM_SHORT_555 = 0x10D5,
    PI_IMAGE_CHANNEL_TYPE_UNORM_INT_101010 = 0x10D6,
    PI_IMAGE_CHANNEL_TYPE_SIGNED_INT8 = 0x10D7,
    PI_IMAGE_CHANNEL_TYPE_SIGNED_INT16 = 0x10D8,
    PI_IMAGE_CHANNEL_TYPE_SIGNED_INT32 = 0x10D9,
    PI_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8 = 0x10DA,
    PI_IMAGE_CHANNEL_TYPE_UNSIGNED_INT16 = 0x10DB,
    PI_IMAGE_CHANNEL_TYPE_UNSIGNED_INT32 = 0x10DC,
    PI_IMAGE_CHANNEL_TYPE_HALF_FLOAT = 0x10DD,
    PI_IMAGE_CHANNEL_TYPE_FLOAT = 0x10DE,
} pi_image_channel_type;

typedef struct _pi_image_format {
    pi_image_channel_order image_channel_order;
    pi_image_channel_type image_channel_data_type;
} pi_image_format;

/* Extents count pixels. Pitches count bytes and describe host memory; 0 means tightly packed. */
typedef struct _pi_image_desc {
    pi_mem_type image_type;
    size_t image_width;
    size_t image_height;
    size_t image_depth;
    size_t image_array_size;
    size_t image_row_pitch;
    size_t image_slice_pitch;
    pi_uint32 num_mip_levels;
    pi_uint32 num_samples;
    pi_mem buffer;
} pi_image_desc;

/* The corner and the extent of a box in an image, in pixels. */
typedef struct pi_image_offset_struct {
    size_t x;
    size_t y;
    size_t z;
} pi_image_offset_struct, *pi_image_offset;

typedef struct pi_image_region_struct {
    size_t width;
    size_t height;
    size_t depth;
} pi_image_region_struct, *pi_image_region;

typedef PI_ENUM(_pi_image_info, pi_uint32){
    PI_IMAGE_INFO_FORMAT = 0x1110,    PI_IMAGE_INFO_ELEMENT_SIZE = 0x1111,
    PI_IMAGE_INFO_ROW_PITCH = 0x1112, PI_IMAGE_INFO_SLICE_PITCH = 0x1113,
    PI_IMAGE_INFO_WIDTH = 0x1114,     PI_IMAGE_INFO_HEIGHT = 0x1115,
    PI_IMAGE_INFO_DEPTH = 0x1116,
} pi_image_info;

typedef pi_bitfield pi_sampler_properties;
#define PI_SAMPLER_PROPERTIES_NORMALIZED_COORDS ((pi_sampler_properties)0x1152)
#define PI_SAMPLER_PROPERTIES_ADDRESSING_MODE ((pi_sampler_properties)0x1153)
#define PI_SAMPLER_PROPERTIES_FILTER_MODE ((pi_sampler_properties)0x1154)
#define PI_SAMPLER_PROPERTIES_MIP_FILTER_MODE ((pi_sampler_properties)0x1155)
#define PI_SAMPLER_PROPERTIES_CUBEMAP_FILTER_MODE ((pi_sampler_properties)0x1156)

typedef PI_ENUM(_pi_sampler_addressing_mode, pi_uint32){
    PI_SAMPLER_ADDRESSING_MODE_NONE = 0x1130,
    PI_SAMPLER_ADDRESSING_MODE_CLAMP_TO_EDGE = 0x1131,
    PI_SAMPLER_ADDRESSING_MODE_CLAMP = 0x1132,
    PI_SAMPLER_ADDRESSING_MODE_REPEAT = 0x1133,
    PI_SAMPLER_ADDRESSING_MODE_MIRRORED_REPEAT = 0x1134,
} pi_sampler_addressing_mode;

typedef PI_ENUM(_pi_sampler_filter_mode, pi_uint32){
    PI_SAMPLER_FILTER_MODE_NEAREST = 0x1140,
    PI_SAMPLER_FILTER_MODE_LINEAR = 0x1141,
} pi_sampler_filter_mode;

typedef PI_ENUM(_pi_sampler_cubemap_filter_mode, pi_uint32){
    PI_SAMPLER_CUBEMAP_FILTER_MODE_DISJOINTED = 0x1142,
    PI_SAMPLER_CUBEMAP_FILTER_MODE_SEAMLESS = 0x1143,
} pi_sampler_cubemap_filter_mode;

typedef PI_ENUM(_pi_sampler_info, pi_uint32){
    PI_SAMPLER_INFO_REFERENCE_COUNT = 0x1150,   PI_SAMPLER_INFO_CONTEXT = 0x1151,
    PI_SAMPLER_INFO_NORMALIZED_COORDS = 0x1152, PI_SAMPLER_INFO_ADDRESSING_MODE = 0x1153,
    PI_SAMPLER_INFO_FILTER_MODE = 0x1154,       PI_SAMPLER_INFO_MIP_FILTER_MODE = 0x1155,
    PI_SAMPLER_INFO_LOD_MIN = 0x1156,           PI_SAMPLER_INFO_LOD_MAX = 0x1157,
} pi_sampler_info;

/* ---- Unified shared memory (USM) ---- */

typedef PI_ENUM(_pi_usm_type, pi_uint32){
    PI_MEM_TYPE_UNKNOWN = 0x4196,
    PI_MEM_TYPE_HOST = 0x4197,
    PI_MEM_TYPE_DEVICE = 0x4198,
    PI_MEM_TYPE_SHARED = 0x4199,
} pi_usm_type;

typedef PI_ENUM(_pi_usm_capability_query, pi_uint32){
    PI_USM_HOST_SUPPORT = 0x4190,          PI_USM_DEVICE_SUPPORT = 0x4191,
    PI_USM_SINGLE_SHARED_SUPPORT = 0x4192, PI_USM_CROSS_SHARED_SUPPORT = 0x4193,
    PI_USM_SYSTEM_SHARED_SUPPORT = 0x4194,
} pi_usm_capability_query;

typedef pi_bitfield pi_usm_capabilities;
#define PI_USM_ACCESS ((pi_usm_capabilities)1)
#define PI_USM_ATOMIC_ACCESS ((pi_usm_capabilities)0x2)
#define PI_USM_CONCURRENT_ACCESS ((pi_usm_capabilities)0x4)
#define PI_USM_CONCURRENT_ATOMIC_ACCESS ((pi_usm_capabilities)0x8)

/* PI_MEM_ALLOC_FLAGS and PI_MEM_USM_ALLOC_BUFFER_LOCATION are keys; the rest are flags. */
typedef pi_bitfield pi_usm_mem_properties;
#define PI_MEM_ALLOC_WRTITE_COMBINED ((pi_usm_mem_properties)1)
#define PI_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE ((pi_usm_mem_properties)0x2)
#define PI_MEM_ALLOC_INITIAL_PLACEMENT_HOST ((pi_usm_mem_properties)0x4)
#define PI_MEM_ALLOC_DEVICE_READ_ONLY ((pi_usm_mem_properties)0x8)
#define PI_MEM_ALLOC_FLAGS ((pi_usm_mem_properties)0x4195)
#define PI_MEM_USM_ALLOC_BUFFER_LOCATION ((pi_usm_mem_properties)0x419E)

typedef pi_bitfield pi_usm_migration_flags;
#define PI_USM_MIGRATION_TBD0 ((pi_usm_migration_flags)1)

typedef PI_ENUM(_pi_mem_alloc_info, pi_uint32){
    PI_MEM_ALLOC_TYPE = 0x419A,
    PI_MEM_ALLOC_BASE_PTR = 0x419B,
    PI_MEM_ALLOC_SIZE = 0x419C,
    PI_MEM_ALLOC_DEVICE = 0x419D,
} pi_mem_alloc_info;

typedef PI_ENUM(_pi_mem_advice, pi_uint32){
    PI_MEM_ADVICE_RESET = 0x0,
    PI_MEM_ADVICE_CUDA_SET_READ_MOSTLY = 0x1,
    PI_MEM_ADVICE_CUDA_UNSET_READ_MOSTLY = 0x2,
    PI_MEM_ADVICE_CUDA_SET_PREFERRED_LOCATION = 0x4,
    PI_MEM_ADVICE_CUDA_UNSET_PREFERRED_LOCATION = 0x8,
    PI_MEM_ADVICE_CUDA_SET_ACCESSED_BY = 0x10,
    PI_MEM_ADVICE_CUDA_UNSET_ACCESSED_BY = 0x20,
    PI_MEM_ADVICE_CUDA_SET_PREFERRED_LOCATION_HOST = 0x40,
    PI_MEM_ADVICE_CUDA_UNSET_PREFERRED_LOCATION_HOST = 0x80,
    PI_MEM_ADVICE_CUDA_SET_ACCESSED_BY_HOST = 0x100,
    PI_MEM_ADVICE_CUDA_UNSET_ACCESSED_BY_HOST = 0x200,
    PI_MEM_ADVICE_HIP_SET_COARSE_GRAINED = 0x400,
    PI_MEM_ADVICE_HIP_UNSET_COARSE_GRAINED = 0x800,
    PI_MEM_ADVICE_UNKNOWN = 0x7FFFFFFF,
    /* HIP's names for the same bits. */
    PI_MEM_ADVICE_HIP_SET_READ_MOSTLY = 0x1,
    PI_MEM_ADVICE_HIP_UNSET_READ_MOSTLY = 0x2,
    PI_MEM_ADVICE_HIP_SET_PREFERRED_LOCATION = 0x4,
    PI_MEM_ADVICE_HIP_UNSET_PREFERRED_LOCATION = 0x8,
    PI_MEM_ADVICE_HIP_SET_ACCESSED_BY = 0x10,
    PI_MEM_ADVICE_HIP_UNSET_ACCESSED_BY = 0x20,
    PI_MEM_ADVICE_HIP_SET_PREFERRED_LOCATION_HOST = 0x40,
    PI_MEM_ADVICE_HIP_UNSET_PREFERRED_LOCATION_HOST = 0x80,
    PI_MEM_ADVICE_HIP_SET_ACCESSED_BY_HOST = 0x100,
    PI_MEM_ADVICE_HIP_UNSET_ACCESSED_BY_HOST = 0x200,
} pi_mem_advice;

/* ---- Programs ---- */

typedef void (*pi_program_notify)(pi_program program, void *user_data);

typedef PI_ENUM(_pi_program_info, pi_uint32){
    PI_PROGRAM_INFO_REFERENCE_COUNT = 0x1160, PI_PROGRAM_INFO_CONTEXT = 0x1161,
    PI_PROGRAM_INFO_NUM_DEVICES = 0x1162,     PI_PROGRAM_INFO_DEVICES = 0x1163,
    PI_PROGRAM_INFO_SOURCE = 0x1164,          PI_PROGRAM_INFO_BINARY_SIZES = 0x1165,
    PI_PROGRAM_INFO_BINARIES = 0x1166,        PI_PROGRAM_INFO_NUM_KERNELS = 0x1167,
    PI_PROGRAM_INFO_KERNEL_NAMES = 0x1168,
} pi_program_info;

typedef PI_ENUM(_pi_program_build_info, pi_uint32){
    PI_PROGRAM_BUILD_INFO_STATUS = 0x1181,
    PI_PROGRAM_BUILD_INFO_OPTIONS = 0x1182,
    PI_PROGRAM_BUILD_INFO_LOG = 0x1183,
    PI_PROGRAM_BUILD_INFO_BINARY_TYPE = 0x1184,
} pi_program_build_info;

typedef PI_ENUM(_pi_program_build_status, pi_int32){
    PI_PROGRAM_BUILD_STATUS_SUCCESS = 0,
    PI_PROGRAM_BUILD_STATUS_NONE = -1,
    PI_PROGRAM_BUILD_STATUS_ERROR = -2,
    PI_PROGRAM_BUILD_STATUS_IN_PROGRESS = -3,
} pi_program_build_status;

typedef PI_ENUM(_pi_program_binary_type, pi_uint32){
    PI_PROGRAM_BINARY_TYPE_NONE = 0,
    PI_PROGRAM_BINARY_TYPE_COMPILED_OBJECT = 1,
    PI_PROGRAM_BINARY_TYPE_LIBRARY = 2,
    PI_PROGRAM_BINARY_TYPE_EXECUTABLE = 4,
} pi_program_binary_type;

/* ---- Kernels ---- */

typedef PI_ENUM(_pi_kernel_info, pi_uint32){
    PI_KERNEL_INFO_FUNCTION_NAME = 0x1190,   PI_KERNEL_INFO_NUM_ARGS = 0x1191,
    PI_KERNEL_INFO_REFERENCE_COUNT = 0x1192, PI_KERNEL_INFO_CONTEXT = 0x1193,
    PI_KERNEL_INFO_PROGRAM = 0x1194,         PI_KERNEL_INFO_ATTRIBUTES = 0x1195,
} pi_kernel_info;

typedef PI_ENUM(_pi_kernel_group_info, pi_uint32){
    PI_KERNEL_GROUP_INFO_WORK_GROUP_SIZE = 0x11B0,
    PI_KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE = 0x11B1,
    PI_KERNEL_GROUP_INFO_LOCAL_MEM_SIZE = 0x11B2,
    PI_KERNEL_GROUP_INFO_PREFERRED_WORK_GROUP_SIZE_MULTIPLE = 0x11B3,
    PI_KERNEL_GROUP_INFO_PRIVATE_MEM_SIZE = 0x11B4,
    PI_KERNEL_GROUP_INFO_GLOBAL_WORK_SIZE = 0x11B5,
    PI_KERNEL_GROUP_INFO_NUM_REGS = 0x10112,
} pi_kernel_group_info;

typedef PI_ENUM(_pi_kernel_sub_group_info, pi_uint32){
    PI_KERNEL_MAX_NUM_SUB_GROUPS = 0x11B9,
    PI_KERNEL_COMPILE_NUM_SUB_GROUPS = 0x11BA,
    PI_KERNEL_MAX_SUB_GROUP_SIZE = 0x2033,
    PI_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL = 0x410A,
} pi_kernel_sub_group_info;

typedef PI_ENUM(_pi_kernel_exec_info, pi_uint32){
    PI_USM_INDIRECT_ACCESS = 0,
    PI_USM_PTRS = 0x4203,
    PI_EXT_KERNEL_EXEC_INFO_CACHE_CONFIG = 0x4204,
} pi_kernel_exec_info;

typedef PI_ENUM(_pi_kernel_cache_config, pi_uint32){
    PI_EXT_KERNEL_EXEC_INFO_CACHE_DEFAULT = 0,
    PI_EXT_KERNEL_EXEC_INFO_CACHE_LARGE_SLM = 1,
    PI_EXT_KERNEL_EXEC_INFO_CACHE_LARGE_DATA = 2,
} pi_kernel_cache_config;

typedef PI_ENUM(_pi_mem_obj_access, pi_uint32){
    PI_ACCESS_READ_WRITE = 1,
    PI_ACCESS_WRITE_ONLY = 2,
    PI_ACCESS_READ_ONLY = 4,
} pi_mem_obj_access;

typedef PI_ENUM(_pi_mem_obj_property_type, pi_uint32){
    PI_KERNEL_ARG_MEM_OBJ_ACCESS = 27,
    PI_ENUM_FORCE_UINT32 = 0x7FFFFFFF,
} pi_mem_obj_property_type;

typedef uint32_t pi_mem_access_flag;

/* How a kernel will use a memory argument. */
typedef struct _pi_mem_obj_property {
    pi_mem_obj_property_type type;
    void *pNext;
    pi_mem_access_flag mem_access;
} pi_mem_obj_property;

/* ---- Device images, as a SYCL compiler embeds them. A range excludes its end. ---- */

#define PI_DEVICE_BINARIES_VERSION ((uint16_t)1)
#define PI_DEVICE_BINARY_VERSION ((uint16_t)1)
#define PI_DEVICE_BINARY_OFFLOAD_KIND_SYCL ((uint8_t)4)

typedef uint8_t pi_device_binary_type;
#define PI_DEVICE_BINARY_TYPE_NONE ((pi_device_binary_type)0)
#define PI_DEVICE_BINARY_TYPE_NATIVE ((pi_device_binary_type)1)
#define PI_DEVICE_BINARY_TYPE_SPIRV ((pi_device_binary_type)0x2)
#define PI_DEVICE_BINARY_TYPE_LLVMIR_BITCODE ((pi_device_binary_type)0x3)

/* Values of DeviceTargetSpec. */
#define __SYCL_PI_DEVICE_BINARY_TARGET_AMDGCN "amdgcn"
#define __SYCL_PI_DEVICE_BINARY_TARGET_NATIVE_CPU "native_cpu"
#define __SYCL_PI_DEVICE_BINARY_TARGET_NVPTX64 "nvptx64"
#define __SYCL_PI_DEVICE_BINARY_TARGET_SPIRV32 "spir"
#define __SYCL_PI_DEVICE_BINARY_TARGET_SPIRV64 "spir64"
#define __SYCL_PI_DEVICE_BINARY_TARGET_SPIRV64_FPGA "spir64_fpga"
#define __SYCL_PI_DEVICE_BINARY_TARGET_SPIRV64_GEN "spir64_gen"
#define __SYCL_PI_DEVICE_BINARY_TARGET_SPIRV64_X86_64 "spir64_x86_64"
#define __SYCL_PI_DEVICE_BINARY_TARGET_UNKNOWN "<unknown>"

/* Names of property sets. */
#define __SYCL_PI_PROPERTY_SET_DEVICELIB_REQ_MASK "SYCL/devicelib req mask"
#define __SYCL_PI_PROPERTY_SET_KERNEL_PARAM_OPT_INFO "SYCL/kernel param opt"
#define __SYCL_PI_PROPERTY_SET_PROGRAM_METADATA "SYCL/program metadata"
#define __SYCL_PI_PROPERTY_SET_SPEC_CONST_DEFAULT_VALUES_MAP \
    "SYCL/specialization constants default values"
#define __SYCL_PI_PROPERTY_SET_SPEC_CONST_MAP "SYCL/specialization constants"
#define __SYCL_PI_PROPERTY_SET_SYCL_ASSERT_USED "SYCL/assert used"
#define __SYCL_PI_PROPERTY_SET_SYCL_DEVICE_GLOBALS "SYCL/device globals"
#define __SYCL_PI_PROPERTY_SET_SYCL_DEVICE_REQUIREMENTS "SYCL/device requirements"
#define __SYCL_PI_PROPERTY_SET_SYCL_EXPORTED_SYMBOLS "SYCL/exported symbols"
#define __SYCL_PI_PROPERTY_SET_SYCL_HOST_PIPES "SYCL/host pipes"
#define __SYCL_PI_PROPERTY_SET_SYCL_MISC_PROP "SYCL/misc properties"

/* Names, and suffixes of names, in the program metadata set. */
#define __SYCL_PI_PROGRAM_METADATA_GLOBAL_ID_MAPPING "@global_id_mapping"
#define __SYCL_PI_PROGRAM_METADATA_TAG_NEED_FINALIZATION "Requires finalization"
#define __SYCL_PI_PROGRAM_METADATA_TAG_REQD_WORK_GROUP_SIZE "@reqd_work_group_size"

/* One kernel of an image. Only the name is used. */
typedef struct _pi_offload_entry_struct {
    void *addr;
    char *name;
    size_t size;
    int32_t flags;
    int32_t reserved;
} _pi_offload_entry_struct, *_pi_offload_entry;

typedef PI_ENUM(pi_property_type, pi_uint32){
    PI_PROPERTY_TYPE_UNKNOWN = 0, PI_PROPERTY_TYPE_UINT32 = 1, /* held in the low half of ValSize */
    PI_PROPERTY_TYPE_BYTE_ARRAY = 2, /* a 64-bit count of bits, then the bytes */
    PI_PROPERTY_TYPE_STRING = 3,     /* ValSize counts the terminator */
} pi_property_type;

typedef struct _pi_device_binary_property_struct {
    char *Name;
    void *ValAddr;
    uint32_t Type; /* a pi_property_type */
    uint64_t ValSize;
} _pi_device_binary_property_struct, *pi_device_binary_property;

typedef struct _pi_device_binary_property_set_struct {
    char *Name;
    pi_device_binary_property PropertiesBegin;
    pi_device_binary_property PropertiesEnd;
} _pi_device_binary_property_set_struct, *pi_device_binary_property_set;

/* Code for one target, with its kernels and properties. */
typedef struct pi_device_binary_struct {
    uint16_t Version;
    uint8_t Kind;
    uint8_t Format; /* a pi_device_binary_type */
    const char *DeviceTargetSpec;
    const char *CompileOptions;
    const char *LinkOptions;
    const char *ManifestStart;
    const char *ManifestEnd;
    const unsigned char *BinaryStart;
    const unsigned char *BinaryEnd;
    _pi_offload_entry EntriesBegin;
    _pi_offload_entry EntriesEnd;
    pi_device_binary_property_set PropertySetsBegin;
    pi_device_binary_property_set PropertySetsEnd;
} pi_device_binary_struct, *pi_device_binary;

/* All images of one executable or shared library. */
typedef struct pi_device_binaries_struct {
    uint16_t Version;
    uint16_t NumDeviceBinaries;
    pi_device_binary DeviceBinaries;
    _pi_offload_entry *HostEntriesBegin;
    _pi_offload_entry *HostEntriesEnd;
} pi_device_binaries_struct, *pi_device_binaries;

/* ---- Command buffers and bindless images, which Pinion's plugins do not support ---- */

typedef struct _pi_ext_command_buffer *pi_ext_command_buffer;
typedef pi_uint32 pi_ext_sync_point;

typedef PI_ENUM(pi_ext_structure_type, pi_uint32){
    PI_EXT_STRUCTURE_TYPE_COMMAND_BUFFER_DESC = 0,
} pi_ext_structure_type;

typedef struct pi_ext_command_buffer_desc {
    pi_ext_structure_type stype;
    const void *pNext;
    pi_queue_properties *properties;
} pi_ext_command_buffer_desc;

typedef pi_uint64 pi_image_handle;
typedef void *pi_image_mem_handle;
typedef pi_uint64 pi_interop_mem_handle;
typedef pi_uint64 pi_interop_semaphore_handle;

typedef PI_ENUM(_pi_image_copy_flags, pi_uint32){
    PI_IMAGE_COPY_HOST_TO_DEVICE = 0,
    PI_IMAGE_COPY_DEVICE_TO_HOST = 1,
    PI_IMAGE_COPY_DEVICE_TO_DEVICE = 2,
} pi_image_copy_flags;

/* ---- The plugin ---- */

typedef struct pi_function_table {
#define PI_FUNCTION(name, parameters) pi_result(*name) parameters;
#include "pi_functions.def"
#undef PI_FUNCTION
} pi_function_table;

typedef PI_ENUM(_pi_sanitize_type, pi_uint32){
    _PI_SANITIZE_TYPE_NONE = 0,
    _PI_SANITIZE_TYPE_ADDRESS = 1,
    _PI_SANITIZE_TYPE_MEMORY = 2,
    _PI_SANITIZE_TYPE_THREAD = 3,
} pi_sanitize_type;

typedef struct _pi_plugin {
    char PiVersion[20];     /* in: the caller's _PI_H_VERSION_STRING */
    char PluginVersion[20]; /* out: the plugin's, then a dot and its own revision */
    char *Targets;
    pi_function_table PiFunctionTable; /* out */
    pi_sanitize_type SanitizeType;
} pi_plugin;

/* Fills every slot of the table. Starts no thread and opens no driver. Several clients may share a
 * plugin, each pairing its call with one piTearDown. A caller of another version has a table of
 * another shape, and gets PI_ERROR_INVALID_OPERATION with nothing written. */
PINION_EXPORT pi_result piPluginInit(pi_plugin *plugin);

#ifdef __cplusplus
}
#endif

#endif
