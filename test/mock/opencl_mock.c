#include "opencl_mock.h"

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_ext.h>

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

OpenClMock opencl_mock = {.platforms = {{"OpenCL 3.0 mock", .has_intel_usm = true}}};

// A platform's device has the platform's address. Slots are reused lowest first, so that a new
// object often gets the address of one just released.
static struct Object {
    atomic_int references;
    void *parent; // a context's platform, or another object's context
    void *device;
    char *bytes;
    size_t size;
    cl_int status;
    uintptr_t arguments[2];
    size_t svm_pointers;
    const void *first_svm_pointer;
    bool has_freed_svm_pointer;
} objects[4096];

static void broken(const char *rule) {
    fprintf(stderr, "opencl mock: %s\n", rule);
    abort();
}

static struct Object *live(const void *handle) {
    struct Object *object = (struct Object *)handle;
    if (object < objects || object >= objects + 4096 || object->references <= 0)
        broken("a handle is not that of a live object");
    return object;
}

int opencl_mock_references(uintptr_t object) {
    return ((struct Object *)object)->references;
}

static cl_int next_result(void) {
    if (opencl_mock.calls_until_failure <= 0)
        return CL_SUCCESS;
    return --opencl_mock.calls_until_failure == 0 ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

#define MAY_FAIL                     \
    if (next_result() != CL_SUCCESS) \
    return CL_OUT_OF_RESOURCES

static void *add_object(void *parent, size_t size) {
    struct Object *object = objects;
    while (object->references != 0)
        ++object;
    *object = (struct Object){1, parent, NULL, calloc(size + 1, 1), size, opencl_mock.event_status};
    ++opencl_mock.live_objects;
    return object;
}

static void *create(void *parent, size_t size, cl_int *result) {
    return (*result = next_result()) == CL_SUCCESS ? add_object(parent, size) : NULL;
}

static cl_int release(void *handle) {
    struct Object *object = live(handle);
    if (object->references == 1) {
        free(object->bytes);
        --opencl_mock.live_objects;
    }
    --object->references;
    return CL_SUCCESS;
}

#define COUNTED(name, type)               \
    cl_int clRetain##name(type object) {  \
        MAY_FAIL;                         \
        ++live(object)->references;       \
        return CL_SUCCESS;                \
    }                                     \
    cl_int clRelease##name(type object) { \
        return release(object);           \
    }

COUNTED(Context, cl_context)
COUNTED(CommandQueue, cl_command_queue)
COUNTED(MemObject, cl_mem)
COUNTED(Sampler, cl_sampler)
COUNTED(Program, cl_program)
COUNTED(Kernel, cl_kernel)
COUNTED(Event, cl_event)

// ---- Queries ----

#define REPLY size_t capacity, void *value, size_t *size
#define ANSWER(type, ...) return answer(&(type){__VA_ARGS__}, sizeof(type), capacity, value, size)
#define ANSWER_TEXT(text) return answer(text, strlen(text) + 1, capacity, value, size)

static cl_int answer(const void *bytes, size_t count, REPLY) {
    MAY_FAIL;
    if (value && capacity < count)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, bytes, count);
    if (size)
        *size = count;
    return CL_SUCCESS;
}

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id *platforms, cl_uint *count) {
    cl_uint found = 0;
    for (; found < 2 && opencl_mock.platforms[found].version; ++found)
        if (found < capacity)
            platforms[found] = (cl_platform_id)&opencl_mock.platforms[found];
    if (count)
        *count = found;
    return found ? next_result() : CL_PLATFORM_NOT_FOUND_KHR;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_uint query, REPLY) {
    ANSWER_TEXT(query == CL_PLATFORM_VERSION ? ((MockPlatform *)platform)->version : "mock");
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                      cl_device_id *devices, cl_uint *count) {
    if (((MockPlatform *)platform)->has_no_device)
        return CL_DEVICE_NOT_FOUND;
    if (devices)
        *devices = (cl_device_id)platform;
    if (count)
        *count = 1;
    return next_result();
}

