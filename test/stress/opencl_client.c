// A library that uses Pinion as an OpenCL driver, for life.c to load and unload.
#include "client.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_program program;
static bool works_when_unloaded;
static _Thread_local char message[2048];

static void hear(const char *text, const void *data, size_t size, void *user_data) {
    (void)data, (void)size, (void)user_data;
    snprintf(message, sizeof message, "%s", text);
}

static const char *last_error(void) {
    return message;
}

static bool list(void) {
    // ocl-icd frees nothing as it is unloaded, which LeakSanitizer would report.
    static void *loader;
    if (!loader)
        loader = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_NODELETE);
    cl_platform_id platform = NULL;
    return clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS &&
           clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL) == CL_SUCCESS;
}

// Null if the build fails.
static cl_program build(const char *source, const char *options) {
    cl_program made = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    if (clBuildProgram(made, 0, NULL, options, NULL, NULL) == CL_SUCCESS)
        return made;
    clReleaseProgram(made);
    return NULL;
}

static bool start(void) {
    if (!list())
        return false;
    context = clCreateContext(NULL, 1, &device, hear, NULL, NULL);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    program = build("kernel void twice(global int *x) { *x *= 2; }", NULL);
    return program && !build("kernel void k() { unheard_of = 1; }", NULL) &&
           strstr(message, "unheard_of");
}

static bool build_anew(void) {
    cl_program other = build("kernel void k() {}", "-pinion-no-cache");
    return other && clReleaseProgram(other) == CL_SUCCESS;
}

static bool compute(void) {
    int x = 21;
    const size_t one = 1;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof x, &x, NULL);
    cl_kernel kernel = clCreateKernel(program, "twice", NULL);
    const cl_int code = clSetKernelArg(kernel, 0, sizeof buffer, (const void *)&buffer)
        ?: clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL)
        ?: clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof x, &x, 0, NULL, NULL);
    clReleaseKernel(kernel);
    clReleaseMemObject(buffer);
    return code == CL_SUCCESS && x == 42;
}

static void stop(void) {
    clReleaseContext(context);
    clReleaseCommandQueue(queue);
    clReleaseProgram(program);
}

static void work_when_unloaded(void) {
    works_when_unloaded = true;
}

__attribute__((destructor)) static void unload(void) {
    if (!works_when_unloaded)
        return;
    if (!compute())
        abort();
    stop();
}

const Client client = {start, build_anew, compute, stop, work_when_unloaded, last_error, list};
