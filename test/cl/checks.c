// The emulator's checks of what the host makes: sub-buffers, SVM, USM, and memory that commands
// write. It runs with PINION_CHECK=all. test/python/test_checks.py has the faults within a kernel.
#include "fixture.h"

enum { COUNT = 64, SIZE = COUNT * sizeof(int) };

// It copies one int for each work-item.
static cl_kernel copier(void) {
    return cl_build_kernel("kernel void k(global int *to, global int *from) {\n"
                           "    to[get_global_id(0)] = from[get_global_id(0)];\n"
                           "}",
                           NULL);
}

static cl_mem blank_buffer(void) {
    return CL_NEW(clCreateBuffer, cl.context, CL_MEM_READ_WRITE, SIZE, NULL);
}

static cl_int copy(cl_mem to, cl_mem from, size_t count) {
    cl_kernel kernel = copier();
    CL_SET(kernel, 0, cl_mem, to);
    CL_SET(kernel, 1, cl_mem, from);
    CL_OK(cl_launch(kernel, count));
    return clFinish(cl.queue);
}

static cl_int copy_pointers(void *to, void *from, size_t count) {
    cl_kernel kernel = copier();
    CL_OK(clSetKernelArgSVMPointer(kernel, 0, to));
    CL_OK(clSetKernelArgSVMPointer(kernel, 1, from));
    CL_OK(cl_launch(kernel, count));
    return clFinish(cl.queue);
}

CL_TEST(a_write_past_a_sub_buffer_is_reported_and_not_made) {
    int ones[COUNT];
    for (int i = 0; i < COUNT; ++i)
        ones[i] = 1;
    cl_mem whole = cl_new_buffer(SIZE, NULL);
    cl_mem half = CL_NEW(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                         &(cl_buffer_region){0, SIZE / 2});
    CL_FAILS(OUT_OF_RESOURCES, "offset 128 of argument 'to', which has 128 bytes",
             copy(half, cl_new_buffer(SIZE, ones), COUNT));
    const int *result = cl_read_buffer(whole);
    for (int i = 0; i < COUNT; ++i)
        assert_int_equal(result[i], i < COUNT / 2);
}

CL_TEST(a_read_only_buffer_is_not_written) {
    cl_mem fixed = CL_NEW(clCreateBuffer, cl.context, CL_MEM_READ_ONLY, SIZE, NULL);
    CL_FAILS(OUT_OF_RESOURCES, "write to read-only memory",
             copy(fixed, cl_new_buffer(SIZE, NULL), 1));
}

CL_TEST(a_pointer_into_svm_has_the_bounds_of_its_allocation) {
    int *to = clSVMAlloc(cl.context, 0, SIZE, 0), *from = clSVMAlloc(cl.context, 0, SIZE, 0);
    CL_OK(copy_pointers(to + 60, from, 4));
    CL_FAILS(OUT_OF_RESOURCES, "source.cl:2:", copy_pointers(to + 60, from, 5));
    clSVMFree(cl.context, from);
    CL_FAILS(OUT_OF_RESOURCES, "read of freed memory", copy_pointers(to, from, 1));
    CL_FAILS(OUT_OF_RESOURCES, "read through a null pointer", copy_pointers(to, NULL, 1));
    clSVMFree(cl.context, to);
}

CL_TEST(so_has_a_pointer_that_is_stored_in_memory) {
    int *values = clSVMAlloc(cl.context, 0, SIZE, 0);
    cl_kernel kernel = cl_build_kernel(
        "kernel void k(global ulong *p) { ((global int *)*p)[get_global_id(0)] = 1; }", NULL);
    CL_SET(kernel, 0, cl_mem, cl_new_buffer(sizeof values, (const void *)&values));
    CL_OK(cl_launch(kernel, COUNT));
    CL_OK(clFinish(cl.queue));
    CL_OK(cl_launch(kernel, COUNT + 1));
    CL_FAILS(OUT_OF_RESOURCES, "offset 256 of the allocation at 0x", clFinish(cl.queue));
    clSVMFree(cl.context, values);
    CL_OK(cl_launch(kernel, 1));
    CL_FAILS(OUT_OF_RESOURCES, "write of freed memory", clFinish(cl.queue));
}

CL_TEST(memory_of_the_host_s_own_is_accepted) {
    int to[2] = {0}, from[2] = {4, 5};
    CL_OK(copy_pointers(to, from, 2));
    assert_int_equal(to[1], 5);
}

CL_TEST(each_command_initialises_just_what_it_writes) {
    cl_mem from = blank_buffer(), to = blank_buffer();
    const int seven = 7;
    CL_FAILS(OUT_OF_RESOURCES, "offset 0 of argument 'from'", copy(to, from, 1));
    CL_OK(clEnqueueWriteBuffer(cl.queue, from, CL_TRUE, 0, 4, &seven, NO_EVENTS));
    CL_FAILS(OUT_OF_RESOURCES, "offset 4 of argument 'from'", copy(to, from, 2));
    CL_OK(clEnqueueFillBuffer(cl.queue, from, &seven, 4, 4, 4, NO_EVENTS));
    CL_FAILS(OUT_OF_RESOURCES, "offset 8 of argument 'from'", copy(to, from, 3));
    int *mapped =
        CL_MAKE(clEnqueueMapBuffer, cl.queue, from, CL_TRUE, CL_MAP_WRITE, 8, 4, NO_EVENTS);
    *mapped = seven;
    CL_OK(clEnqueueUnmapMemObject(cl.queue, from, mapped, NO_EVENTS));
    CL_OK(copy(to, from, 3));

    cl_mem second = blank_buffer();
    CL_OK(clEnqueueCopyBuffer(cl.queue, from, second, 0, 0, SIZE, NO_EVENTS));
    CL_FAILS(OUT_OF_RESOURCES, "offset 12 of argument 'from'", copy(to, second, 4));
}

CL_TEST(one_buffer_under_two_names_can_race_with_itself) {
    cl_mem whole = cl_new_buffer(SIZE, NULL);
    cl_mem upper = CL_NEW(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                          &(cl_buffer_region){SIZE / 2, SIZE / 2});
    cl_kernel kernel = cl_build_kernel("kernel void k(global int *to, global int *from) {"
                                       "    to[get_global_id(0) % 32] = from[32]; }",
                                       NULL);
    CL_SET(kernel, 0, cl_mem, upper);
    CL_SET(kernel, 1, cl_mem, whole);
    CL_OK(cl_launch(kernel, 2));
    CL_FAILS(OUT_OF_RESOURCES, "data race", clFinish(cl.queue));
}

CL_TEST(the_driver_s_version_keeps_an_application_s_cached_binaries_apart) {
    assert_non_null(
        strstr(CL_ASK_ALL(clGetDeviceInfo, cl.device, CL_DRIVER_VERSION), "checking all"));
}
