// Mapping buffers.
#include "harness.h"

static char *map(pi_mem buffer, pi_map_flags flags, size_t offset, size_t size) {
    void *pointer = NULL;
    OK(pi->piEnqueueMemBufferMap(queue, buffer, PI_TRUE, flags, offset, size, NO_EVENTS, &pointer));
    return pointer;
}

static void unmap(pi_mem buffer, void *pointer) {
    OK(pi->piEnqueueMemUnmap(queue, buffer, pointer, NO_EVENTS));
}

TEST(many_mappings_live_at_once_in_every_allocation_mode) {
    const pi_mem_flags modes[] = {PI_MEM_FLAGS_HOST_PTR_COPY, PI_MEM_FLAGS_HOST_PTR_USE,
                                  PI_MEM_FLAGS_HOST_PTR_COPY | PI_MEM_FLAGS_HOST_PTR_ALLOC};
    for (size_t m = 0; m < LENGTH(modes); ++m) {
        char *host = memcpy(scratch(16), "0123456789abcdef", 16);
        pi_mem buffer = NULL;
        OK(pi->piMemBufferCreate(context, modes[m], 16, host, &buffer, NULL));
        char *read = map(KEEP(buffer), PI_MAP_READ, 1, 3),
             *read_again = map(buffer, PI_MAP_READ, 1, 2);
        char *changed = map(buffer, PI_MAP_WRITE, 5, 3);
        char *replaced = map(buffer, PI_MAP_WRITE_INVALIDATE_REGION, 12, 2);
        assert_int_equal(changed == host + 5, modes[m] == PI_MEM_FLAGS_HOST_PTR_USE);
        assert_memory_equal(read, "123", 3);
        assert_memory_equal(read_again, "12", 2);
        changed[1] = 'X';
        replaced[0] = replaced[1] = 'Y';
        unmap(buffer, changed);
        unmap(buffer, read);
        unmap(buffer, replaced);
        unmap(buffer, read_again);
        assert_memory_equal(read_buffer(buffer), "012345X789abYYef", 16);
    }
}

TEST(unmapping_writes_back_only_its_own_range) {
    pi_mem buffer = new_buffer(8, "........");
    pi_mem left = new_sub_buffer(buffer, 1, 3);
    char *mapped = map(left, PI_MAP_READ | PI_MAP_WRITE, 1, 2);
    OK(pi->piEnqueueMemBufferFill(queue, buffer, "f", 1, 4, 4, NO_EVENTS));
    mapped[0] = mapped[1] = 'm';
    unmap(left, mapped);
    assert_memory_equal(read_buffer(buffer), "..mmffff", 8);
}

TEST(a_held_map_gives_its_pointer_at_once_and_its_data_later) {
    pi_mem buffer = new_buffer(4, "old.");
    pi_event gate = new_user_event(), *written = event_slot(), *mapped = event_slot();
    void *pointer = NULL;
    OK(pi->piEnqueueMemBufferWrite(new_queue(0), buffer, PI_FALSE, 0, 3, "new", 1, &gate, written));
    OK(pi->piEnqueueMemBufferMap(queue, buffer, PI_FALSE, PI_MAP_WRITE, 1, 3, 1, written, mapped,
                                 &pointer));
    OK(pi->piEventSetStatus(gate, PI_EVENT_COMPLETE));
    OK(pi->piEventsWait(1, mapped));
    assert_memory_equal(pointer, "ew.", 3);
    ((char *)pointer)[2] = '!';
    unmap(buffer, pointer);
    assert_memory_equal(read_buffer(buffer), "new!", 4);
}

TEST(an_invalidating_map_honours_its_wait_list_and_a_failed_one_leaves_no_record) {
    pi_mem buffer = new_buffer(4, NULL);
    pi_event failed = new_user_event();
    void *pointer = NULL;
    OK(pi->piEventSetStatus(failed, -1));
    FAILS(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "set to -1",
          pi->piEnqueueMemBufferMap(queue, buffer, PI_TRUE, PI_MAP_WRITE_INVALIDATE_REGION, 0, 4, 1,
                                    &failed, NULL, &pointer));
    assert_null(pointer);
    unmap(buffer, map(buffer, PI_MAP_WRITE, 0, 4));
}

TEST(host_visible_memory_is_mapped_without_a_copy) {
    pi_mem buffer = NULL;
    const bool unified = DEVICE_INFO(pi_bool, HOST_UNIFIED_MEMORY);
    OK(pi->piMemBufferCreate(context, unified ? 0 : PI_MEM_FLAGS_HOST_PTR_ALLOC, 4096, NULL,
                             &buffer, NULL));
    char *whole = map(KEEP(buffer), PI_MAP_READ, 0, 4096),
         *part = map(buffer, PI_MAP_READ, 1000, 8);
    unmap(buffer, whole);
    unmap(buffer, part);
    assert_ptr_equal(part, whole + 1000);
}

TEST(mapping_checks_its_arguments) {
    pi_mem buffer = new_buffer(64, NULL), part = new_sub_buffer(buffer, 16, 16);
    void *pointer = NULL;
#define MAP(mem, flags, offset, size) \
    pi->piEnqueueMemBufferMap(queue, mem, PI_TRUE, flags, offset, size, NO_EVENTS, &pointer)
    FAILS(INVALID_VALUE, "past the end", MAP(buffer, PI_MAP_READ, 60, 5));
    FAILS(INVALID_VALUE, "past the end", MAP(buffer, PI_MAP_READ, SIZE_MAX, 2));
    FAILS(INVALID_VALUE, "size is 0", MAP(buffer, PI_MAP_READ, 0, 0));
    FAILS(INVALID_VALUE, "flags", MAP(buffer, PI_MAP_READ | PI_MAP_WRITE_INVALIDATE_REGION, 0, 4));

    char *written = map(buffer, PI_MAP_WRITE, 8, 12), *read = map(buffer, PI_MAP_READ, 30, 8);
    FAILS(INVALID_OPERATION, "12 bytes mapped at offset 8", MAP(part, PI_MAP_READ, 3, 1));
    FAILS(INVALID_OPERATION, "8 bytes mapped at offset 30", MAP(part, PI_MAP_WRITE, 4, 11));
    unmap(part, map(part, PI_MAP_WRITE, 4, 10));
    FAILS(INVALID_VALUE, "live mapping",
          pi->piEnqueueMemUnmap(queue, buffer, written + 1, NO_EVENTS));
    FAILS(INVALID_VALUE, "live mapping", pi->piEnqueueMemUnmap(queue, part, written, NO_EVENTS));
    unmap(buffer, written);
    unmap(buffer, read);
    FAILS(INVALID_VALUE, "live mapping", pi->piEnqueueMemUnmap(queue, buffer, written, NO_EVENTS));
    assert_null(pointer);
}
