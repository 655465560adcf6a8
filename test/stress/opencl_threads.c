// Threads that share an OpenCL context, and release what the others have bound or are using.
#include "command_buffer.h"
#include "racing.h"

static cl_kernel original;
static cl_command_queue out_of_order;
static _Atomic(cl_mem) handed_over;
static atomic_int buffers_made, buffers_gone;

static void count_buffer(cl_mem gone, void *unused) {
    (void)gone, (void)unused;
    ++buffers_gone;
}

static cl_mem counted_buffer(int value) {
    cl_int code = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(cl.context, CL_MEM_COPY_HOST_PTR, sizeof value, &value, &code);
    TRY(code);
    TRY(clSetMemObjectDestructorCallback(buffer, count_buffer, NULL));
    ++buffers_made;
    return buffer;
}

// The buffer stays bound to this thread's kernel while another thread releases it.
static void add_to_a_buffer(cl_kernel kernel, cl_command_queue on, int number) {
    cl_mem buffer = counted_buffer(1);
    cl_event launched = NULL, read = NULL;
    int sum = 0;
    TRY(clSetKernelArg(kernel, 0, sizeof buffer, (const void *)&buffer));
    TRY(clSetKernelArg(kernel, 1, sizeof number, &number));
    TRY(clEnqueueTask(on, kernel, 0, NULL, &launched));
    TRY(clEnqueueReadBuffer(on, buffer, CL_FALSE, 0, sizeof sum, &sum, 1, &launched, &read));
    buffer = atomic_exchange(&handed_over, buffer);
    if (buffer)
        TRY(clReleaseMemObject(buffer));
    TRY(clWaitForEvents(1, &read));
    EXPECT(sum == 1 + number);
    TRY(clReleaseEvent(launched));
    TRY(clReleaseEvent(read));
}

static void add_to_svm(cl_kernel kernel, cl_command_queue on, int number,
                       clMemBlockingFreeINTEL_fn free_when_done) {
    int *x = clSVMAlloc(cl.context, 0, sizeof *x, 0), sum = 0;
    cl_event filled = NULL, launched = NULL;
    TRY(clEnqueueSVMMemFill(on, x, &(int){1}, sizeof *x, sizeof *x, 0, NULL, &filled));
    TRY(clSetKernelArgSVMPointer(kernel, 0, x));
    TRY(clSetKernelArg(kernel, 1, sizeof number, &number));
    TRY(clEnqueueTask(on, kernel, 1, &filled, &launched));
    TRY(clEnqueueSVMMemcpy(on, CL_FALSE, &sum, x, sizeof sum, 1, &launched, NULL));
    TRY(free_when_done(cl.context, x));
    EXPECT(sum == 1 + number);
    TRY(clReleaseEvent(filled));
    TRY(clReleaseEvent(launched));
}

static void *work(void *seed) {
    const clMemBlockingFreeINTEL_fn free_when_done =
        (clMemBlockingFreeINTEL_fn)clGetExtensionFunctionAddressForPlatform(
            cl.platform, "clMemBlockingFreeINTEL");
    cl_kernel kernel = clCloneKernel(original, NULL);
    for (int i = 0; i < amount(200, 20000); ++i) {
        cl_command_queue on = rand_r(seed) % 2 ? cl.queue : out_of_order;
        if (rand_r(seed) % 3 == 0)
            add_to_svm(kernel, on, i, free_when_done);
        else
            add_to_a_buffer(kernel, on, i);
        if (rand_r(seed) % 16 == 0) // this goes to the context's callback
            EXPECT(clSetKernelArg(kernel, 9, 0, NULL) == CL_INVALID_ARG_INDEX);
    }
    TRY(clReleaseKernel(kernel));
    return NULL;
}

CL_TEST(threads_release_what_the_others_have_bound) {
    original = cl_build_kernel("kernel void k(global int *x, int n) { *x += n; }", NULL);
    out_of_order =
        CL_NEW(clCreateCommandQueue, cl.context, cl.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    run_threads(work);
    CL_OK(clReleaseMemObject(atomic_exchange(&handed_over, NULL)));
    await_count(&buffers_gone, buffers_made);
    report((long)THREADS * amount(200, 20000), "OpenCL launches from threads");
}

static Commands shared_commands;
static Launch shared_launch;

// Each update drops the buffer that another thread gave, while replays may still be using it.
static void *update_and_replay(void *seed) {
    for (int i = 0; i < amount(100, 5000); ++i) {
        cl_command_queue on = rand_r(seed) % 2 ? cl.queue : out_of_order;
        cl_mem buffer = counted_buffer(0);
        const Argument argument = {0, sizeof buffer, (const void *)&buffer};
        TRY(update(shared_commands, 1, &(Config){shared_launch, 1, .arg_list = &argument}));
        TRY(clReleaseMemObject(buffer));
        TRY(KHR(EnqueueCommandBuffer)(1, &on, shared_commands, NO_EVENTS));
    }
    return NULL;
}

CL_TEST(threads_update_and_replay_one_command_buffer) {
    cl_kernel kernel = cl_build_kernel(
        "kernel void k(global int *own, global int *all) { atomic_inc(own); atomic_inc(all); }",
        NULL);
    cl_mem total = cl_new_buffer(sizeof(int), NULL);
    CL_SET(kernel, 0, cl_mem, cl_new_buffer(sizeof(int), NULL));
    CL_SET(kernel, 1, cl_mem, total);
    out_of_order =
        CL_NEW(clCreateCommandQueue, cl.context, cl.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    shared_commands = new_commands(cl.queue, PINION_CL_COMMAND_BUFFER_MUTABLE_KHR |
                                                 PINION_CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR);
    CL_OK(KHR(CommandNDRangeKernel)(shared_commands, NULL, NULL, kernel, 1, NULL, &(size_t){1},
                                    NULL, 0, NULL, NULL, &shared_launch));
    CL_OK(KHR(FinalizeCommandBuffer)(shared_commands));
    run_threads(update_and_replay);
    CL_OK(clFinish(out_of_order));
    assert_int_equal(*(int *)cl_read_buffer(total), THREADS * amount(100, 5000));
    await_count(&buffers_gone, buffers_made - 1); // the command buffer still has the last
    report((long)THREADS * amount(100, 5000), "OpenCL replays from threads");
}
