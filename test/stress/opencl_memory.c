// Running out of host memory in the OpenCL front.
#include "command_buffer.h"
#include "failing.h"

static const unsigned char *binary;
static size_t binary_size;

typedef struct {
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernel, clone;
    cl_mem whole, part, line, layers;
    cl_sampler sampler;
    cl_event event;
    Commands commands;
    void *svm;
    int result;
} Objects;

static void ignore_buffer(cl_mem gone, void *unused) {
    (void)gone, (void)unused;
}

// Each call is made only if all before it have succeeded.
#define MAKE(place, function, ...) (place = function(__VA_ARGS__, &code), code)

// Fills the SVM with 21. A launch follows, which gets its second argument from an update.
static cl_int replay_a_fill(Objects *o) {
    const cl_ulong updatable[] = {PINION_CL_COMMAND_BUFFER_FLAGS_KHR,
                                  PINION_CL_COMMAND_BUFFER_MUTABLE_KHR, 0};
    const cl_ulong arguments[] = {PINION_CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR,
                                  PINION_CL_MUTABLE_DISPATCH_ARGUMENTS_KHR, 0};
    Config config = {.num_svm_args = 1, .arg_svm_list = &(Argument){1, 0, o->svm}};
    cl_int code = CL_SUCCESS;
    return MAKE(o->commands, KHR(CreateCommandBuffer), 1, &o->queue, updatable)
        ?: KHR(CommandSVMMemFill)(o->commands, NULL, NULL, o->svm, &(int){21}, sizeof(int), sizeof(int), 0, NULL, NULL, NULL)
        ?: KHR(CommandNDRangeKernel)(o->commands, NULL, arguments, o->kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL, &config.command)
        ?: KHR(FinalizeCommandBuffer)(o->commands)
        ?: update(o->commands, 1, &config)
        ?: KHR(EnqueueCommandBuffer)(0, NULL, o->commands, NO_EVENTS);
}

static cl_int make_and_run(Objects *o) {
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (intptr_t)cl.platform, 0};
    const cl_queue_properties timed[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    const cl_buffer_region region = {128, sizeof(int)};
    char extensions[4096];
    const cl_image_format format = {CL_R, CL_SIGNED_INT32};
    const cl_image_desc array = {CL_MEM_OBJECT_IMAGE1D_ARRAY, 1, .image_array_size = 2};
    const cl_sampler_properties linear[] = {CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0};
    const size_t zero[3] = {0}, layer[] = {0, 1, 0}, one[] = {1, 1, 1};
    size_t pitch = 0;
    void *mapped = NULL;
    cl_int code = CL_SUCCESS;
    return clGetDeviceInfo(cl.device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL)
        ?: MAKE(o->context, clCreateContextFromType, properties, CL_DEVICE_TYPE_DEFAULT, NULL, NULL)
        ?: MAKE(o->queue, clCreateCommandQueueWithProperties, o->context, cl.device, timed)
        ?: MAKE(o->program, clCreateProgramWithBinary, o->context, 1, &cl.device, &binary_size, &binary, NULL)
        ?: clBuildProgram(o->program, 0, NULL, NULL, NULL, NULL)
        ?: clCreateKernelsInProgram(o->program, 1, &o->kernel, NULL)
        ?: MAKE(o->whole, clCreateBuffer, o->context, 0, 256, NULL)
        ?: MAKE(o->part, clCreateSubBuffer, o->whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region)
        ?: clSetMemObjectDestructorCallback(o->whole, ignore_buffer, NULL)
        ?: ((o->svm = clSVMAlloc(o->context, 0, sizeof(int), 0)) ? 0 : CL_OUT_OF_HOST_MEMORY)
        ?: clSetKernelArg(o->kernel, 0, sizeof(cl_mem), (const void *)&o->part)
        ?: replay_a_fill(o)
        ?: clSetKernelArgSVMPointer(o->kernel, 1, o->svm)
        ?: MAKE(o->clone, clCloneKernel, o->kernel)
        ?: clEnqueueTask(o->queue, o->clone, 0, NULL, &o->event)
        ?: MAKE(mapped, clEnqueueMapBuffer, o->queue, o->part, CL_TRUE, CL_MAP_READ, 0, sizeof(int), 1, &o->event, NULL)
        ?: clEnqueueUnmapMemObject(o->queue, o->part, mapped, NO_EVENTS)
        ?: MAKE(o->sampler, clCreateSamplerWithProperties, o->context, linear)
        ?: MAKE(o->line, clCreateImage, o->context, 0, &format, &(cl_image_desc){CL_MEM_OBJECT_IMAGE1D_BUFFER, 1, .buffer = o->part}, NULL)
        ?: MAKE(o->layers, clCreateImage, o->context, 0, &format, &array, NULL)
        ?: clEnqueueCopyImage(o->queue, o->line, o->layers, zero, layer, one, NO_EVENTS)
        ?: MAKE(mapped, clEnqueueMapImage, o->queue, o->layers, CL_TRUE, CL_MAP_READ, layer, one, &pitch, &pitch, NO_EVENTS)
        ?: (o->result = *(int *)mapped, clEnqueueUnmapMemObject(o->queue, o->layers, mapped, NO_EVENTS))
        ?: clFinish(o->queue);
}

static pi_result play(bool *was_reached) {
    Objects o = {0};
    const cl_int code = make_and_run(&o);
    // The loader refuses the null handles of what was never made.
    clSVMFree(o.context, o.svm);
    clReleaseContext(o.context);
    clReleaseCommandQueue(o.queue);
    clReleaseProgram(o.program);
    clReleaseKernel(o.kernel);
    clReleaseKernel(o.clone);
    clReleaseMemObject(o.whole);
    clReleaseMemObject(o.part);
    clReleaseMemObject(o.line);
    clReleaseMemObject(o.layers);
    clReleaseSampler(o.sampler);
    clReleaseEvent(o.event);
    KHR(ReleaseCommandBuffer)(o.commands);
    *was_reached = stop_failing();
    assert_true(code == CL_SUCCESS ? o.result == 42 : code >= CL_INVALID_SPEC_ID);
    return code;
}

CL_TEST(each_allocation_of_the_opencl_front_may_fail) {
    cl_program program =
        cl_build("kernel void k(global int *to, global int *from) { *to = 2 * *from; }", NULL);
    binary_size = CL_ASK(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    binary = scratch(binary_size);
    CL_OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, (void *)&binary, NULL));
    sweep(play);
}
