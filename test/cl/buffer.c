// Buffers: their flags, views, mappings and ends.
#include "fixture.h"

static cl_mem part_of(cl_mem parent, cl_mem_flags flags, size_t origin, size_t size) {
    return CL_NEW(clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION,
                  &(cl_buffer_region){origin, size});
}

CL_TEST(the_hosts_access_is_enforced_and_inherited) {
    const struct {
        cl_mem_flags flag;
        cl_int read, write;
    } cases[] = {{CL_MEM_HOST_READ_ONLY, CL_SUCCESS, CL_INVALID_OPERATION},
                 {CL_MEM_HOST_WRITE_ONLY, CL_INVALID_OPERATION, CL_SUCCESS},
                 {CL_MEM_HOST_NO_ACCESS, CL_INVALID_OPERATION, CL_INVALID_OPERATION}};
    const size_t zero[3] = {0}, region[3] = {4, 1, 1};
    int value = 0;
    for (size_t i = 0; i < LENGTH(cases); ++i) {
        cl_mem whole = CL_NEW(clCreateBuffer, cl.context, cases[i].flag, 256, NULL);
        cl_mem part = part_of(whole, CL_MEM_READ_ONLY, 128, 4);
        assert_int_equal(CL_ASK(cl_mem_flags, clGetMemObjectInfo, part, CL_MEM_FLAGS),
                         cases[i].flag | CL_MEM_READ_ONLY);
        assert_int_equal(clEnqueueReadBuffer(cl.queue, part, CL_TRUE, 0, 4, &value, NO_EVENTS),
                         cases[i].read);
        assert_int_equal(clEnqueueWriteBuffer(cl.queue, part, CL_TRUE, 0, 4, &value, NO_EVENTS),
                         cases[i].write);
        assert_int_equal(clEnqueueReadBufferRect(cl.queue, whole, CL_TRUE, zero, zero, region, 0, 0,
                                                 0, 0, &value, NO_EVENTS),
                         cases[i].read);
        CL_REFUSES(INVALID_OPERATION, "created with CL_MEM_HOST_", clEnqueueMapBuffer, cl.queue,
                   part, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, 4, NO_EVENTS);
        CL_OK(clEnqueueFillBuffer(cl.queue, part, &value, 4, 0, 4,
                                  NO_EVENTS)); // this is the device's work
    }
}

CL_TEST(a_sub_buffer_is_aligned_and_only_narrows_access) {
    char *host = scratch(512);
    cl_mem whole =
        CL_NEW(clCreateBuffer, cl.context,
               CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_USE_HOST_PTR, 512, host);
    const cl_buffer_create_type region = CL_BUFFER_CREATE_TYPE_REGION;
    const cl_buffer_region good = {128, 8};
    CL_REFUSES(MISALIGNED_SUB_BUFFER_OFFSET, "multiple of 128", clCreateSubBuffer, whole, 0, region,
               &(cl_buffer_region){4, 8});
    CL_REFUSES(INVALID_VALUE, "past the end", clCreateSubBuffer, whole, 0, region,
               &(cl_buffer_region){384, 129});
    CL_REFUSES(INVALID_BUFFER_SIZE, "0 bytes", clCreateSubBuffer, whole, 0, region,
               &(cl_buffer_region){0, 0});
    CL_REFUSES(INVALID_VALUE, "allow access", clCreateSubBuffer, whole, CL_MEM_READ_WRITE, region,
               &good);
    CL_REFUSES(INVALID_VALUE, "allow access", clCreateSubBuffer, whole, CL_MEM_HOST_WRITE_ONLY,
               region, &good);
    CL_REFUSES(INVALID_VALUE, "only kinds of access", clCreateSubBuffer, whole,
               CL_MEM_ALLOC_HOST_PTR, region, &good);

    cl_mem part = part_of(whole, CL_MEM_HOST_NO_ACCESS, 128, 8);
    assert_int_equal(CL_ASK(cl_mem_flags, clGetMemObjectInfo, part, CL_MEM_FLAGS),
                     CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS | CL_MEM_USE_HOST_PTR);
    assert_ptr_equal(CL_ASK(void *, clGetMemObjectInfo, part, CL_MEM_HOST_PTR), host + 128);
    assert_ptr_equal(CL_ASK(cl_mem, clGetMemObjectInfo, part, CL_MEM_ASSOCIATED_MEMOBJECT), whole);
    assert_int_equal(CL_ASK(size_t, clGetMemObjectInfo, part, CL_MEM_OFFSET), 128);
    CL_REFUSES(INVALID_MEM_OBJECT, "itself a sub-buffer", clCreateSubBuffer, part, 0, region,
               &good);
}

CL_TEST(creation_refuses_bad_flags_and_properties) {
    CL_REFUSES(INVALID_VALUE, "for the host", clCreateBuffer, cl.context,
               CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS, 4, NULL);
    CL_REFUSES(INVALID_HOST_PTR, "null", clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, 4, NULL);
    CL_REFUSES(INVALID_BUFFER_SIZE, "from 1 to", clCreateBuffer, cl.context, 0, 0, NULL);
    CL_REFUSES(INVALID_PROPERTY, "0x7777", clCreateBufferWithProperties, cl.context,
               (cl_mem_properties[]){0x7777, 1, 0}, 0, 4, NULL);
    cl_mem made =
        CL_NEW(clCreateBufferWithProperties, cl.context, &(cl_mem_properties){0}, 0, 4, NULL);
    assert_int_equal(CL_ASK(cl_mem_properties, clGetMemObjectInfo, made, CL_MEM_PROPERTIES), 0);
}

