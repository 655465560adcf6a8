// Shared virtual memory, Intel's USM and a program's variables.
#include "fixture.h"

static cl_kernel doubler(void) {
    return cl_build_kernel(
        "kernel void k(global int *x) { atomic_add(x + get_global_id(0), x[get_global_id(0)]); }",
        NULL);
}

CL_TEST(coarse_grained_svm_is_shared_between_maps) {
    int *x = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, 4 * sizeof *x, 0);
    cl_kernel kernel = doubler();
    CL_OK(clEnqueueSVMMemFill(cl.queue, x, &(int){5}, sizeof *x, 4 * sizeof *x, NO_EVENTS));
    CL_OK(clEnqueueSVMMap(cl.queue, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, x, 4 * sizeof *x,
                          NO_EVENTS));
    x[2] += 16;
    CL_OK(clEnqueueSVMUnmap(cl.queue, x, NO_EVENTS));
    CL_OK(clEnqueueSVMMigrateMem(cl.queue, 1, (const void *[]){x}, NULL, 0, NO_EVENTS));
    CL_OK(clSetKernelArgSVMPointer(kernel, 0, x + 1));
    CL_OK(cl_launch(kernel, 2));
    int result[5];
    CL_FAILS(INVALID_VALUE, "past the end of src_ptr",
             clEnqueueSVMMemcpy(cl.queue, CL_TRUE, result, x, sizeof result, NO_EVENTS));
    CL_OK(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, result, x, 4 * sizeof *x, NO_EVENTS));
    assert_memory_equal(result, ((int[]){5, 10, 42, 5}), 4 * sizeof *x);
    clSVMFree(cl.context, x);
}

CL_TEST(fine_grained_svm_is_given_exactly_where_it_is_reported) {
    int *x = clSVMAlloc(cl.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof *x, 0);
    assert_int_equal(x != NULL, (CL_DEVICE_INFO(cl_bitfield, SVM_CAPABILITIES) &
                                 CL_DEVICE_SVM_FINE_GRAIN_BUFFER) != 0);
    assert_null(clSVMAlloc(cl.context, 0, 4, 3));
    if (!x)
        return;
    cl_kernel kernel = doubler();
    *x = 21;
    CL_OK(clSetKernelArgSVMPointer(kernel, 0, x));
    CL_OK(cl_launch(kernel, 1));
    CL_OK(clFinish(cl.queue));
    assert_int_equal(*x, 42);
    clSVMFree(cl.context, x);
}

CL_TEST(where_svm_has_atomics_the_host_and_a_running_kernel_share_them) {
    enum { COUNT = 1 << 16 };
    atomic_int *sum =
        clSVMAlloc(cl.context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, sizeof *sum, 0);
    assert_int_equal(sum != NULL,
                     (CL_DEVICE_INFO(cl_bitfield, SVM_CAPABILITIES) & CL_DEVICE_SVM_ATOMICS) != 0);
    cl_kernel kernel =
        cl_build_kernel("kernel void k(global atomic_int *sum) { atomic_fetch_add_explicit(sum, 1, "
                        "memory_order_relaxed, memory_scope_all_devices); }",
                        "-cl-std=CL3.0");
    if (!sum)
        return;
    *sum = 0;
    CL_OK(clSetKernelArgSVMPointer(kernel, 0, (void *)sum));
    CL_OK(cl_launch(kernel, COUNT));
    for (int i = 0; i < COUNT; ++i)
        ++*sum;
    CL_OK(clFinish(cl.queue));
    assert_int_equal(*sum, 2 * COUNT);
    clSVMFree(cl.context, (void *)sum);
}

CL_TEST(a_buffer_that_uses_svm_is_that_memory) {
    int *x = clSVMAlloc(cl.context, 0, sizeof *x, 0);
    CL_REFUSES(INVALID_BUFFER_SIZE, "the allocation has 4", clCreateBuffer, cl.context,
               CL_MEM_USE_HOST_PTR, 8, x);
    cl_mem buffer = CL_NEW(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, sizeof *x, x);
    assert_true(CL_ASK(cl_bool, clGetMemObjectInfo, buffer, CL_MEM_USES_SVM_POINTER));
    CL_OK(clEnqueueSVMMemFill(cl.queue, x, &(int){42}, sizeof *x, sizeof *x, NO_EVENTS));
    assert_int_equal(*(int *)cl_read_buffer(buffer), 42);
    CL_OK(clEnqueueSVMFree(cl.queue, 1, (void *[]){x}, NULL, NULL, NO_EVENTS));
}

static void free_first(cl_command_queue on, cl_uint count, void *pointers[], void *calls) {
    (void)on, (void)count;
    clSVMFree(cl.context, pointers[0]);
    ++*(atomic_int *)calls;
}

CL_TEST(an_enqueued_free_calls_its_function_in_its_turn) {
    static atomic_int calls;
    calls = 0;
    cl_event gate = CL_NEW(clCreateUserEvent, cl.context);
    void *block = clSVMAlloc(cl.context, 0, 4, 0);
    CL_OK(clEnqueueSVMFree(cl.queue, 1, &block, free_first, &calls, 1, &gate, NULL));
    block = NULL;
    assert_int_equal(calls, 0);
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CL_OK(clFinish(cl.queue));
    assert_int_equal(calls, 1);
}

