// Unified shared memory.
#include "harness.h"

static const pi_usm_type types[] = {PI_MEM_TYPE_DEVICE, PI_MEM_TYPE_HOST, PI_MEM_TYPE_SHARED};

TEST(each_kind_of_usm_serves_copies_and_kernels) {
    pi_kernel kernel = load_kernel("basic", "add");
    SET_VALUE(kernel, 1, int, 2);
    for (size_t t = 0; t < LENGTH(types); ++t) {
        int *values = new_usm(types[t], 16);
        OK(pi->piextUSMEnqueueMemset(queue, values, 0x100, 16, NO_EVENTS));
        OK(pi->piextUSMEnqueueMemcpy(queue, PI_TRUE, values + 2, (int[]){10, 20}, 8, NO_EVENTS));
        OK(pi->piextUSMEnqueuePrefetch(queue, values + 1, 12, 0, NO_EVENTS));
        OK(pi->piextUSMEnqueueMemAdvise(queue, values, 16, PI_MEM_ADVICE_CUDA_SET_READ_MOSTLY,
                                        event_slot()));
        set_pointer(kernel, 0, values + 1);
        launch(kernel, 2, 0);
        OK(pi->piQueueFinish(queue));
        assert_memory_equal(types[t] == PI_MEM_TYPE_DEVICE ? read_usm(values, 16) : values,
                            ((int[]){0, 2, 12, 20}), 16);
    }
}

TEST(interior_pointers_are_traced_to_their_allocation) {
    for (size_t t = 0; t < LENGTH(types); ++t) {
        char *base = new_usm(types[t], 1000);
        assert_int_equal(
            ASK(pi_usm_type, piextUSMGetMemAllocInfo, context, base + 999, PI_MEM_ALLOC_TYPE),
            types[t]);
        assert_ptr_equal(
            ASK(void *, piextUSMGetMemAllocInfo, context, base + 500, PI_MEM_ALLOC_BASE_PTR), base);
        assert_int_equal(ASK(size_t, piextUSMGetMemAllocInfo, context, base + 1, PI_MEM_ALLOC_SIZE),
                         1000);
        assert_ptr_equal(
            ASK(pi_device, piextUSMGetMemAllocInfo, context, base, PI_MEM_ALLOC_DEVICE),
            types[t] == PI_MEM_TYPE_HOST ? NULL : device);
        assert_int_equal(
            ASK(pi_usm_type, piextUSMGetMemAllocInfo, context, base + 1000, PI_MEM_ALLOC_TYPE),
            PI_MEM_TYPE_UNKNOWN);
        assert_int_equal(
            ASK(pi_usm_type, piextUSMGetMemAllocInfo, new_context(), base, PI_MEM_ALLOC_TYPE),
            PI_MEM_TYPE_UNKNOWN);
    }
}

TEST(usm_is_aligned_as_asked) {
    new_usm(PI_MEM_TYPE_DEVICE, 1);
    for (pi_uint32 alignment = 1; alignment <= 1 << 16; alignment *= 4) {
        void *pointer = NULL;
        OK(pi->piextUSMDeviceAlloc(&pointer, context, device, NULL, 100, alignment));
        assert_int_equal((uintptr_t)keep(KEPT_USM, pointer) % alignment, 0);
        OK(pi->piextUSMEnqueueMemset(queue, pointer, 1, 100, NO_EVENTS));
    }
}

