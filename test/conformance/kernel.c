// Kernels: their signatures and their arguments.
#include "harness.h"

static pi_uint32 kind_of(pi_kernel kernel, pi_uint32 index) {
    pi_uint32 kind = 99;
    OK(ext->pinionKernelGetParameterInfo(kernel, index, PINION_PARAMETER_INFO_KIND, sizeof kind,
                                         &kind, NULL));
    return kind;
}

static const char *type_of(pi_kernel kernel, pi_uint32 index) {
    char *name = scratch(64);
    OK(ext->pinionKernelGetParameterInfo(kernel, index, PINION_PARAMETER_INFO_TYPE_NAME, 64, name,
                                         NULL));
    return name;
}

TEST(a_kernel_describes_itself) {
    pi_program program = load_program("basic");
    pi_kernel kernel = kernel_of(program, "reverse_in_groups");
    assert_string_equal(ASK_TEXT(piKernelGetInfo, kernel, PI_KERNEL_INFO_FUNCTION_NAME),
                        "reverse_in_groups");
    assert_int_equal(ASK(pi_uint32, piKernelGetInfo, kernel, PI_KERNEL_INFO_NUM_ARGS), 3);
    assert_ptr_equal(ASK(pi_program, piKernelGetInfo, kernel, PI_KERNEL_INFO_PROGRAM), program);
    assert_ptr_equal(ASK(pi_context, piKernelGetInfo, kernel, PI_KERNEL_INFO_CONTEXT), context);
    OK(pi->piKernelRetain(KEEP(kernel)));
    assert_int_equal(ASK(pi_uint32, piKernelGetInfo, kernel, PI_KERNEL_INFO_REFERENCE_COUNT), 2);
    assert_in_range(
        ASK(size_t, piKernelGetGroupInfo, kernel, NULL, PI_KERNEL_GROUP_INFO_WORK_GROUP_SIZE), 64,
        DEVICE_INFO(size_t, MAX_WORK_GROUP_SIZE));

    const pi_uint64 own =
        ASK(pi_uint64, piKernelGetGroupInfo, kernel, device, PI_KERNEL_GROUP_INFO_LOCAL_MEM_SIZE);
    assert_true(own >= 64 * sizeof(int));
    OK(pi->piKernelSetArg(kernel, 2, 512, NULL));
    assert_int_equal(
        ASK(pi_uint64, piKernelGetGroupInfo, kernel, device, PI_KERNEL_GROUP_INFO_LOCAL_MEM_SIZE),
        own + 512);
    FAILS(INVALID_KERNEL_NAME, "append_digit",
          pi->piKernelCreate(program, "append", &(pi_kernel){NULL}));
}

