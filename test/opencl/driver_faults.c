// Shows each of known_faults.h with raw OpenCL calls, and no Pinion, on the first platform.
#include "known_faults.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

// How the child process for one fault exits.
enum { WORKS, FAULTY, NOT_LISTED, BROKEN_TEST };
enum { ITEMS = 8 };

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static size_t group_size = ITEMS;

static void check(cl_int result) {
    if (result != CL_SUCCESS)
        _exit(BROKEN_TEST);
}

// Runs `k`. It gets the values, the given argument and, if it has a third, a 1.
static void run(const char *source, int *values, size_t size, const void *argument) {
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    cl_mem buffer =
        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, ITEMS * sizeof(int), values, NULL);
    check(clSetKernelArg(kernel, 0, sizeof buffer, (void *)&buffer));
    check(clSetKernelArg(kernel, 1, size, argument));
    clSetKernelArg(kernel, 2, sizeof(int), &(int){1});
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ITEMS}, &group_size, 0, NULL,
                                 NULL));
    check(
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, ITEMS * sizeof(int), values, 0, NULL, NULL));
}

static cl_mem one_pixel(cl_channel_order order, cl_channel_type type) {
    cl_int result = CL_SUCCESS;
    cl_mem image =
        clCreateImage(context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){order, type},
                      &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 1, 1}, (int[4]){0}, &result);
    check(result);
    return image;
}

static const size_t corner[] = {0, 0, 0}, single[] = {1, 1, 1};

static unsigned bits_of(cl_mem image) {
    unsigned bits = 0;
    check(clEnqueueReadImage(queue, image, CL_TRUE, corner, single, 0, 0, &bits, 0, NULL, NULL));
    return bits;
}

#define ROTATE                                                                              \
    "int next(local int *s, int v) { s[get_local_id(0)] = v; barrier(CLK_LOCAL_MEM_FENCE);" \
    " v = s[(get_local_id(0) + 1) % get_local_size(0)]; barrier(CLK_LOCAL_MEM_FENCE); return v; }"

static bool gives_right_result(Fault fault) {
    int values[ITEMS] = {1, 3, 7, 15, 31, 63, 127, 255};
    cl_mem image = NULL;
    switch (fault) {
    case ABORTS_ON_VARYING_COUNTER:
        group_size = 1;
        run(ROTATE
            "kernel void k(global int *v, local int *s, int n) { int x = v[get_global_id(0)];"
            " for (size_t i = get_local_id(0); i < n * get_local_size(0); i += get_local_size(0))"
            " x = next(s, x + (int)i); v[get_global_id(0)] = x; }",
            values, sizeof values, NULL);
        return values[1] == 3;
    case LOSES_DIVERGENT_COUNTER:
        run(ROTATE
            "kernel void k(global int *v, local int *s) { int x = v[get_global_id(0)], bits = 0;"
            " while (x >> bits) ++bits; v[get_global_id(0)] = next(s, bits) * 100 + bits; }",
            values, sizeof values, NULL);
        return values[0] == 201 && values[3] == 504;
    case SHARES_STRUCT_ARGUMENT:
        run("typedef struct { int t[40]; } R; kernel void k(global int *v, R r) {"
            " size_t i = get_global_id(0); r.t[i % 40] += 1; v[i] = r.t[(i + 39) % 40]; }",
            values, sizeof(int[40]), (int[40]){0});
        return memcmp(values, (int[ITEMS]){0}, sizeof values) == 0;
    case DROPS_ONE_CHANNEL_HALF:
        image = one_pixel(CL_R, CL_HALF_FLOAT);
        run("kernel void k(global int *v, write_only image2d_t i) { write_imagef(i, (int2)0, "
            "(float4)1.5f); }",
            values, sizeof image, (void *)&image);
        return bits_of(image) == 0x3E00;
    case READS_INTEGER_ALPHA_AS_0:
        image = one_pixel(CL_R, CL_SIGNED_INT32);
        run("kernel void k(global int *v, read_only image2d_t i) { v[get_global_id(0)] = "
            "read_imagei(i, (int2)0).w; }",
            values, sizeof image, (void *)&image);
        return values[1] == 1;
    case REFUSES_IMAGE_OVER_SUB_BUFFER: {
        cl_int result = CL_SUCCESS;
        cl_mem part =
            clCreateSubBuffer(clCreateBuffer(context, 0, 16, NULL, NULL), 0,
                              CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 4}, &result);
        check(result);
        return clCreateImage(context, 0, &(cl_image_format){CL_RGBA, CL_UNORM_INT8},
                             &(cl_image_desc){CL_MEM_OBJECT_IMAGE1D_BUFFER, 1, .buffer = part},
                             NULL, NULL) != NULL;
    }
    case NORMALIZES_LAYER:
        image = clCreateImage(
            context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_R, CL_SIGNED_INT32},
            &(cl_image_desc){CL_MEM_OBJECT_IMAGE1D_ARRAY, 1, .image_array_size = 4}, values, NULL);
        run("const sampler_t s = CLK_NORMALIZED_COORDS_TRUE | CLK_FILTER_NEAREST;"
            " kernel void k(global int *v, read_only image1d_array_t i) {"
            " v[get_global_id(0)] = read_imagei(i, s, (float2)(0.5f, 1)).x; }",
            values, sizeof image, (void *)&image);
        return values[1] == 3;
    default: // a quarter of 127 is 31.75
        image = one_pixel(CL_RGBA, CL_SNORM_INT8);
        check(clEnqueueFillImage(queue, image, (float[4]){0.25F}, corner, single, 0, NULL, NULL));
        return bits_of(image) == 32;
    }
}

static int try_fault(Fault fault) {
    cl_platform_id platform = NULL;
    char name[256], version[256];
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    check(clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof version, version, NULL));
    if (!is_known_fault(fault, name, version))
        return NOT_LISTED;
    check(chdir(P_tmpdir)); // PoCL leaves a file behind when it aborts
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    return gives_right_result(fault) ? WORKS : FAULTY;
}

int main(void) {
    int shown = 0, failed = 0;
    for (Fault fault = 0; fault < FAULT_COUNT; ++fault) {
        if (fork() == 0)
            _exit(try_fault(fault));
        int status = 0;
        wait(&status);
        const bool aborted = WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT;
        if (WIFEXITED(status) && WEXITSTATUS(status) == NOT_LISTED)
            continue;
        const bool is_shown = fault == ABORTS_ON_VARYING_COUNTER
                                  ? aborted
                                  : WIFEXITED(status) && WEXITSTATUS(status) == FAULTY;
        fprintf(stderr, "%s: %s\n", is_shown ? "shown" : "NOT SHOWN",
                known_faults[fault].description);
        ++*(is_shown ? &shown : &failed);
    }
    printf("# driver faults shown with raw OpenCL: %d passed, %d failed, 0 skipped\n", shown,
           failed);
    return failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
