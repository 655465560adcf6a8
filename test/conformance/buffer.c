// Buffers and sub-buffers, and the commands that copy and fill them.
#include "harness.h"

enum {
    USE = PI_MEM_FLAGS_HOST_PTR_USE,
    COPY = PI_MEM_FLAGS_HOST_PTR_COPY,
    ALLOC = PI_MEM_FLAGS_HOST_PTR_ALLOC
};

typedef pi_buff_rect_offset_struct Origin;
typedef pi_buff_rect_region_struct Region;

TEST(every_allocation_mode_holds_data_and_serves_a_kernel) {
    const pi_mem_flags modes[] = {0, COPY, USE, ALLOC, ALLOC | COPY};
    pi_kernel kernel = load_kernel("basic", "add");
    SET_VALUE(kernel, 1, int, 10);
    for (size_t m = 0; m < LENGTH(modes); ++m) {
        int *host = memcpy(scratch(12), (int[]){1, 2, 3}, 12);
        const bool takes_host = modes[m] & (COPY | USE);
        pi_mem buffer = NULL;
        OK(pi->piMemBufferCreate(context, PI_MEM_FLAGS_ACCESS_RW | modes[m], 12,
                                 takes_host ? host : NULL, &buffer, NULL));
        assert_int_equal(ASK(size_t, piMemGetInfo, KEEP(buffer), PI_MEM_SIZE), 12);
        assert_ptr_equal(ASK(pi_context, piMemGetInfo, buffer, PI_MEM_CONTEXT), context);
        if (!takes_host)
            OK(pi->piEnqueueMemBufferWrite(queue, buffer, PI_TRUE, 0, 12, host, NO_EVENTS));
        if (modes[m] != USE)
            memset(host, 0, 12);
        set_mem(kernel, 0, buffer);
        launch(kernel, 3, 0);
        assert_memory_equal(read_buffer(buffer), ((int[]){11, 12, 13}), 12);
        if (modes[m] == USE)
            OK(pi->piEnqueueMemBufferRead(queue, buffer, PI_TRUE, 0, 12, host, NO_EVENTS));
        assert_int_equal(host[2], modes[m] == USE ? 13 : 0);
    }
}

TEST(creating_a_buffer_checks_its_arguments) {
    char host[4];
    pi_mem made = NULL;
    FAILS(INVALID_BUFFER_SIZE, "is 0 bytes",
          pi->piMemBufferCreate(context, 0, 0, NULL, &made, NULL));
    FAILS(INVALID_BUFFER_SIZE, "from 1 to",
          pi->piMemBufferCreate(context, 0, SIZE_MAX, NULL, &made, NULL));
    FAILS(INVALID_HOST_PTR, "host is null",
          pi->piMemBufferCreate(context, COPY, 4, NULL, &made, NULL));
    FAILS(INVALID_HOST_PTR, "host is given",
          pi->piMemBufferCreate(context, 0, 4, host, &made, NULL));
    FAILS(INVALID_VALUE, "HOST_PTR_USE",
          pi->piMemBufferCreate(context, USE | COPY, 4, host, &made, NULL));
    FAILS(INVALID_VALUE, "HOST_PTR_USE",
          pi->piMemBufferCreate(context, USE | ALLOC, 4, host, &made, NULL));
    FAILS(INVALID_VALUE, "access", pi->piMemBufferCreate(context, 5, 4, NULL, &made, NULL));
    FAILS(INVALID_VALUE, "unknown", pi->piMemBufferCreate(context, 1 << 20, 4, NULL, &made, NULL));
    FAILS(INVALID_PROPERTY, "0x9",
          pi->piMemBufferCreate(context, 0, 4, NULL, &made, (pi_mem_properties[]){9, 0, 0}));
    assert_null(made);
}

