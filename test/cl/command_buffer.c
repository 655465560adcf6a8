// cl_khr_command_buffer and cl_khr_command_buffer_mutable_dispatch.
#include "command_buffer.h"

// Records a command that waits for no sync point.
#define RECORD(name, commands, ...) \
    KHR(Command##name)(commands, NULL, NULL, __VA_ARGS__, 0, NULL, NULL, NULL)
#define assert_ints(buffer, ...)                                        \
    assert_memory_equal(cl_read_buffer(buffer), ((int[]){__VA_ARGS__}), \
                        sizeof((int[]){__VA_ARGS__}))

static const size_t one = 1;

static cl_kernel new_shifter(void) {
    return cl_build_kernel("kernel void k(global int *x, int digit) {"
                           "    x[get_global_id(0)] = x[get_global_id(0)] * 10 + digit; }",
                           NULL);
}

static cl_kernel shifter_on(cl_mem number, int digit) {
    cl_kernel kernel = new_shifter();
    CL_SET(kernel, 0, cl_mem, number);
    CL_SET(kernel, 1, int, digit);
    return kernel;
}

static Launch record_launch(Commands commands, cl_kernel kernel, const cl_ulong *properties) {
    Launch launch = NULL;
    CL_OK(KHR(CommandNDRangeKernel)(commands, NULL, properties, kernel, 1, NULL, &one, NULL, 0,
                                    NULL, NULL, &launch));
    return launch;
}

static cl_int replay(Commands commands) {
    return KHR(EnqueueCommandBuffer)(0, NULL, commands, NO_EVENTS);
}

static cl_uint state_of(Commands commands) {
    return CL_ASK(cl_uint, KHR(GetCommandBufferInfo), commands, PINION_CL_COMMAND_BUFFER_STATE_KHR);
}

CL_TEST(command_buffers_are_reported_with_their_revisions) {
    const cl_name_version *list =
        CL_ASK_ALL(clGetDeviceInfo, cl.device, CL_DEVICE_EXTENSIONS_WITH_VERSION);
    const size_t count =
        CL_ASK_SIZE(clGetDeviceInfo, cl.device, CL_DEVICE_EXTENSIONS_WITH_VERSION) / sizeof *list;
    cl_version base = 0, updates = 0;
    for (size_t i = 0; i < count; ++i) {
        if (strcmp(list[i].name, "cl_khr_command_buffer") == 0)
            base = list[i].version;
        if (strcmp(list[i].name, "cl_khr_command_buffer_mutable_dispatch") == 0)
            updates = list[i].version;
    }
    assert_int_equal(base, CL_MAKE_VERSION(0, 9, 8));
    assert_int_equal(updates, CL_MAKE_VERSION(0, 9, 5));
    assert_true(CL_ASK(cl_bitfield, clGetDeviceInfo, cl.device,
                       PINION_CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR) &
                PINION_CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR);
}

CL_TEST(a_command_buffer_keeps_its_queue_s_order_and_the_queue_itself) {
    cl_command_queue own = CL_MAKE(clCreateCommandQueueWithProperties, cl.context, cl.device, NULL);
    Commands commands = new_commands(own, 0);
    CL_OK(clReleaseCommandQueue(own));
    cl_mem a = cl_new_buffer(8, NULL), b = cl_new_buffer(8, NULL);
    int *svm = clSVMAlloc(cl.context, 0, 8, 0), *host = scratch(8);
    const size_t corner[3] = {0}, second[3] = {4}, region[] = {4, 1, 1};
    CL_OK(RECORD(FillBuffer, commands, a, &(int){1}, 4, 0, 8));
    CL_OK(RECORD(NDRangeKernel, commands, shifter_on(a, 2), 1, NULL, &one, NULL));
    CL_OK(RECORD(CopyBuffer, commands, a, b, 0, 0, 8));
    CL_OK(RECORD(CopyBufferRect, commands, b, a, corner, second, region, 0, 0, 0, 0));
    CL_OK(RECORD(SVMMemFill, commands, svm, &(int){7}, 4, 8));
    CL_OK(RECORD(SVMMemcpy, commands, host, svm, 8));
    assert_int_equal(state_of(commands), PINION_CL_COMMAND_BUFFER_STATE_RECORDING_KHR);
    CL_OK(KHR(FinalizeCommandBuffer)(commands));
    assert_int_equal(state_of(commands), PINION_CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR);

    cl_event event = NULL;
    CL_OK(KHR(EnqueueCommandBuffer)(0, NULL, commands, 0, NULL, &event));
    CL_KEEP(event);
    CL_OK(clWaitForEvents(1, &event));
    assert_ptr_equal(CL_ASK(cl_command_queue, clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE), own);
    assert_int_equal(CL_ASK(cl_command_type, clGetEventInfo, event, CL_EVENT_COMMAND_TYPE), 0x12A8);
    assert_ints(a, 12, 12);
    assert_ints(b, 12, 1);
    assert_memory_equal(host, ((int[]){7, 7}), 8);
    clSVMFree(cl.context, svm);
}

CL_TEST(barriers_and_sync_points_order_a_command_buffer_that_is_out_of_order) {
    const cl_queue_properties unordered[] = {CL_QUEUE_PROPERTIES,
                                             CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    Commands commands = new_commands(
        CL_NEW(clCreateCommandQueueWithProperties, cl.context, cl.device, unordered), 0);
    cl_mem number = cl_new_buffer(4, NULL);
    cl_kernel kernel = shifter_on(number, 0);
    cl_uint at = 0;
    for (int digit = 1; digit <= 5; ++digit) {
        CL_SET(kernel, 1, int, digit);
        const bool waits = digit == 2;
        CL_OK(KHR(CommandNDRangeKernel)(commands, NULL, NULL, kernel, 1, NULL, &one, NULL, waits,
                                        waits ? &at : NULL, &at, NULL));
        const bool names_it = digit == 3;
        if (digit >= 2)
            CL_OK(KHR(CommandBarrierWithWaitList)(commands, NULL, NULL, names_it,
                                                  names_it ? &at : NULL, NULL, NULL));
    }
    CL_OK(KHR(FinalizeCommandBuffer)(commands));
    CL_OK(KHR(EnqueueCommandBuffer)(1, &cl.queue, commands, NO_EVENTS));
    assert_ints(number, 12345);
}

CL_TEST(a_command_buffer_fills_and_copies_images) {
    const cl_image_format format = {CL_R, CL_SIGNED_INT32};
    cl_mem first = CL_NEW(clCreateImage2D, cl.context, 0, &format, 2, 2, 0, NULL);
    cl_mem second = CL_NEW(clCreateImage2D, cl.context, 0, &format, 2, 2, 0, NULL);
    cl_mem buffer = cl_new_buffer(16, (int[]){1, 2, 3, 4});
    const size_t corner[3] = {0}, right[3] = {1}, all[] = {2, 2, 1}, column[] = {1, 2, 1};
    Commands commands = new_commands(cl.queue, 0);
    CL_OK(RECORD(CopyBufferToImage, commands, buffer, first, 0, corner, all));
    CL_OK(RECORD(FillImage, commands, second, (int[4]){9}, corner, all));
    CL_OK(RECORD(CopyImage, commands, first, second, corner, right, column));
    CL_OK(RECORD(CopyImageToBuffer, commands, second, buffer, corner, all, 0));
    CL_OK(KHR(FinalizeCommandBuffer)(commands));
    CL_OK(replay(commands));
    assert_ints(buffer, 9, 1, 9, 3);
}

CL_TEST(an_update_changes_only_what_it_names_and_not_the_kernel) {
    cl_mem a = cl_new_buffer(12, NULL), b = cl_new_buffer(12, NULL);
    cl_kernel kernel = shifter_on(a, 1);
    Commands commands = new_commands(cl.queue, PINION_CL_COMMAND_BUFFER_MUTABLE_KHR);
    Launch launch = record_launch(commands, kernel, NULL);
    CL_OK(KHR(FinalizeCommandBuffer)(commands));
    CL_SET(kernel, 1, int, 9);
    cl_event gate = CL_NEW(clCreateUserEvent, cl.context);
    CL_OK(KHR(EnqueueCommandBuffer)(0, NULL, commands, 1, &gate, NULL));
    const Config both[] = {{launch, 1, .arg_list = &(Argument){0, sizeof(cl_mem), &b}},
                           {launch, .global_work_offset = &one, .global_work_size = &(size_t){2}}};
    CL_OK(update(commands, 2, both));
    CL_OK(replay(commands));
    CL_OK(update(commands, 1, &(Config){launch, 1, .arg_list = &(Argument){1, 4, &(int){2}}}));
    CL_OK(replay(commands));
    CL_OK(cl_launch(kernel, 1));
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_ints(a, 19, 0, 0);
    assert_ints(b, 0, 12, 12);
    assert_int_equal(CL_ASK(size_t, KHR(GetMutableCommandInfo), launch,
                            PINION_CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR),
                     2);
    assert_ptr_equal(CL_ASK(cl_kernel, KHR(GetMutableCommandInfo), launch,
                            PINION_CL_MUTABLE_DISPATCH_KERNEL_KHR),
                     kernel);
}

CL_TEST(a_refused_update_keeps_none_of_its_changes) {
    cl_mem number = cl_new_buffer(4, NULL);
    cl_kernel kernel = shifter_on(number, 1);
    Commands commands = new_commands(cl.queue, PINION_CL_COMMAND_BUFFER_MUTABLE_KHR);
    Commands fixed = new_commands(cl.queue, 0);
    const cl_ulong only_offsets[] = {PINION_CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR,
                                     PINION_CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR, 0};
    Launch first = record_launch(commands, kernel, NULL);
    Launch second = record_launch(commands, kernel, only_offsets);
    const Argument seven = {1, 4, &(int){7}};
    Config pair[2] = {{first, 1, .arg_list = &seven}};
    CL_FAILS(INVALID_OPERATION, "not been finalised", update(commands, 1, pair));
    CL_OK(KHR(FinalizeCommandBuffer)(commands));

    pair[1] = (Config){second, 1, .arg_list = &seven};
    CL_FAILS(INVALID_OPERATION, "not recorded with updatable arguments", update(commands, 2, pair));
    pair[1] = (Config){first, 1, .arg_list = &(Argument){1, 8, &(long){7}}};
    CL_FAILS(INVALID_ARG_SIZE, "takes 4 bytes", update(commands, 2, pair));
    pair[1] = (Config){first, .local_work_size = &(size_t){2}};
    CL_FAILS(INVALID_WORK_GROUP_SIZE, "not a multiple", update(commands, 2, pair));
    pair[1] = (Config){first, .work_dim = 2};
    CL_FAILS(INVALID_OPERATION, "work_dim is 2", update(commands, 2, pair));
    pair[1] = (Config){first, .num_svm_args = 1};
    CL_FAILS(INVALID_VALUE, "arg_svm_list is null", update(commands, 2, pair));
    pair[1] = (Config){record_launch(fixed, kernel, NULL)};
    cl_check(update(commands, 2, pair), PINION_CL_INVALID_MUTABLE_COMMAND_KHR, "no mutable command",
             __FILE__, __LINE__);
    CL_FAILS(INVALID_OPERATION, "without CL_COMMAND_BUFFER_MUTABLE_KHR",
             update(fixed, 1, &pair[1]));
    CL_OK(update(commands, 1, &(Config){first, .global_work_size = &one}));
    CL_OK(replay(commands));
    assert_ints(number, 11);
}

CL_TEST(an_argument_may_be_left_for_an_update_to_set) {
    cl_kernel kernel = new_shifter();
    int *svm = clSVMAlloc(cl.context, 0, 4, 0), result = 4;
    CL_OK(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, svm, &result, 4, NO_EVENTS));
    Commands commands = new_commands(cl.queue, PINION_CL_COMMAND_BUFFER_MUTABLE_KHR);
    const cl_ulong arguments[] = {PINION_CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR,
                                  PINION_CL_MUTABLE_DISPATCH_ARGUMENTS_KHR, 0};
    CL_FAILS(INVALID_KERNEL_ARGS, "is not set",
             RECORD(NDRangeKernel, commands, kernel, 1, NULL, &one, NULL));
    CL_FAILS(INVALID_WORK_GROUP_SIZE, "not a multiple",
             KHR(CommandNDRangeKernel)(commands, NULL, arguments, kernel, 1, NULL, &one,
                                       &(size_t){2}, 0, NULL, NULL, &(Launch){NULL}));
    Launch launch = record_launch(commands, kernel, arguments);
    CL_OK(KHR(FinalizeCommandBuffer)(commands));
    CL_OK(update(commands, 1, &(Config){launch, 1, .arg_list = &(Argument){1, 4, &(int){2}}}));
    assert_int_equal(state_of(commands), PINION_CL_COMMAND_BUFFER_STATE_FINALIZED_KHR);
    CL_FAILS(INVALID_OPERATION, "an argument is not set", replay(commands));
    CL_OK(update(commands, 1,
                 &(Config){launch, .num_svm_args = 1, .arg_svm_list = &(Argument){0, 0, svm}}));
    CL_OK(replay(commands));
    CL_OK(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, &result, svm, 4, NO_EVENTS));
    assert_int_equal(result, 42);
    clSVMFree(cl.context, svm);
}