static bool is_before(const MockPlatform *platform, const char *version) {
    return strncmp(platform->version + strlen("OpenCL "), version, strlen(version)) < 0;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_uint query, REPLY) {
    const MockPlatform *platform = (MockPlatform *)device;
    if ((query == CL_DEVICE_SVM_CAPABILITIES && is_before(platform, "2.0")) ||
        ((query == CL_DEVICE_IL_VERSION || query == CL_DEVICE_MAX_NUM_SUB_GROUPS) &&
         is_before(platform, "2.1")))
        broken("a query is newer than the platform");
    switch (query) {
    case CL_DEVICE_TYPE: ANSWER(cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_VERSION: ANSWER_TEXT(platform->version);
    case CL_DEVICE_NAME:
    case CL_DRIVER_VERSION: ANSWER_TEXT("mock");
    case CL_DEVICE_IL_VERSION: ANSWER_TEXT(platform->takes_spirv ? "SPIR-V_1.2" : "");
    case CL_DEVICE_MAX_NUM_SUB_GROUPS: ANSWER(cl_uint, platform->has_sub_groups ? 16 : 0);
    case CL_DEVICE_EXTENSIONS:
        if (platform->extensions)
            ANSWER_TEXT(platform->extensions);
        ANSWER_TEXT(platform->has_intel_usm ? "cl_khr_command_buffer cl_intel_unified_shared_memory"
                    : platform->pci_bus     ? "cl_khr_pci_bus_info"
                                            : "");
    case CL_DEVICE_UUID_KHR: return answer(platform->uuid, 16, capacity, value, size);
    case CL_DEVICE_PCI_BUS_INFO_KHR: ANSWER(cl_uint[4], 0, platform->pci_bus, 0, 0);
    case CL_DEVICE_GLOBAL_MEM_SIZE: ANSWER(cl_ulong, 1 << 20);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
    case CL_DEVICE_IMAGE_SUPPORT: ANSWER(cl_bool, CL_FALSE);
    case CL_DEVICE_COMPILER_AVAILABLE: ANSWER(cl_bool, CL_TRUE);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: ANSWER(size_t[3], 256, 256, 64);
    case CL_DEVICE_SVM_CAPABILITIES:
        ANSWER(cl_bitfield, platform->has_svm ? CL_DEVICE_SVM_COARSE_GRAIN_BUFFER : 0);
    default: ANSWER(cl_ulong, 0x10001);
    }
}

cl_int clGetContextInfo(cl_context context, cl_uint query, REPLY) {
    ANSWER(void *, live(context)->parent);
}

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_uint query, REPLY) {
    ANSWER(void *, query == CL_QUEUE_CONTEXT  ? live(queue)->parent
                   : query == CL_QUEUE_DEVICE ? live(queue)->device
                                              : NULL);
}

cl_int clGetMemObjectInfo(cl_mem mem, cl_uint query, REPLY) {
    if (query == CL_MEM_TYPE)
        ANSWER(cl_uint, CL_MEM_OBJECT_BUFFER);
    ANSWER(uintptr_t, query == CL_MEM_CONTEXT ? (uintptr_t)live(mem)->parent
                      : query == CL_MEM_SIZE  ? live(mem)->size
                                              : 0);
}

cl_int clGetEventInfo(cl_event event, cl_uint query, REPLY) {
    if (query == CL_EVENT_COMMAND_EXECUTION_STATUS)
        ANSWER(cl_int, opencl_mock.needs_waiter ? CL_RUNNING : live(event)->status);
    ANSWER(void *, query == CL_EVENT_CONTEXT ? live(event)->parent : NULL);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_uint query, REPLY) {
    ANSWER(cl_ulong, query);
}

// Every program has one kernel, "k", of two parameters about which nothing is known.

cl_int clGetProgramInfo(cl_program program, cl_uint query, REPLY) {
    ANSWER_TEXT("k");
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_uint query, REPLY) {
    ANSWER_TEXT("");
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_uint query, REPLY) {
    if (query == CL_KERNEL_NUM_ARGS)
        ANSWER(cl_uint, 2);
    ANSWER_TEXT("k");
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_uint query, REPLY) {
    return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_uint query, REPLY) {
    if (query == CL_KERNEL_COMPILE_WORK_GROUP_SIZE)
        ANSWER(size_t[3], 0);
    ANSWER(size_t, 256);
}

static cl_int get_sub_group_info(cl_kernel kernel, cl_device_id device, cl_uint query,
                                 size_t input_size, const void *input, REPLY) {
    if (!((MockPlatform *)device)->has_sub_groups)
        broken("a device that has no sub-groups is asked about them");
    if (query != CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE)
        return CL_INVALID_VALUE;
    ANSWER(size_t, 16);
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device, cl_uint query,
                               size_t input_size, const void *input, REPLY) {
    if (is_before((MockPlatform *)device, "2.1"))
        broken("a function is newer than the platform");
    return get_sub_group_info(kernel, device, query, input_size, input, capacity, value, size);
}

// ---- Objects ----

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices,
                           void (*notify)(const char *, const void *, size_t, void *), void *data,
                           cl_int *result) {
    return create(devices[0], 0, result);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_bitfield properties, cl_int *result) {
    struct Object *queue = create(live(context), 0, result);
    if (queue)
        queue->device = device;
    return (cl_command_queue)queue;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *result) {
    struct Object *buffer = create(live(context), size, result);
    if (buffer && host)
        memcpy(buffer->bytes, host, size);
    return (cl_mem)buffer;
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags, cl_uint type, const void *region,
                         cl_int *result) {
    *result = CL_MISALIGNED_SUB_BUFFER_OFFSET;
    return NULL;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                     const size_t *sizes, cl_int *result) {
    return create(live(context), 0, result);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void (*notify)(cl_program, void *), void *data) {
    if (!strstr(options, "-cl-kernel-arg-info"))
        broken("source is built without -cl-kernel-arg-info");
    return next_result();
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *result) {
    return create(live(program)->parent, 0, result ? result : &(cl_int){0});
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    MAY_FAIL;
    if (size != sizeof(uintptr_t))
        return CL_INVALID_ARG_SIZE;
    memcpy(&live(kernel)->arguments[index], value, size);
    return CL_SUCCESS;
}

