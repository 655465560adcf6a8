/* cl_khr_command_buffer and cl_khr_command_buffer_mutable_dispatch, in the revisions that the
 * driver implements. Both are provisional, so a system's headers may have any revision, or none.
 * Each name here is Khronos's with a prefix, and test/interop compares them. Tests use this from C
 * too. */
#ifndef PINION_COMMAND_BUFFER_KHR_H
#define PINION_COMMAND_BUFFER_KHR_H

#include <CL/cl.h>

#define PINION_CL_COMMAND_BUFFER_REVISION CL_MAKE_VERSION(0, 9, 8)
#define PINION_CL_MUTABLE_DISPATCH_REVISION CL_MAKE_VERSION(0, 9, 5)

enum {
    /* Queries of a device, and the bits of its capabilities. */
    PINION_CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR = 0x12A9,
    PINION_CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR = 0x129A,
    PINION_CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR = 0x12AA,
    PINION_CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR = 0x12B0,
    PINION_CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR = 1,
    PINION_CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR = 4,

    /* Properties of a command buffer, and its flags. */
    PINION_CL_COMMAND_BUFFER_FLAGS_KHR = 0x1293,
    PINION_CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR = 0x12B7,
    PINION_CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR = 1,
    PINION_CL_COMMAND_BUFFER_MUTABLE_KHR = 2,

    /* Queries of a command buffer, and its states. */
    PINION_CL_COMMAND_BUFFER_QUEUES_KHR = 0x1294,
    PINION_CL_COMMAND_BUFFER_NUM_QUEUES_KHR = 0x1295,
    PINION_CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR = 0x1296,
    PINION_CL_COMMAND_BUFFER_STATE_KHR = 0x1297,
    PINION_CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR = 0x1298,
    PINION_CL_COMMAND_BUFFER_CONTEXT_KHR = 0x1299,
    PINION_CL_COMMAND_BUFFER_STATE_RECORDING_KHR = 0,
    PINION_CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR = 1,
    PINION_CL_COMMAND_BUFFER_STATE_FINALIZED_KHR = 2,

    /* Properties of a launch, the fields that can be updated, and the one assertion. */
    PINION_CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR = 0x12B1,
    PINION_CL_MUTABLE_DISPATCH_ASSERTS_KHR = 0x12B8,
    PINION_CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR = 1,
    PINION_CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR = 2,
    PINION_CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR = 4,
    PINION_CL_MUTABLE_DISPATCH_ARGUMENTS_KHR = 8,
    PINION_CL_MUTABLE_DISPATCH_EXEC_INFO_KHR = 16,
    PINION_CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR = 1,

    /* Queries of a launch. */
    PINION_CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR = 0x12A0,
    PINION_CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR = 0x12A1,
    PINION_CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR = 0x12A2,
    PINION_CL_MUTABLE_DISPATCH_KERNEL_KHR = 0x12A3,
    PINION_CL_MUTABLE_DISPATCH_DIMENSIONS_KHR = 0x12A4,
    PINION_CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR = 0x12A5,
    PINION_CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR = 0x12A6,
    PINION_CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR = 0x12A7,
    PINION_CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR = 0x12AD,

    PINION_CL_COMMAND_COMMAND_BUFFER_KHR = 0x12A8,
    PINION_CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR = 0,

    PINION_CL_INVALID_COMMAND_BUFFER_KHR = -1138,
    PINION_CL_INVALID_SYNC_POINT_WAIT_LIST_KHR = -1139,
    PINION_CL_INVALID_MUTABLE_COMMAND_KHR = -1141,
};

typedef struct _cl_command_buffer_khr *pinion_cl_command_buffer_khr;
typedef struct _cl_mutable_command_khr *pinion_cl_mutable_command_khr;

typedef struct {
    cl_uint arg_index;
    size_t arg_size;
    const void *arg_value;
} pinion_cl_mutable_dispatch_arg_khr;

typedef struct {
    cl_uint param_name;
    size_t param_value_size;
    const void *param_value;
} pinion_cl_mutable_dispatch_exec_info_khr;