TEST(large_transfers_at_odd_offsets_move_exactly_their_bytes) {
    enum { SIZE = 3 << 20 };
    uint8_t *expected = noise(SIZE), *patch = noise(SIZE), *got = scratch(SIZE);
    pi_mem source = new_buffer(SIZE, NULL), target = new_buffer(SIZE, expected);
    OK(pi->piEnqueueMemBufferWrite(queue, source, PI_FALSE, 3, SIZE - 3, patch, NO_EVENTS));
    OK(pi->piEnqueueMemBufferCopy(queue, source, target, 10, 1, SIZE - 11, NO_EVENTS));
    OK(pi->piEnqueueMemBufferRead(queue, target, PI_FALSE, 0, SIZE, got, NO_EVENTS));
    OK(pi->piEnqueueMemBufferRead(queue, target, PI_TRUE, SIZE, 0, got, NO_EVENTS));
    memcpy(expected + 1, patch + 7, SIZE - 11);
    assert_memory_equal(got, expected, SIZE);
}

TEST(a_range_past_the_end_is_named_and_changes_nothing) {
    uint8_t *contents = noise(64), host[64] = {0};
    pi_mem buffer = new_buffer(64, contents), other = new_buffer(64, NULL);
    const size_t ranges[][2] = {{60, 8}, {65, 0}, {8, SIZE_MAX - 7}, {SIZE_MAX - 3, 8}};
    for (size_t r = 0; r < LENGTH(ranges); ++r) {
        const size_t offset = ranges[r][0], size = ranges[r][1];
        FAILS(INVALID_VALUE, "buffer, which has 64",
              pi->piEnqueueMemBufferRead(queue, buffer, PI_TRUE, offset, size, host, NO_EVENTS));
        FAILS(INVALID_VALUE, "buffer, which has 64",
              pi->piEnqueueMemBufferWrite(queue, buffer, PI_TRUE, offset, size, host, NO_EVENTS));
        FAILS(INVALID_VALUE, "buffer, which has 64",
              pi->piEnqueueMemBufferFill(queue, buffer, host, 1, offset, size, NO_EVENTS));
        FAILS(INVALID_VALUE, "which has 64",
              pi->piEnqueueMemBufferCopy(queue, other, buffer, 0, offset, size, NO_EVENTS));
    }
    FAILS(INVALID_VALUE, "host is null",
          pi->piEnqueueMemBufferWrite(queue, buffer, PI_TRUE, 0, 1, NULL, NO_EVENTS));
    FAILS(MEM_COPY_OVERLAP, "overlap",
          pi->piEnqueueMemBufferCopy(queue, buffer, buffer, 0, 15, 16, NO_EVENTS));
    FAILS(MEM_COPY_OVERLAP, "overlap",
          pi->piEnqueueMemBufferCopy(queue, buffer, new_sub_buffer(buffer, 20, 8), 16, 0, 8,
                                     NO_EVENTS));
    assert_memory_equal(read_buffer(buffer), contents, 64);
    OK(pi->piEnqueueMemBufferCopy(queue, buffer, buffer, 0, 16, 16, NO_EVENTS));
    assert_memory_equal((uint8_t *)read_buffer(buffer) + 16, contents, 16);
}

TEST(fills_of_every_pattern_size_leave_their_neighbours_alone) {
    for (size_t size = 1; size <= 128; size *= 2) {
        uint8_t *expected = noise(16 * size), *pattern = noise(size);
        pi_mem buffer = new_buffer(16 * size, expected);
        OK(pi->piEnqueueMemBufferFill(queue, buffer, pattern, size, 3 * size, 11 * size,
                                      NO_EVENTS));
        for (size_t i = 3; i < 14; ++i)
            memcpy(expected + i * size, pattern, size);
        memset(pattern, 0, size);
        assert_memory_equal(read_buffer(buffer), expected, 16 * size);
    }
}