cl_int clSetKernelExecInfo(cl_kernel kernel, cl_uint what, size_t size, const void *value) {
    MAY_FAIL;
    const MockPlatform *platform = live(live(kernel)->parent)->parent;
    if (!value && (size != 0 || platform->refuses_empty_svm_list))
        return CL_INVALID_VALUE;
    if (what == CL_KERNEL_EXEC_INFO_SVM_PTRS) {
        live(kernel)->svm_pointers = size / sizeof(void *);
        live(kernel)->first_svm_pointer = size != 0 ? *(void *const *)value : NULL;
        live(kernel)->has_freed_svm_pointer = false;
    }
    return CL_SUCCESS;
}

// ---- Commands ----

#define ORDERING cl_uint wait_count, const cl_event *waits, cl_event *event
#define ENQUEUED enqueued(queue, wait_count, waits, event)

static bool is_overcommitted(void) {
    size_t total = 0;
    for (size_t i = 0; opencl_mock.lazy_memory != 0 && i < 4096; ++i)
        total += objects[i].references > 0 ? objects[i].size : 0;
    return total > opencl_mock.lazy_memory;
}

static cl_int enqueued(cl_command_queue queue, ORDERING) {
    MAY_FAIL;
    if (((MockPlatform *)live(queue)->device)->is_lost)
        return CL_OUT_OF_RESOURCES;
    for (cl_uint i = 0; i < wait_count; ++i)
        live(waits[i]);
    if (event) {
        *event = add_object(live(queue)->parent, 0);
        ++opencl_mock.events_created;
    }
    return CL_SUCCESS;
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, ORDERING) {
    return ENQUEUED;
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void *host, ORDERING) {
    memcpy(host, live(buffer)->bytes + offset, size);
    return ENQUEUED;
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, const void *host, ORDERING) {
    if (is_overcommitted())
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    memcpy(live(buffer)->bytes + offset, host, size);
    return ENQUEUED;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              ORDERING) {
    memcpy(opencl_mock.arguments, live(kernel)->arguments, sizeof opencl_mock.arguments);
    opencl_mock.svm_pointers = live(kernel)->svm_pointers;
    if (live(kernel)->has_freed_svm_pointer)
        broken("a kernel's list of SVM pointers has one that was freed");
    return ENQUEUED;
}

cl_int clFlush(cl_command_queue queue) {
    live(queue);
    return CL_SUCCESS;
}

cl_int clFinish(cl_command_queue queue) {
    live(queue);
    opencl_mock.needs_waiter = false;
    return next_result();
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events) {
    opencl_mock.needs_waiter = false;
    return live(events[0])->status == CL_COMPLETE ? CL_SUCCESS
                                                  : CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

// ---- SVM and Intel's USM, with an allocator for each platform ----

static void *allocate_on(MockPlatform *platform, cl_context context, size_t size, cl_int *result) {
    if (live(context)->parent != platform)
        broken("one platform's extension function got another's context");
    *result = next_result();
    if (*result != CL_SUCCESS)
        return NULL;
    ++platform->usm_allocations;
    ++opencl_mock.live_objects;
    return aligned_alloc(128, (size + 127) / 128 * 128);
}

#define ALLOCATOR(index)                                                                         \
    static void *allocate_##index(cl_context context, cl_device_id device,                       \
                                  const cl_bitfield *properties, size_t size, cl_uint alignment, \
                                  cl_int *result) {                                              \
        return allocate_on(&opencl_mock.platforms[index], context, size, result);                \
    }

ALLOCATOR(0)
ALLOCATOR(1)

static cl_int free_usm(cl_context context, void *pointer) {
    live(context);
    free(pointer);
    --opencl_mock.live_objects;
    return CL_SUCCESS;
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    return allocate_on(live(context)->parent, context, size, &(cl_int){0});
}

void clSVMFree(cl_context context, void *pointer) {
    for (struct Object *object = objects; object < objects + 4096; ++object)
        object->has_freed_svm_pointer |= object->first_svm_pointer == pointer;
    free_usm(context, pointer);
}

static void unexpected(void) {
    broken("a function was called that the platform lacks");
}

// As with a real loader, every name gets an address.
void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name) {
    const MockPlatform *mock = (MockPlatform *)platform;
    if (mock->extensions && strcmp(name, "clGetKernelSubGroupInfoKHR") == 0)
        return (void *)get_sub_group_info;
    if (mock->has_intel_usm && strcmp(name, "clDeviceMemAllocINTEL") == 0)
        return mock == opencl_mock.platforms ? (void *)allocate_0 : (void *)allocate_1;
    return mock->has_intel_usm && strcmp(name, "clMemFreeINTEL") == 0 ? (void *)free_usm
                                                                      : (void *)unexpected;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