TEST(usm_calls_check_their_arguments) {
    char *memory = new_usm(PI_MEM_TYPE_DEVICE, 64), host[128] = {0};
    void *pointer = NULL;
    FAILS(INVALID_BUFFER_SIZE, "is 0 bytes",
          pi->piextUSMDeviceAlloc(&pointer, context, device, NULL, 0, 0));
    FAILS(INVALID_BUFFER_SIZE, "from 1 to",
          pi->piextUSMDeviceAlloc(&pointer, context, device, NULL, SIZE_MAX, 0));
    FAILS(INVALID_VALUE, "alignment is 24",
          pi->piextUSMDeviceAlloc(&pointer, context, device, NULL, 8, 24));
    FAILS(INVALID_PROPERTY, "0x3",
          pi->piextUSMDeviceAlloc(&pointer, context, device, (pi_bitfield[]){3, 0, 0}, 8, 0));
    FAILS(INVALID_VALUE, "not the start", pi->piextUSMFree(context, memory + 1));
    FAILS(INVALID_VALUE, "not the start", pi->piextUSMFree(context, host));
    OK(pi->piextUSMFree(context, NULL));

    OK(pi->piextUSMEnqueueMemset(queue, memory, 0, 64, NO_EVENTS));
    FAILS(INVALID_VALUE, "has 60 bytes",
          pi->piextUSMEnqueueMemset(queue, memory + 4, 1, 61, NO_EVENTS));
    FAILS(INVALID_VALUE, "past the end",
          pi->piextUSMEnqueueMemset(queue, memory + 4, 1, SIZE_MAX, NO_EVENTS));
    FAILS(INVALID_VALUE, "end of source",
          pi->piextUSMEnqueueMemcpy(queue, PI_TRUE, host, memory, 65, NO_EVENTS));
    FAILS(INVALID_VALUE, "target is null",
          pi->piextUSMEnqueueMemcpy(queue, PI_TRUE, NULL, memory, 1, NO_EVENTS));
    FAILS(MEM_COPY_OVERLAP, "overlap",
          pi->piextUSMEnqueueMemcpy(queue, PI_TRUE, memory + 4, memory, 8, NO_EVENTS));
    FAILS(INVALID_VALUE, "past the end",
          pi->piextUSMEnqueuePrefetch(queue, memory, 65, 0, NO_EVENTS));
    FAILS(INVALID_VALUE, "pitch of 4",
          pi->piextUSMEnqueueMemset2D(queue, memory, 4, 1, 8, 2, NO_EVENTS));
    FAILS(INVALID_VALUE, "past the end",
          pi->piextUSMEnqueueMemset2D(queue, memory, 32, 1, 1, 3, NO_EVENTS));
    FAILS(INVALID_VALUE, "multiple",
          pi->piextUSMEnqueueFill2D(queue, memory, 16, 4, "abcd", 6, 2, NO_EVENTS));
    assert_memory_equal(read_usm(memory, 64), host, 64);
    OK(pi->piextUSMImport(host, sizeof host, context));
    OK(pi->piextUSMRelease(host, context));
}

TEST(the_2d_forms_touch_only_their_rows) {
    char *memory = new_usm(PI_MEM_TYPE_DEVICE, 27), got[] = "------------";
    assert_true(
        ASK(pi_bool, piContextGetInfo, context, PI_EXT_ONEAPI_CONTEXT_INFO_USM_FILL2D_SUPPORT));
    OK(pi->piextUSMEnqueueMemset(queue, memory, '.', 27, NO_EVENTS));
    OK(pi->piextUSMEnqueueFill2D(queue, memory + 1, 9, 3, "abc", 6, 3, NO_EVENTS));
    OK(pi->piextUSMEnqueueFill2D(queue, memory + 3, 9, 2, "xy", 2, 2, NO_EVENTS));
    OK(pi->piextUSMEnqueueMemset2D(queue, memory + 17, 9, '#', 1, 2, NO_EVENTS));
    OK(pi->piextUSMEnqueueMemcpy2D(queue, PI_FALSE, memory, 9, "123", 1, 1, 3, NO_EVENTS));
    assert_memory_equal(read_usm(memory, 27), "1abxybc..2abxybc.#3abcabc.#", 27);
    OK(pi->piextUSMEnqueueMemcpy2D(queue, PI_TRUE, got, 4, memory + 2, 9, 3, 3, NO_EVENTS));
    assert_string_equal(got, "bxy-bxy-bca-");
}

TEST(freeing_waits_for_no_command_and_harms_none) {
    int *result = new_usm(PI_MEM_TYPE_DEVICE, sizeof(int));
    void *target = NULL;
    OK(pi->piextUSMDeviceAlloc(&target, context, device, NULL, 1 << 20, 0));
    pi_kernel kernel = load_kernel("basic", "follow");
    set_mem(kernel, 0, new_buffer(sizeof target, (void *)&target));
    SET_VALUE(kernel, 1, int, 77);
    OK(pi->piKernelSetExecInfo(kernel, PI_USM_INDIRECT_ACCESS, sizeof(pi_bool),
                               &(pi_bool){PI_TRUE}));

    pi_event gate = new_user_event();
    OK(pi->piEnqueueKernelLaunch(queue, kernel, 1, NULL, &(size_t){1}, NULL, 1, &gate, NULL));
    OK(pi->piextUSMEnqueueMemcpy(queue, PI_FALSE, result, target, sizeof(int), NO_EVENTS));
    OK(pi->piextUSMFree(context, target));
    FAILS(INVALID_VALUE, "live allocation", pi->piextUSMFree(context, target));
    OK(pi->piEventSetStatus(gate, PI_EVENT_COMPLETE));
    assert_int_equal(*(int *)read_usm(result, sizeof(int)), 77);
}
