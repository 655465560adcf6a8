// Views of a managed device's buffers, and offsets into them.
#include "managed.h"

static const char source[] = "kernel void set(global int *x, int n) { *x = n; }"
                             "kernel void wide(global int4 *x) { *x = 1; }";

static pinion_memory *view_of(pinion_memory *memory, size_t offset, size_t size) {
    pinion_memory **view = memory_slot();
    DONE(pinion_memory_view(memory, offset, size, view));
    return *view;
}

static pi_result set_at(pinion_program *program, pinion_memory *memory, size_t offset, int n) {
    return pinion_run(program, "set", PINION_GRID(1),
                      PINION_ARGUMENTS(PINION_MEMORY_AT(memory, offset), PINION_VALUE(n)));
}

TEST(a_view_at_any_offset_is_transferred_copied_and_filled) {
    open_managed(NULL);
    pinion_memory *whole = allocated(12, "abcdefghijkl");
    pinion_memory *middle = view_of(whole, 1, 10), *inner = view_of(middle, 2, 4);
    assert_memory_equal(contents_of(inner), "defg", 4);
    DONE(pinion_fill(inner, "XY", 2));
    DONE(pinion_write(middle, "_", 1));
    DONE(pinion_copy(middle, 8, inner, 1, 2));
    assert_memory_equal(contents_of(whole), "a_cXYXYhiYXl", 12);
    REFUSED(INVALID_VALUE, "4 bytes from 7 on are no part of a buffer of 10",
            pinion_memory_view(middle, 7, 4, memory_slot()));
    REFUSED(INVALID_VALUE, "no part", pinion_memory_view(middle, SIZE_MAX, 2, memory_slot()));
    REFUSED(INVALID_VALUE, "run past the 4", pinion_read(inner, scratch(5), 5));
}

TEST(a_view_keeps_its_buffer_from_the_pool) {
    open_managed(NULL);
    pinion_memory *whole = NULL, *view = NULL;
    DONE(pinion_allocate(managed, 4, "abcd", &whole));
    DONE(pinion_memory_view(whole, 2, 2, &view));
    pinion_memory_release(whole);
    allocated(4, "....");
    assert_memory_equal(contents_of(view), "cd", 2);
    pinion_memory_release(view);
    assert_true(budget().in_use == 4 && budget().pooled == 4);
}

TEST(a_kernel_takes_an_offset_or_is_told_the_alignment) {
    open_managed(NULL);
    pinion_program *program = program_of(source);
    const size_t alignment = pinion_device_get_info(managed)->view_alignment;
    const size_t step = alignment > 4 ? alignment : 4;
    pinion_memory *x = allocated(8 * step, scratch(8 * step));
    DONE(set_at(program, x, step, 7));
    pinion_graph **graph = graph_slot();
    DONE(pinion_record_begin(managed, graph));
    DONE(set_at(program, view_of(x, step, 3 * step), step, 8));
    DONE(pinion_record_end(*graph));
    DONE(pinion_replay(*graph));
    const int *result = contents_of(x);
    assert_true(result[0] == 0 && result[step / 4] == 7 && result[step / 2] == 8);

    char demand[64];
    snprintf(demand, sizeof demand, "demands an alignment of %zu bytes",
             alignment > 4 ? alignment : 16);
    REFUSED(MISALIGNED_SUB_BUFFER_OFFSET, demand,
            pinion_run(program, "wide", PINION_GRID(1), PINION_ARGUMENTS(PINION_MEMORY_AT(x, 4))));
    REFUSED(INVALID_VALUE, "no part", set_at(program, x, 8 * step, 1));
    REFUSED(INVALID_VALUE, "is null", set_at(program, NULL, 0, 1));
    DONE(pinion_wait(managed, PINION_FOREVER));
}

TEST(a_pattern_of_any_size_fills_a_buffer) {
    open_managed(NULL);
    const size_t sizes[] = {3, 12, 256, 301};
    for (size_t i = 0; i < LENGTH(sizes); ++i) {
        const size_t size = sizes[i], count = 1 + 3 * i;
        const uint8_t *pattern = noise(size);
        pinion_memory *x = view_of(allocated(size * count + 1, NULL), 1, size * count);
        DONE(pinion_fill(x, pattern, size));
        const uint8_t *result = contents_of(x);
        for (size_t n = 0; n < count; ++n)
            assert_memory_equal(result + n * size, pattern, size);
    }
    REFUSED(INVALID_VALUE, "not a multiple", pinion_fill(allocated(4, NULL), "abc", 3));
}