CL_TEST(a_mapping_is_counted_and_written_back) {
    cl_mem buffer = cl_new_buffer(4 * sizeof(int), (int[]){1, 2, 3, 4});
    int *mapped = CL_MAKE(clEnqueueMapBuffer, cl.queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                          8, 8, NO_EVENTS);
    assert_int_equal(CL_ASK(cl_uint, clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 1);
    mapped[1] += mapped[0];
    CL_FAILS(INVALID_VALUE, "live mapping",
             clEnqueueUnmapMemObject(cl.queue, buffer, mapped + 1, NO_EVENTS));
    CL_OK(clEnqueueUnmapMemObject(cl.queue, buffer, mapped, NO_EVENTS));
    assert_int_equal(CL_ASK(cl_uint, clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 0);
    assert_memory_equal(cl_read_buffer(buffer), ((int[]){1, 2, 3, 7}), 4 * sizeof(int));
}

CL_TEST(rectangles_are_written_and_copied) {
    cl_mem source = cl_new_buffer(8, NULL), target = cl_new_buffer(8, "........");
    const size_t zero[3] = {0}, inside[3] = {1, 0, 0}, region[3] = {2, 2, 1};
    CL_OK(clEnqueueWriteBufferRect(cl.queue, source, CL_FALSE, zero, inside, region, 0, 0, 3, 0,
                                   "abcdef", NO_EVENTS));
    CL_OK(clEnqueueCopyBufferRect(cl.queue, source, target, zero, inside, region, 0, 0, 4, 0,
                                  NO_EVENTS));
    assert_memory_equal(cl_read_buffer(target), ".bc..ef.", 8);
    CL_FAILS(
        INVALID_VALUE, "region is null",
        clEnqueueCopyBufferRect(cl.queue, source, target, zero, zero, NULL, 0, 0, 0, 0, NO_EVENTS));
    CL_FAILS(INVALID_VALUE, "not a multiple of the row pitch 2",
             clEnqueueCopyBufferRect(cl.queue, source, target, zero, zero, region, 0, 5, 0, 0,
                                     NO_EVENTS));
    CL_FAILS(INVALID_VALUE, "within one buffer",
             clEnqueueCopyBufferRect(cl.queue, source, source, zero, inside, region, 0, 0, 4, 0,
                                     NO_EVENTS));
    CL_FAILS(MEM_COPY_OVERLAP, "overlap",
             clEnqueueCopyBuffer(cl.queue, source, source, 0, 1, 4, NO_EVENTS));
}

static void count_call(cl_mem gone, void *count) {
    (void)gone;
    ++*(atomic_int *)count;
}

CL_TEST(a_destructor_callback_waits_for_commands_but_for_no_further_call) {
    static atomic_int calls;
    calls = 0;
    cl_mem whole = CL_MAKE(clCreateBuffer, cl.context, 0, 256, NULL);
    cl_mem part = CL_MAKE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                          &(cl_buffer_region){128, 4});
    cl_event gate = CL_NEW(clCreateUserEvent, cl.context);
    CL_OK(clSetMemObjectDestructorCallback(whole, count_call, &calls));
    CL_OK(clReleaseMemObject(whole));
    CL_OK(clEnqueueFillBuffer(cl.queue, part, &(int){1}, 4, 0, 4, 1, &gate, NULL));
    CL_OK(clReleaseMemObject(part));
    linger();
    assert_int_equal(calls, 0);
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    await_count(&calls, 1);
}

CL_TEST(a_kernel_does_not_keep_its_arguments_but_a_launch_does) {
    static atomic_int calls;
    calls = 0;
    cl_kernel kernel =
        cl_build_kernel("kernel void k(global int *to, global int *from) { *to = *from; }", NULL);
    cl_mem to = cl_new_buffer(sizeof(int), NULL);
    cl_mem from =
        CL_MAKE(clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR, sizeof(int), &(int){42});
    cl_event gate = CL_NEW(clCreateUserEvent, cl.context);
    CL_OK(clSetMemObjectDestructorCallback(from, count_call, &calls));
    CL_SET(kernel, 0, cl_mem, to);
    CL_SET(kernel, 1, cl_mem, from);
    CL_OK(clEnqueueTask(cl.queue, kernel, 1, &gate, NULL));
    CL_OK(clReleaseMemObject(from));
    assert_int_equal(calls, 0);
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_int_equal(*(int *)cl_read_buffer(to), 42);
    await_count(&calls, 1);

    linger(); // the watcher thread may still be destroying it
    cl_mem other = cl_new_buffer(sizeof(int), &(int){7}); // which may have the same address
    CL_FAILS(INVALID_KERNEL_ARGS,
             "argument 1 (int* from) of kernel 'k' is a buffer that has been released",
             cl_launch(kernel, 1));
    cl_kernel clone = CL_NEW(clCloneKernel, kernel);
    CL_FAILS(INVALID_KERNEL_ARGS, "is not set", cl_launch(clone, 1));
    CL_SET(kernel, 1, cl_mem, other);
    CL_OK(cl_launch(kernel, 1));
    assert_int_equal(*(int *)cl_read_buffer(to), 7);
}
