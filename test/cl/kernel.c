// Kernels, launches and their events.
#include "fixture.h"

static const char *const two_kernels = "kernel void k(global int *x, int n, local int *spare) { "
                                       "*spare = n; x[get_global_id(0)] += n; }"
                                       "kernel void other() {}";

CL_TEST(a_clone_starts_with_the_arguments_and_goes_its_own_way) {
    cl_kernel kernel = cl_build_kernel(two_kernels, NULL);
    cl_mem sum = cl_new_buffer(sizeof(int), NULL);
    CL_SET(kernel, 0, cl_mem, sum);
    CL_SET(kernel, 1, int, 40);
    CL_OK(clSetKernelArg(kernel, 2, sizeof(int), NULL));
    cl_kernel clone = CL_NEW(clCloneKernel, kernel);
    CL_SET(kernel, 1, int, 2);
    CL_OK(cl_launch(clone, 1));
    CL_OK(cl_launch(kernel, 1));
    assert_int_equal(*(int *)cl_read_buffer(sum), 42);
}

CL_TEST(a_program_gives_all_its_kernels_or_none) {
    cl_program program = cl_build(two_kernels, NULL);
    cl_kernel kernels[2] = {NULL};
    cl_uint count = 0;
    CL_FAILS(INVALID_VALUE, "the program has 2",
             clCreateKernelsInProgram(program, 1, kernels, NULL));
    assert_null(kernels[0]);
    CL_OK(clCreateKernelsInProgram(program, 2, kernels, &count));
    assert_int_equal(count, 2);
    assert_string_equal(CL_ASK_ALL(clGetKernelInfo, kernels[0], CL_KERNEL_FUNCTION_NAME), "k");
    CL_KEEP(kernels[0]);
    CL_KEEP(kernels[1]);
}

CL_TEST(source_may_come_in_pieces_each_as_a_file_holds_it) {
    const char *pieces[] = {"\xEF\xBB\xBF#define N 42\r\n",
                            "\xEF\xBB\xBFkernel void k(global int *x) {", "*x = N; } ignored"};
    const size_t lengths[] = {0, strlen(pieces[1]) + 1, 9};
    cl_program program = CL_NEW(clCreateProgramWithSource, cl.context, 3, pieces, lengths);
    CL_OK(clBuildProgram(program, 1, &cl.device, NULL, NULL, NULL));
    cl_kernel kernel = CL_NEW(clCreateKernel, program, "k");
    cl_mem x = cl_new_buffer(sizeof(int), NULL);
    CL_SET(kernel, 0, cl_mem, x);
    CL_OK(cl_launch(kernel, 1));
    assert_int_equal(*(int *)cl_read_buffer(x), 42);
}

CL_TEST(a_bad_argument_changes_nothing) {
    cl_kernel kernel = cl_build_kernel(two_kernels, NULL);
    cl_mem sum = cl_new_buffer(sizeof(int), NULL);
    CL_SET(kernel, 0, cl_mem, sum);
    CL_SET(kernel, 1, int, 42);
    CL_FAILS(INVALID_KERNEL_ARGS, "spare", cl_launch(kernel, 1));
    CL_OK(clSetKernelArg(kernel, 2, sizeof(int), NULL));
    CL_FAILS(INVALID_ARG_INDEX, "3 parameters", clSetKernelArg(kernel, 3, 4, &(int){0}));
    CL_FAILS(INVALID_ARG_SIZE, "takes 4 bytes, not 8", clSetKernelArg(kernel, 1, 8, &(long){0}));
    CL_FAILS(INVALID_MEM_OBJECT, "clSetKernelArgSVMPointer",
             clSetKernelArg(kernel, 0, 8, &(long){1234}));
    CL_FAILS(INVALID_ARG_VALUE, "must be null", clSetKernelArg(kernel, 2, 4, &(int){0}));
    CL_OK(cl_launch(kernel, 1));
    CL_OK(cl_launch(kernel, 0));
    CL_OK(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, NULL, NULL, NO_EVENTS));
    assert_int_equal(*(int *)cl_read_buffer(sum), 42);
}

