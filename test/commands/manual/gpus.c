// Runs the native command of docs/gpus.md on the emulator, where a buffer's native handle is its
// address and a native command runs when its turn comes. cuBLAS needs a GPU, so the two functions
// of it that the page calls are written out here.
#include <pinion/pinion.h>

#include <assert.h>
#include <stddef.h>

typedef void *cudaStream_t;

struct Job {
    cudaStream_t *cublas;
    int count;
    float factor, *x;
};

static void cublasSetStream(cudaStream_t *cublas, cudaStream_t stream) {
    *cublas = stream;
}

static int cublasSscal(cudaStream_t *cublas, int count, const float *factor, float *x, int step) {
    for (ptrdiff_t i = 0; i < count; ++i)
        x[i * step] *= *factor;
    return *cublas == NULL;
}

#include "block1.c"

int main(void) {
    pinion_device *device = NULL;
    assert(!pinion_open("emulator", &device));
    const pinion_device_info *info = pinion_device_get_info(device);
    const pi_function_table *pi = info->plugin->pi;
    const pinion_extension_table *ext = info->plugin->ext;
    pi_context context = pinion_device_get_context(device);
    pi_queue queue = pinion_device_get_queue(device);

    float x[] = {1, 2};
    pi_mem buffer = NULL;
    pi_native_handle address = 0;
    pi_event before = NULL, after = NULL;
    assert(!pi->piMemBufferCreate(context, 0, sizeof x, NULL, &buffer, NULL));
    assert(!pi->piextMemGetNativeHandle(buffer, info->handle, &address));
    assert(!pi->piEnqueueMemBufferWrite(queue, buffer, PI_FALSE, 0, sizeof x, x, 0, NULL, &before));
    cudaStream_t stream = NULL;
    struct Job job = {&stream, 2, 3, (float *)address};
#include "block2.c"
    assert(!pi->piEnqueueMemBufferRead(queue, buffer, PI_TRUE, 0, sizeof x, x, 1, &after, NULL));
    assert(x[0] == 3 && x[1] == 6);
}
