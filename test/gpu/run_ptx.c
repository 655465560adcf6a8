// run_ptx PTX KERNEL THREADS DATA: runs one block of a kernel that takes one pointer, through the
// driver alone. The file DATA is what it points to, before and afterwards.
#include <cuda.h>

#include <stdio.h>
#include <stdlib.h>

static char text[16 << 20], data[16 << 20], messages[1024];

static void check(CUresult result) {
    if (result == CUDA_SUCCESS)
        return;
    fprintf(stderr, "result %d %s\n", result, messages);
    _Exit(1);
}

static size_t transfer(const char *path, char *bytes, size_t size, int writes) {
    FILE *file = fopen(path, writes ? "wb" : "rb");
    if (!file)
        check(CUDA_ERROR_FILE_NOT_FOUND);
    size = writes ? fwrite(bytes, 1, size, file) : fread(bytes, 1, size, file);
    fclose(file);
    return size;
}

int main(int argc, char **argv) {
    if (argc != 5)
        return 2;
    transfer(argv[1], text, sizeof text - 1, 0);
    const size_t size = transfer(argv[4], data, sizeof data, 0);

    CUcontext context;
    CUmodule module;
    CUfunction kernel;
    CUdeviceptr memory;
    check(cuInit(0));
    check(cuDevicePrimaryCtxRetain(&context, 0));
    check(cuCtxPushCurrent(context));
    check(cuModuleLoadDataEx(
        &module, text, 2,
        (CUjit_option[]){CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES},
        (void *[]){messages, (void *)sizeof messages}));
    check(cuModuleGetFunction(&kernel, module, argv[2]));
    check(cuMemAlloc(&memory, size));
    check(cuMemcpyAsync(memory, (CUdeviceptr)data, size, NULL));
    check(cuLaunchKernel(kernel, 1, 1, 1, atoi(argv[3]), 1, 1, 0, NULL, (void *[]){&memory}, NULL));
    check(cuMemcpyAsync((CUdeviceptr)data, memory, size, NULL));
    check(cuStreamSynchronize(NULL));
    check(cuMemFree(memory));
    check(cuModuleUnload(module));
    check(cuDevicePrimaryCtxRelease(0));
    transfer(argv[4], data, size, 1);
    return 0;
}