TEST(a_fill_checks_its_pattern) {
    pi_mem buffer = new_buffer(768, NULL);
    const uint8_t *pattern = noise(256);
    FAILS(INVALID_VALUE, "power of two",
          pi->piEnqueueMemBufferFill(queue, buffer, pattern, 3, 0, 6, NO_EVENTS));
    FAILS(INVALID_VALUE, "power of two",
          pi->piEnqueueMemBufferFill(queue, buffer, pattern, 0, 0, 6, NO_EVENTS));
    FAILS(INVALID_VALUE, "1 to 128",
          pi->piEnqueueMemBufferFill(queue, buffer, pattern, 256, 0, 256, NO_EVENTS));
    FAILS(INVALID_VALUE, "offset 2",
          pi->piEnqueueMemBufferFill(queue, buffer, pattern, 4, 2, 8, NO_EVENTS));
    FAILS(INVALID_VALUE, "6 bytes",
          pi->piEnqueueMemBufferFill(queue, buffer, pattern, 4, 4, 6, NO_EVENTS));
    FAILS(INVALID_VALUE, "pattern is null",
          pi->piEnqueueMemBufferFill(queue, buffer, NULL, 4, 0, 4, NO_EVENTS));
    assert_memory_equal(read_buffer(buffer), scratch(768), 768);
}

TEST(boxes_move_between_different_pitches) {
    pi_mem buffer = new_buffer(32, "................................");
    OK(pi->piEnqueueMemBufferWriteRect(queue, buffer, PI_FALSE, &(Origin){1, 1, 0}, &(Origin){0},
                                       &(Region){2, 2, 2}, 4, 15, 0, 0, "abcdefgh", NO_EVENTS));
    assert_memory_equal(read_buffer(buffer), ".....ab..cd.........ef..gh......", 32);
    // These two boxes interleave without touching.
    OK(pi->piEnqueueMemBufferCopyRect(queue, buffer, buffer, &(Origin){5, 0, 0}, &(Origin){7, 0, 0},
                                      &(Region){2, 2, 1}, 4, 0, 4, 0, NO_EVENTS));
    char got[] = "------------";
    OK(pi->piEnqueueMemBufferReadRect(queue, buffer, PI_TRUE, &(Origin){6, 0, 0},
                                      &(Origin){1, 1, 0}, &(Region){3, 2, 1}, 4, 0, 4, 0, got,
                                      NO_EVENTS));
    assert_string_equal(got, "-----bab-dcd");
}

TEST(a_bad_box_is_named) {
    pi_mem buffer = new_buffer(64, NULL);
    Origin zero = {0};
#define READ(origin, region, row_pitch, slice_pitch)                                         \
    pi->piEnqueueMemBufferReadRect(queue, buffer, PI_TRUE, origin, &zero, region, row_pitch, \
                                   slice_pitch, 0, 0, scratch(64), NO_EVENTS)
    FAILS(INVALID_VALUE, "region is null", READ(&zero, NULL, 0, 0));
    FAILS(INVALID_VALUE, "empty", READ(&zero, (&(Region){4, 0, 1}), 0, 0));
    FAILS(INVALID_VALUE, "row pitch", READ(&zero, (&(Region){4, 2, 1}), 3, 0));
    FAILS(INVALID_VALUE, "slice pitch", READ(&zero, (&(Region){4, 2, 2}), 4, 7));
    FAILS(INVALID_VALUE, "past the end", READ(&zero, (&(Region){5, 2, 1}), 60, 0));
    FAILS(INVALID_VALUE, "past the end",
          READ((&(Origin){0, 1ULL << 62, 0}), (&(Region){4, 1, 1}), 4, 0));
    FAILS(INVALID_VALUE, "past the end", READ(&zero, (&(Region){1, 3, 1}), 1ULL << 63, 0));
    OK(READ(&zero, (&(Region){4, 2, 1}), 60, 0));
    FAILS(MEM_COPY_OVERLAP, "overlap",
          pi->piEnqueueMemBufferCopyRect(queue, buffer, buffer, &zero, &(Origin){1, 2, 0},
                                         &(Region){2, 3, 1}, 8, 0, 8, 0, NO_EVENTS));
}