typedef struct {
    pinion_cl_mutable_command_khr command;
    cl_uint num_args;
    cl_uint num_svm_args;
    cl_uint num_exec_infos;
    cl_uint work_dim;
    const pinion_cl_mutable_dispatch_arg_khr *arg_list;
    const pinion_cl_mutable_dispatch_arg_khr *arg_svm_list;
    const pinion_cl_mutable_dispatch_exec_info_khr *exec_info_list;
    const size_t *global_work_offset;
    const size_t *global_work_size;
    const size_t *local_work_size;
} pinion_cl_mutable_dispatch_config_khr;

typedef pinion_cl_command_buffer_khr (*pinion_clCreateCommandBufferKHR_fn)(cl_uint,
                                                                           const cl_command_queue *,
                                                                           const cl_ulong *,
                                                                           cl_int *);
typedef cl_int (*pinion_clRetainCommandBufferKHR_fn)(pinion_cl_command_buffer_khr);
typedef cl_int (*pinion_clReleaseCommandBufferKHR_fn)(pinion_cl_command_buffer_khr);
typedef cl_int (*pinion_clFinalizeCommandBufferKHR_fn)(pinion_cl_command_buffer_khr);
typedef cl_int (*pinion_clEnqueueCommandBufferKHR_fn)(cl_uint, cl_command_queue *,
                                                      pinion_cl_command_buffer_khr, cl_uint,
                                                      const cl_event *, cl_event *);
typedef cl_int (*pinion_clGetCommandBufferInfoKHR_fn)(pinion_cl_command_buffer_khr, cl_uint, size_t,
                                                      void *, size_t *);
typedef cl_int (*pinion_clUpdateMutableCommandsKHR_fn)(pinion_cl_command_buffer_khr, cl_uint,
                                                       const cl_uint *, const void **);
typedef cl_int (*pinion_clGetMutableCommandInfoKHR_fn)(pinion_cl_mutable_command_khr, cl_uint,
                                                       size_t, void *, size_t *);

/* A call that records takes a command buffer, a queue and properties; then what is its own, each
 * with a comma after it; and then sync points to wait for, a place for its own, and one for a
 * handle. */
#define PINION_CL_RECORDS(name, ...)                                                             \
    typedef cl_int (*pinion_##name##_fn)(pinion_cl_command_buffer_khr, cl_command_queue,         \
                                         const cl_ulong *, __VA_ARGS__ cl_uint, const cl_uint *, \
                                         cl_uint *, pinion_cl_mutable_command_khr *)
/* clang-format off */
PINION_CL_RECORDS(clCommandBarrierWithWaitListKHR, );
PINION_CL_RECORDS(clCommandNDRangeKernelKHR,
                  cl_kernel, cl_uint, const size_t *, const size_t *, const size_t *, );
PINION_CL_RECORDS(clCommandCopyBufferKHR, cl_mem, cl_mem, size_t, size_t, size_t, );
PINION_CL_RECORDS(clCommandCopyBufferRectKHR,
                  cl_mem, cl_mem, const size_t *, const size_t *, const size_t *,
                  size_t, size_t, size_t, size_t, );
PINION_CL_RECORDS(clCommandCopyBufferToImageKHR,
                  cl_mem, cl_mem, size_t, const size_t *, const size_t *, );
PINION_CL_RECORDS(clCommandCopyImageKHR,
                  cl_mem, cl_mem, const size_t *, const size_t *, const size_t *, );
PINION_CL_RECORDS(clCommandCopyImageToBufferKHR,
                  cl_mem, cl_mem, const size_t *, const size_t *, size_t, );
PINION_CL_RECORDS(clCommandFillBufferKHR, cl_mem, const void *, size_t, size_t, size_t, );
PINION_CL_RECORDS(clCommandFillImageKHR, cl_mem, const void *, const size_t *, const size_t *, );
PINION_CL_RECORDS(clCommandSVMMemcpyKHR, void *, const void *, size_t, );
PINION_CL_RECORDS(clCommandSVMMemFillKHR, void *, const void *, size_t, size_t, );
/* clang-format on */
#undef PINION_CL_RECORDS

#endif