CL_TEST(calls_on_command_buffers_check_their_arguments) {
    const cl_ulong unknown_flag[] = {PINION_CL_COMMAND_BUFFER_FLAGS_KHR, 4, 0};
    CL_REFUSES(INVALID_VALUE, "only the bits 0x3", KHR(CreateCommandBuffer), 1, &cl.queue,
               unknown_flag);
    CL_REFUSES(INVALID_VALUE, "num_queues is 2", KHR(CreateCommandBuffer), 2,
               (cl_command_queue[]){cl.queue, cl.queue}, NULL);
    Commands commands = new_commands(cl.queue, 0);
    const pinion_clCommandBarrierWithWaitListKHR_fn barrier = KHR(CommandBarrierWithWaitList);
    CL_FAILS(INVALID_COMMAND_QUEUE, "must be null",
             barrier(commands, cl.queue, NULL, 0, NULL, NULL, NULL));
    CL_FAILS(INVALID_VALUE, "not supported",
             barrier(commands, NULL, unknown_flag, 0, NULL, NULL, NULL));
    CL_FAILS(INVALID_VALUE, "mutable_handle",
             barrier(commands, NULL, NULL, 0, NULL, NULL, &(Launch){NULL}));
    cl_check(barrier(commands, NULL, NULL, 1, &(cl_uint){0}, NULL, NULL),
             PINION_CL_INVALID_SYNC_POINT_WAIT_LIST_KHR, "sync point 0", __FILE__, __LINE__);
    assert_int_equal(KHR(FinalizeCommandBuffer)((Commands)cl.queue),
                     PINION_CL_INVALID_COMMAND_BUFFER_KHR);
    CL_FAILS(INVALID_OPERATION, "not been finalised", replay(commands));
    CL_OK(KHR(FinalizeCommandBuffer)(commands));
    CL_FAILS(INVALID_OPERATION, "has been finalised",
             barrier(commands, NULL, NULL, 0, NULL, NULL, NULL));
}