TEST(a_sub_buffer_outlives_its_parent_and_serves_a_kernel) {
    const size_t origin = DEVICE_INFO(pi_uint32, MEM_BASE_ADDR_ALIGN) / 8;
    pi_mem parent = NULL;
    OK(pi->piMemBufferCreate(context, COPY, 3 * origin, scratch(3 * origin), &parent, NULL));
    pi_mem part = new_sub_buffer(parent, origin, 8),
           around = new_sub_buffer(parent, origin - 4, 16);
    OK(pi->piMemRetain(parent));
    OK(pi->piMemRelease(parent));
    OK(pi->piMemRelease(parent));
    pi_kernel kernel = load_kernel("basic", "add");
    set_mem(kernel, 0, part);
    SET_VALUE(kernel, 1, int, 5);
    launch(kernel, 2, 0);
    assert_memory_equal(read_buffer(around), ((int[]){0, 5, 5, 0}), 16);
    FAILS(INVALID_VALUE, "which has 8",
          pi->piEnqueueMemBufferRead(queue, part, PI_TRUE, 4, 8, scratch(8), NO_EVENTS));
}

TEST(partitioning_checks_its_arguments) {
    pi_mem buffer = new_buffer(64, NULL), made = NULL;
#define PARTITION(parent, flags, ...)                                     \
    pi->piMemBufferPartition(parent, flags, PI_BUFFER_CREATE_TYPE_REGION, \
                             &(pi_buffer_region_struct){__VA_ARGS__}, &made)
    FAILS(INVALID_BUFFER_SIZE, "0 bytes", PARTITION(buffer, 0, 0, 0));
    FAILS(INVALID_BUFFER_SIZE, "has 64", PARTITION(buffer, 0, 32, 33));
    FAILS(INVALID_BUFFER_SIZE, "has 64", PARTITION(buffer, 0, SIZE_MAX, 2));
    FAILS(INVALID_VALUE, "flags", PARTITION(buffer, USE, 0, 8));
    FAILS(INVALID_MEM_OBJECT, "itself a sub-buffer",
          PARTITION(new_sub_buffer(buffer, 0, 16), 0, 0, 8));
    FAILS(INVALID_VALUE, "type",
          pi->piMemBufferPartition(buffer, 0, (pi_buffer_create_type)0, &made, &made));
    FAILS(INVALID_VALUE, "region is null",
          pi->piMemBufferPartition(buffer, 0, PI_BUFFER_CREATE_TYPE_REGION, NULL, &made));
    assert_null(made);
}

// Only a few pages are ever touched.
TEST(offsets_past_4_gib_reach_the_right_bytes) {
    const size_t far = (size_t)4 << 30, size = far + 4096;
    if (DEVICE_INFO(pi_uint64, MAX_MEM_ALLOC_SIZE) < size)
        skip_because("the device cannot allocate more than 4 GiB at once");
    pi_mem buffer = NULL;
    OK(pi->piMemBufferCreate(context, 0, size, NULL, &buffer, NULL));
    assert_int_equal(ASK(size_t, piMemGetInfo, KEEP(buffer), PI_MEM_SIZE), size);
    OK(pi->piEnqueueMemBufferWrite(queue, buffer, PI_FALSE, 0, 8, "near----", NO_EVENTS));
    OK(pi->piEnqueueMemBufferWrite(queue, buffer, PI_FALSE, far, 4, "far!", NO_EVENTS));
    OK(pi->piEnqueueMemBufferFill(queue, buffer, "xy", 2, far + 4, 4, NO_EVENTS));
    OK(pi->piEnqueueMemBufferCopy(queue, buffer, buffer, 0, far + 8, 4, NO_EVENTS));
    assert_memory_equal(read_buffer(new_sub_buffer(buffer, far, 12)), "far!xyxynear", 12);

    char rows[17] = "";
    OK(pi->piEnqueueMemBufferReadRect(queue, buffer, PI_TRUE, &(Origin){0}, &(Origin){0},
                                      &(Region){8, 2, 1}, far, 0, 0, 0, rows, NO_EVENTS));
    assert_string_equal(rows, "near----far!xyxy");
    void *mapped = NULL;
    OK(pi->piEnqueueMemBufferMap(queue, buffer, PI_TRUE, PI_MAP_READ, far + 4, 4, NO_EVENTS,
                                 &mapped));
    assert_memory_equal(mapped, "xyxy", 4);
    OK(pi->piEnqueueMemUnmap(queue, buffer, mapped, NO_EVENTS));
}
