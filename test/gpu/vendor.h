// What an application does with its own CUDA or HIP calls, for tests that are built for both.
#ifndef PINION_TEST_VENDOR_H
#define PINION_TEST_VENDOR_H

#include "gpu_mock.h"
#include "harness.h"

#include <pinion/gpu_kernel.h>

#ifdef __HIP_PLATFORM_AMD__
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include <hip/hip_runtime_api.h>
#define EITHER(cuda, hip) hip
typedef hipStream_t Stream;
typedef hipEvent_t Event;
#else
#include <cuda.h>
#define EITHER(cuda, hip) cuda
typedef CUstream Stream;
typedef CUevent Event;
#endif

#define RAW(call) assert_int_equal(call, 0)
#define ADDRESS(pointer) EITHER((CUdeviceptr)(pointer), (void *)(pointer))

static inline pi_native_handle retain_primary(int ordinal) {
    EITHER(CUcontext, hipCtx_t) primary = NULL;
    RAW(EITHER(cuDevicePrimaryCtxRetain, hipDevicePrimaryCtxRetain)(&primary, ordinal));
    return (pi_native_handle)primary;
}

static inline void release_primary(int ordinal) {
    RAW(EITHER(cuDevicePrimaryCtxRelease, hipDevicePrimaryCtxRelease)(ordinal));
}

// The device must be in use. With -1, the thread goes back to how it started.
static inline void select_device(int ordinal) {
#ifdef __HIP_PLATFORM_AMD__
    RAW(hipSetDevice(ordinal < 0 ? MOCK_DEVICES - 1 : ordinal));
#else
    RAW(cuCtxSetCurrent(ordinal < 0 ? NULL : (CUcontext)retain_primary(ordinal)));
    if (ordinal >= 0)
        release_primary(ordinal);
#endif
}

// -1 for none.
static inline int selected_device(void) {
    int ordinal = -1;
    (void)EITHER(cuCtxGetDevice, hipGetDevice)(&ordinal);
    return ordinal;
}

static inline void *raw_allocate(size_t size) {
    EITHER(CUdeviceptr, void *) address = 0;
    RAW(EITHER(cuMemAlloc, hipMalloc)(&address, size));
    return (void *)address;
}

static inline int raw_free(void *pointer) {
    return EITHER(cuMemFree, hipFree)(ADDRESS(pointer));
}

static inline Stream raw_stream(void) {
    Stream stream = NULL;
    RAW(EITHER(cuStreamCreateWithPriority, hipStreamCreateWithPriority)(&stream, 1, 0));
    return stream;
}

static inline Event raw_event(unsigned flags) {
    Event event = NULL;
    RAW(EITHER(cuEventCreate, hipEventCreateWithFlags)(&event, flags));
    return event;
}

static inline int raw_fill(void *target, int value, size_t count, Stream stream) {
    return EITHER(cuMemsetD32Async, hipMemsetD32Async)(ADDRESS(target), value, count, stream);
}

static inline int raw_copy(void *target, const void *source, size_t size, Stream stream) {
    return EITHER(cuMemcpyAsync(ADDRESS(target), ADDRESS(source), size, stream),
                  hipMemcpyAsync(target, source, size, hipMemcpyDefault, stream));
}

#define raw_synchronize EITHER(cuStreamSynchronize, hipStreamSynchronize)
#define raw_destroy_stream EITHER(cuStreamDestroy, hipStreamDestroy)
#define raw_record EITHER(cuEventRecord, hipEventRecord)
#define raw_wait EITHER(cuStreamWaitEvent, hipStreamWaitEvent)
#define raw_query EITHER(cuEventQuery, hipEventQuery)
#define raw_destroy_event EITHER(cuEventDestroy, hipEventDestroy)

// Makes `context` one over both devices, and gives a queue on each.
static inline void use_both_devices(pi_device devices[2], pi_queue queues[2]) {
    OK(pi->piDevicesGet(platform, PI_DEVICE_TYPE_ALL, 2, devices, NULL));
    OK(pi->piContextCreate(NULL, 2, devices, NULL, NULL, &context));
    KEEP(context);
    for (int i = 1; i >= 0; --i) {
        device = devices[i];
        queue = queues[i] = new_queue(0);
    }
}

#endif