TEST(a_kernel_s_sub_groups_cover_its_largest_group) {
    pi_kernel kernel = load_kernel("basic", "reverse_in_groups");
    const size_t most =
        ASK(size_t, piKernelGetGroupInfo, kernel, device, PI_KERNEL_GROUP_INFO_WORK_GROUP_SIZE);
#define SUB_GROUP_INFO(query) \
    ASK(pi_uint32, piKernelGetSubGroupInfo, kernel, device, PI_KERNEL_##query, 0, NULL)
    const size_t size = SUB_GROUP_INFO(MAX_SUB_GROUP_SIZE);
    const size_t count = SUB_GROUP_INFO(MAX_NUM_SUB_GROUPS);
    assert_in_range(size * count, most, most + size - 1);
    assert_int_equal(SUB_GROUP_INFO(COMPILE_SUB_GROUP_SIZE_INTEL), 0);
}

TEST(parameters_have_their_declared_kinds_and_types) {
    pi_program program = load_program("basic");
    pi_kernel scalars = kernel_of(program, "scalars");
    assert_int_equal(kind_of(scalars, 0), PINION_PARAMETER_GLOBAL);
    assert_int_equal(kind_of(scalars, 1), PINION_PARAMETER_VALUE);
    assert_int_equal(kind_of(kernel_of(program, "pointers"), 1), PINION_PARAMETER_CONSTANT);
    assert_int_equal(kind_of(kernel_of(program, "reverse_in_groups"), 1), PINION_PARAMETER_LOCAL);
    assert_string_equal(type_of(scalars, 0), "long*");
    assert_string_equal(type_of(scalars, 2), "ushort");
    assert_string_equal(type_of(scalars, 7), "float16");
    size_t size = 0;
    OK(ext->pinionKernelGetParameterInfo(scalars, 6, PINION_PARAMETER_INFO_SIZE, sizeof size, &size,
                                         NULL));
    assert_int_equal(size, 16);
}

TEST(scalars_and_vectors_arrive_by_value) {
    pi_kernel kernel = load_kernel("basic", "scalars");
    pi_mem out = new_buffer(7 * sizeof(int64_t), NULL);
    OK(pi->piKernelSetArg(kernel, 0, sizeof out, (void *)&out));
    SET_VALUE(kernel, 1, int8_t, -3);
    SET_VALUE(kernel, 2, uint16_t, 65000);
    SET_VALUE(kernel, 3, int32_t, -70000);
    SET_VALUE(kernel, 4, int64_t, (int64_t)out); // a value that looks like a handle stays a value
    SET_VALUE(kernel, 5, float, 2.25F);
    SET_VALUE(kernel, 6, int32_t[4], 1, 2, 3);
    SET_VALUE(kernel, 7, float[16], [0] = 100, [15] = 11);
    launch(kernel, 1, 0);
    const int64_t expected[] = {-3, 65000, -70000, (int64_t)out, 9, 7, 111};
    assert_memory_equal(read_buffer(out), expected, sizeof expected);
}

TEST(each_work_item_gets_its_own_copy_of_a_struct) {
    struct {
        char tag;
        int64_t base;
        int table[40];
    } record = {5, 1LL << 40, {0}};
    for (int i = 0; i < 40; ++i)
        record.table[i] = i * i;
    pi_program program = load_program("basic");
    for (int changes = 0; changes < (driver_has(SHARES_STRUCT_ARGUMENT) ? 1 : 2); ++changes) {
        pi_kernel kernel = kernel_of(program, changes ? "change_record" : "read_record");
        pi_mem out = new_buffer(200 * sizeof(int64_t), NULL);
        set_mem(kernel, 0, out);
        OK(pi->piKernelSetArg(kernel, 1, sizeof record, &record));
        launch(kernel, 200, 0);
        const int64_t *got = read_buffer(out);
        for (int i = 0; i < 200; ++i) {
            const int read = changes ? i * 3 % 40 : i % 40;
            assert_int_equal(got[i], record.base + 5 + record.table[read] +
                                         (changes && read == i % 40 ? i : 0));
        }
    }
}

TEST(a_pointer_argument_may_be_constant_or_null) {
    pi_kernel kernel = load_kernel("basic", "pointers");
    pi_mem out = new_buffer(8, NULL), factors = new_buffer(8, (int[]){10, 100});
    set_mem(kernel, 0, out);
    set_mem(kernel, 1, factors);
    for (int way = 0; way < 3; ++way) {
        set_mem(kernel, 2, factors);
        launch(kernel, 2, 0);
        assert_memory_equal(read_buffer(out), ((int[]){30, 400}), 8);
        OK(way == 0   ? pi->piKernelSetArg(kernel, 2, sizeof(pi_mem), NULL)
           : way == 1 ? pi->piKernelSetArg(kernel, 2, sizeof(pi_mem), (void *)&(pi_mem){NULL})
                      : pi->piextKernelSetArgMemObj(kernel, 2, NULL, NULL));
        launch(kernel, 2, 0);
        assert_memory_equal(read_buffer(out), ((int[]){19, 299}), 8);
    }
}

TEST(a_launch_keeps_the_arguments_that_it_was_enqueued_with) {
    pi_kernel kernel = load_kernel("basic", "add");
    pi_event gate = new_user_event();
    pi_mem buffers[3];
    OK(pi->piEnqueueEventsWait(queue, 1, &gate, NULL));
    for (int i = 0; i < 3; ++i) {
        set_mem(kernel, 0, buffers[i] = new_buffer(sizeof(int), NULL));
        SET_VALUE(kernel, 1, int, i + 1);
        launch(kernel, 1, 0);
    }
    SET_VALUE(kernel, 1, int, 50);
    OK(pi->piEventSetStatus(gate, PI_EVENT_COMPLETE));
    launch(kernel, 1, 0);
    for (int i = 0; i < 3; ++i)
        assert_int_equal(*(int *)read_buffer(buffers[i]), i < 2 ? i + 1 : 53);
}

TEST(a_bad_argument_is_named_and_changes_nothing) {
    pi_program program = load_program("basic");
    pi_kernel kernel = kernel_of(program, "add");
    pi_mem values = new_buffer(sizeof(int), NULL);
    set_mem(kernel, 0, values);
    FAILS(INVALID_KERNEL_ARGS, "argument 1 (int amount) of kernel 'add' is not set",
          pi->piEnqueueKernelLaunch(queue, kernel, 1, NULL, &(size_t){1}, NULL, NO_EVENTS));
    SET_VALUE(kernel, 1, int, 6);
    FAILS(INVALID_ARG_INDEX, "2 parameters", pi->piKernelSetArg(kernel, 2, 4, &(int){1}));
    FAILS(INVALID_ARG_SIZE, "takes 4 bytes, not 8",
          pi->piKernelSetArg(kernel, 1, 8, &(int64_t){1}));
    FAILS(INVALID_ARG_VALUE, "amount", pi->piKernelSetArg(kernel, 1, 4, NULL));
    FAILS(INVALID_ARG_VALUE, "cannot take a buffer",
          pi->piextKernelSetArgMemObj(kernel, 1, NULL, &values));
    FAILS(INVALID_ARG_SIZE, "values", pi->piKernelSetArg(kernel, 0, 4, &(int){1}));
    FAILS(INVALID_MEM_OBJECT, "0x1234", pi->piKernelSetArg(kernel, 0, 8, &(uintptr_t){0x1234}));
    FAILS(INVALID_MEM_OBJECT, "no live memory",
          pi->piextKernelSetArgMemObj(kernel, 0, NULL, &(pi_mem){(pi_mem)queue}));
    FAILS(INVALID_VALUE, "0x9",
          pi->piKernelSetExecInfo(kernel, (pi_kernel_exec_info)9, 4, &(int){1}));
    launch(kernel, 1, 0);
    assert_int_equal(*(int *)read_buffer(values), 6);

    kernel = kernel_of(program, "reverse_in_groups");
    FAILS(INVALID_ARG_SIZE, "0 bytes", pi->piKernelSetArg(kernel, 1, 0, NULL));
    FAILS(INVALID_ARG_VALUE, "local memory", pi->piKernelSetArg(kernel, 1, 4, &(int){1}));
}

TEST(cleared_arguments_must_be_set_again) {
    pi_kernel kernel = load_kernel("basic", "add");
    pi_mem buffer = new_buffer(sizeof(int), NULL);
    for (int amount = 1; amount <= 2; ++amount) {
        set_mem(kernel, 0, buffer);
        SET_VALUE(kernel, 1, int, amount);
        launch(kernel, 1, 0);
        OK(ext->pinionKernelClearArguments(kernel));
        FAILS(INVALID_KERNEL_ARGS, "is not set",
              pi->piEnqueueKernelLaunch(queue, kernel, 1, NULL, &(size_t){1}, NULL, NO_EVENTS));
    }
    assert_int_equal(*(int *)read_buffer(buffer), 3);
}