static int *new_device_usm(size_t count) {
    return CL_MAKE(CL_EXTENSION(clDeviceMemAllocINTEL), cl.context, cl.device, NULL,
                   count * sizeof(int), 0);
}

CL_TEST(usm_is_described_and_its_properties_are_checked) {
    const cl_mem_properties_intel combined[] = {CL_MEM_ALLOC_FLAGS_INTEL,
                                                CL_MEM_ALLOC_WRITE_COMBINED_INTEL, 0};
    char *host = CL_MAKE(CL_EXTENSION(clHostMemAllocINTEL), cl.context, combined, 100, 4096);
    const clGetMemAllocInfoINTEL_fn ask = CL_EXTENSION(clGetMemAllocInfoINTEL);
    assert_int_equal((uintptr_t)host % 4096, 0);
    assert_int_equal(CL_ASK(cl_uint, ask, cl.context, host + 99, CL_MEM_ALLOC_TYPE_INTEL),
                     CL_MEM_TYPE_HOST_INTEL);
    assert_int_equal(CL_ASK(cl_uint, ask, cl.context, host + 100, CL_MEM_ALLOC_TYPE_INTEL),
                     CL_MEM_TYPE_UNKNOWN_INTEL);
    assert_int_equal(CL_ASK(cl_bitfield, ask, cl.context, host, CL_MEM_ALLOC_FLAGS_INTEL),
                     combined[1]);
    CL_FAILS(INVALID_VALUE, "not the start", CL_EXTENSION(clMemFreeINTEL)(cl.context, host + 1));
    CL_OK(CL_EXTENSION(clMemFreeINTEL)(cl.context, host));
    CL_REFUSES(INVALID_PROPERTY, "0x7777", CL_EXTENSION(clHostMemAllocINTEL), cl.context,
               (cl_mem_properties_intel[]){0x7777, 0, 0}, 4, 0);
    CL_REFUSES(INVALID_DEVICE, "null", CL_EXTENSION(clDeviceMemAllocINTEL), cl.context, NULL, NULL,
               4, 0);
}

CL_TEST(a_blocking_free_waits_for_the_commands_that_use_the_memory) {
    enum { COUNT = 1 << 12 };
    int *x = new_device_usm(COUNT), *result = scratch(COUNT * sizeof *x);
    cl_kernel kernel = doubler();
    CL_OK(CL_EXTENSION(clEnqueueMemFillINTEL)(cl.queue, x, &(int){21}, sizeof *x, COUNT * sizeof *x,
                                              NO_EVENTS));
    CL_OK(CL_EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 0, x));
    CL_OK(cl_launch(kernel, COUNT));
    CL_OK(CL_EXTENSION(clEnqueueMemcpyINTEL)(cl.queue, CL_FALSE, result, x, COUNT * sizeof *x,
                                             NO_EVENTS));
    CL_OK(CL_EXTENSION(clMemBlockingFreeINTEL)(cl.context, x));
    assert_int_equal(result[COUNT - 1], 42);
}

CL_TEST(a_blocking_free_does_not_wait_for_a_command_that_the_caller_holds_back) {
    int *x = new_device_usm(1), result = 0;
    cl_event gate = CL_NEW(clCreateUserEvent, cl.context), held = NULL;
    CL_OK(CL_EXTENSION(clEnqueueMemsetINTEL)(cl.queue, x, 1, sizeof *x, NO_EVENTS));
    CL_OK(CL_EXTENSION(clEnqueueMemcpyINTEL)(cl.queue, CL_FALSE, &result, x, sizeof *x, NO_EVENTS));
    CL_OK(clEnqueueMarkerWithWaitList(cl.queue, 1, &gate, &held));
    CL_OK(CL_EXTENSION(clMemBlockingFreeINTEL)(cl.context, x));
    assert_int_equal(result, 0x01010101);
    assert_int_equal(cl_status_of(CL_KEEP(held)), CL_QUEUED);
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
}

typedef cl_int (*TransferVariable)(cl_command_queue, cl_program, const char *, cl_bool, size_t size,
                                   size_t offset, void *, cl_uint, const cl_event *, cl_event *);

CL_TEST(the_host_writes_and_reads_a_programs_variable) {
    const TransferVariable write =
        (TransferVariable)cl_extension("clEnqueueWriteGlobalVariableINTEL");
    const TransferVariable read =
        (TransferVariable)cl_extension("clEnqueueReadGlobalVariableINTEL");
    cl_program program =
        cl_build("global int pair[2]; kernel void k() { pair[0] = 2 * pair[1]; }", "-cl-std=CL3.0");
    int value = 21;
    CL_OK(write(cl.queue, program, "pair", CL_TRUE, sizeof value, sizeof value, &value, NO_EVENTS));
    CL_OK(cl_launch(CL_NEW(clCreateKernel, program, "k"), 1));
    CL_OK(read(cl.queue, program, "pair", CL_TRUE, sizeof value, 0, &value, NO_EVENTS));
    assert_int_equal(value, 42);
    CL_FAILS(INVALID_VALUE, "no variable 'none'",
             read(cl.queue, program, "none", CL_TRUE, 4, 0, &value, NO_EVENTS));
}
