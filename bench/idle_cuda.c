// A libcuda that does nothing, at once, so that a benchmark sees the plugin's own cost.
#include <pinion/gpu_kernel.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct {
    size_t events_created;
    size_t events_recorded;
} idle_counts;

static char handle[256];
static char manifest[4096];
static size_t manifest_size;
static void *current_context; // the benchmark has one thread

#define SUCCEEDS(name) \
    int name(void) {   \
        return 0;      \
    }
#define GIVES(name, type, value) \
    int name(type *result) {     \
        *result = value;         \
        return 0;                \
    }

// clang-format off
SUCCEEDS(cuInit) SUCCEEDS(cuDevicePrimaryCtxRelease_v2) SUCCEEDS(cuMemGetInfo_v2)
SUCCEEDS(cuMemFree_v2) SUCCEEDS(cuMemFreeHost) SUCCEEDS(cuPointerGetAttributes)
SUCCEEDS(cuMemcpy3DAsync_v2) SUCCEEDS(cuMemsetD8Async) SUCCEEDS(cuMemsetD16Async)
SUCCEEDS(cuMemsetD32Async) SUCCEEDS(cuStreamDestroy_v2) SUCCEEDS(cuStreamSynchronize)
SUCCEEDS(cuStreamWaitEvent) SUCCEEDS(cuEventDestroy_v2) SUCCEEDS(cuEventQuery)
SUCCEEDS(cuEventSynchronize) SUCCEEDS(cuModuleUnload) SUCCEEDS(cuFuncSetAttribute)
SUCCEEDS(cuLaunchKernel)

GIVES(cuDriverGetVersion, int, 13000)
GIVES(cuDeviceGetCount, int, 1)
GIVES(cuDeviceTotalMem_v2, size_t, 1 << 30)
GIVES(cuDevicePrimaryCtxRetain, void *, handle)
GIVES(cuCtxGetCurrent, void *, current_context)
GIVES(cuMemAlloc_v2, void *, handle)
GIVES(cuMemHostAlloc, void *, handle)
GIVES(cuStreamCreateWithPriority, void *, handle)
GIVES(cuModuleGetFunction, void *, handle)
    // clang-format on

    int cuGetErrorName(void) {
    return 1;
}

int cuDeviceGetName(char *name, int capacity) {
    snprintf(name, (size_t)capacity, "a driver that does nothing");
    return 0;
}

int cuDeviceGetAttribute(int *value, int attribute) {
    enum { MAJOR = 75, MINOR = 76 };
    *value = attribute == MAJOR ? 9 : attribute == MINOR ? 0 : 1 << 16;
    return 0;
}

int cuFuncGetAttribute(int *value, int attribute) {
    *value = attribute == 0 ? 1024 : 0; // the first is the most threads
    return 0;
}

int cuCtxSetCurrent(void *context) {
    current_context = context;
    return 0;
}

int cuEventCreate(void **event) {
    ++idle_counts.events_created;
    *event = handle;
    return 0;
}

int cuEventRecord(void) {
    ++idle_counts.events_recorded;
    return 0;
}

// The manifest is the one thing that the plugin must be able to read back.
int cuModuleLoadDataEx(void **module, const char *ptx) {
    char *at = strchr(strstr(ptx, PINION_GPU_MANIFEST_SYMBOL "["), '{');
    for (manifest_size = 0; *at != '}' && manifest_size < sizeof manifest; ++manifest_size)
        manifest[manifest_size] = (char)strtol(at + 1, &at, 10);
    *module = handle;
    return 0;
}

int cuModuleGetGlobal_v2(void **address, size_t *size) {
    *address = manifest;
    *size = manifest_size;
    return 0;
}

int cuMemcpyAsync(void *target, const void *source, size_t size) {
    if (source == manifest)
        memcpy(target, source, size);
    return 0;
}