CL_TEST(an_object_that_does_not_suit_its_parameter_gets_the_parameters_code) {
    cl_kernel kernel = cl_build_kernel(
        "kernel void k(global int *x, write_only image2d_t to, sampler_t how) {}", NULL);
    const cl_image_format format = {CL_RGBA, CL_FLOAT};
    cl_mem image = CL_NEW(clCreateImage2D, cl.context, CL_MEM_READ_ONLY, &format, 1, 1, 0, NULL);
    cl_mem buffer = cl_new_buffer(4, NULL);
    const size_t size = sizeof(cl_mem);
    CL_FAILS(INVALID_MEM_OBJECT, "cannot take an image",
             clSetKernelArg(kernel, 0, size, (void *)&image));
    CL_FAILS(INVALID_MEM_OBJECT, "cannot take a buffer",
             clSetKernelArg(kernel, 1, size, (void *)&buffer));
    CL_FAILS(INVALID_MEM_OBJECT, "image2d_t to", clSetKernelArg(kernel, 1, size, NULL));
    CL_FAILS(INVALID_ARG_VALUE, "has CL_MEM_READ_ONLY",
             clSetKernelArg(kernel, 1, size, (void *)&image));
    CL_FAILS(INVALID_SAMPLER, "cannot take a buffer",
             clSetKernelArg(kernel, 2, size, (void *)&buffer));
    CL_FAILS(INVALID_SAMPLER, "no live sampler", clSetKernelArg(kernel, 2, size, NULL));
}

static size_t ask_sub_groups(cl_kernel kernel, cl_kernel_sub_group_info query, size_t input) {
    return CL_ASK(size_t, clGetKernelSubGroupInfo, kernel, cl.device, query, sizeof input, &input);
}

CL_TEST(the_sub_group_queries_agree_with_the_kernel) {
    cl_kernel kernel = cl_build_kernel("kernel void k(global uint *x) { x[0] = "
                                       "get_max_sub_group_size(); x[1] = get_num_sub_groups(); }",
                                       "-cl-std=CL3.0");
    cl_mem seen = cl_new_buffer(2 * sizeof(cl_uint), NULL);
    const size_t size = 100;
    CL_SET(kernel, 0, cl_mem, seen);
    CL_OK(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &size, &size, NO_EVENTS));
    const cl_uint *answers = cl_read_buffer(seen);
    assert_int_equal(ask_sub_groups(kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, size),
                     answers[0]);
    assert_int_equal(ask_sub_groups(kernel, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, size),
                     answers[1]);
    assert_int_equal(ask_sub_groups(kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 3),
                     3 * answers[0]);
    assert_int_equal(ask_sub_groups(kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 1 << 20), 0);
}

CL_TEST(an_event_has_times_only_once_it_is_complete) {
    const cl_queue_properties timed[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    cl_command_queue own = CL_NEW(clCreateCommandQueueWithProperties, cl.context, cl.device, timed);
    assert_memory_equal(CL_ASK_ALL(clGetCommandQueueInfo, own, CL_QUEUE_PROPERTIES_ARRAY), timed,
                        sizeof timed);
    cl_event gate = CL_NEW(clCreateUserEvent, cl.context), event = NULL;
    CL_OK(clEnqueueWaitForEvents(own, 1, &gate));
    CL_OK(clEnqueueTask(own, cl_build_kernel("kernel void k() {}", NULL), 0, NULL, &event));
    CL_KEEP(event);
    cl_ulong last = 0;
    CL_FAILS(PROFILING_INFO_NOT_AVAILABLE, "not completed",
             clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_QUEUED, sizeof last, &last, NULL));
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CL_OK(clWaitForEvents(1, &event));
    assert_int_equal(CL_ASK(cl_command_type, clGetEventInfo, event, CL_EVENT_COMMAND_TYPE),
                     CL_COMMAND_TASK);
    for (cl_profiling_info query = CL_PROFILING_COMMAND_QUEUED;
         query <= CL_PROFILING_COMMAND_COMPLETE; ++query) {
        const cl_ulong time = CL_ASK(cl_ulong, clGetEventProfilingInfo, event, query);
        assert_true(time != 0 && time >= last);
        last = time;
    }
}

CL_TEST(a_wait_names_the_failed_event_and_takes_one_contexts_only) {
    cl_context other = CL_NEW(clCreateContext, NULL, 1, &cl.device, NULL, NULL);
    const cl_event events[] = {CL_NEW(clCreateUserEvent, cl.context),
                               CL_NEW(clCreateUserEvent, other)};
    CL_FAILS(INVALID_CONTEXT, "another context", clWaitForEvents(2, events));
    CL_OK(clSetUserEventStatus(events[0], -77));
    CL_FAILS(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "-77", clWaitForEvents(1, events));
    assert_int_equal(cl_status_of(events[0]), -77);
}
