// Reserved ranges, physical memory and mappings.
#include "images.h"

static size_t granule;
static char *range;

static void free_range(void) {
    OK(ext->pinionVirtualMemFree(context, range));
}

static size_t granularity(void) {
    size_t size = 1;
    OK(ext->pinionVirtualMemGetInfo(context, PINION_VIRTUAL_MEM_INFO_GRANULARITY, sizeof size,
                                    &size, NULL));
    return size;
}

static void reserve(size_t granules) {
    granule = granularity();
    if (granule == 0)
        skip_because("the device has no virtual memory");
    OK(ext->pinionVirtualMemReserve(context, granules * granule, (void **)&range));
    before_release(free_range);
}

// Maps new memory at each of the places, which count in granules.
static void map_at(size_t granules, size_t count, const size_t *places) {
    pinion_physical_mem memory = NULL;
    OK(ext->pinionPhysicalMemCreate(context, device, granules * granule, &memory));
    for (size_t i = 0; i < count; ++i)
        OK(ext->pinionVirtualMemMap(context, range + places[i] * granule, memory,
                                    PINION_ACCESS_READ_WRITE));
    OK(ext->pinionPhysicalMemRelease(memory));
}

static pi_result write_text(char *at) {
    return pi->piextUSMEnqueueMemcpy(queue, PI_TRUE, at, "abcdefg", 8, NO_EVENTS);
}

TEST(virtual_memory_is_refused_where_it_is_not_announced) {
    const size_t size = granularity();
    FAILS(INVALID_VALUE, "0x7", ext->pinionVirtualMemGetInfo(context, 7, 0, NULL, NULL));
    if (size == 0)
        FAILS(UNSUPPORTED_FEATURE, "no virtual memory",
              ext->pinionVirtualMemReserve(context, 1 << 21, (void **)&range));
    else
        FAILS(INVALID_VALUE, "positive multiple",
              ext->pinionVirtualMemReserve(context, size + 1, (void **)&range));
}

TEST(memory_that_is_mapped_twice_is_one_and_unmaps_in_one_call) {
    reserve(2);
    map_at(1, 2, (size_t[]){0, 1});
    OK(write_text(range + granule - 4));
    assert_string_equal(read_usm(range, 4), "efg");
    assert_memory_equal(read_usm(range + 2 * granule - 4, 4), "abcd", 4);
    assert_int_equal(
        ASK(pi_usm_type, piextUSMGetMemAllocInfo, context, range + 9, PI_MEM_ALLOC_TYPE),
        PI_MEM_TYPE_DEVICE);
    OK(ext->pinionVirtualMemUnmap(context, range, 2 * granule));
    FAILS(INVALID_VALUE, "no memory is mapped", write_text(range));
    map_at(2, 1, (size_t[]){0});
    OK(write_text(range));
}

TEST(transfers_keep_to_what_is_mapped_and_allowed) {
    reserve(4);
    map_at(1, 3, (size_t[]){0, 1, 3});
    OK(write_text(range));
    FAILS(INVALID_VALUE, "which has 4 bytes", write_text(range + 2 * granule - 4));
    OK(ext->pinionVirtualMemSetAccess(context, range, 2 * granule, PINION_ACCESS_READ));
    FAILS(INVALID_VALUE, "mapped for writing", write_text(range + granule));
    FAILS(INVALID_VALUE, "mapped for writing",
          pi->piextUSMEnqueueMemset(queue, range, 0, 1, NO_EVENTS));
    assert_string_equal(read_usm(range + granule, 8), "abcdefg");
    OK(ext->pinionVirtualMemSetAccess(context, range, granule, PINION_ACCESS_NONE));
    FAILS(INVALID_VALUE, "mapped for reading",
          pi->piextUSMEnqueueMemcpy(queue, PI_TRUE, scratch(1), range, 1, NO_EVENTS));
}

TEST(no_kind_of_read_writes_to_memory_that_is_read_only) {
    reserve(1);
    map_at(1, 1, (size_t[]){0});
    OK(ext->pinionVirtualMemSetAccess(context, range, granule, PINION_ACCESS_READ));
    pi_mem buffer = new_buffer(4, NULL);
    pi_buff_rect_offset_struct corner = {0};
    FAILS(INVALID_VALUE, "mapped for writing",
          pi->piEnqueueMemBufferRead(queue, buffer, PI_TRUE, 0, 4, range, NO_EVENTS));
    FAILS(INVALID_VALUE, "mapped for writing",
          pi->piEnqueueMemBufferReadRect(queue, buffer, PI_TRUE, &corner, &corner,
                                         &(pi_buff_rect_region_struct){4, 1, 1}, 0, 0, 0, 0, range,
                                         NO_EVENTS));
    pi_mem image = new_image(FORMAT(RGBA, UNSIGNED_INT8), shape(1, 1, 0), NULL);
    FAILS(INVALID_VALUE, "mapped for writing",
          pi->piEnqueueMemImageRead(queue, image, PI_TRUE, &(pi_image_offset_struct){0},
                                    &(pi_image_region_struct){1, 1, 1}, 0, 0, range, NO_EVENTS));
    pi_program program = new_program("global int x; kernel void count() { ++x; }");
    OK(pi->piProgramBuild(program, 0, NULL, "-cl-std=CL2.0", NULL, NULL));
    FAILS(INVALID_VALUE, "mapped for writing",
          pi->piextEnqueueDeviceGlobalVariableRead(queue, program, "x", PI_TRUE, 4, 0, range,
                                                   NO_EVENTS));
}

TEST(virtual_memory_calls_check_their_ranges) {
    reserve(4);
    map_at(2, 1, (size_t[]){0});
    pinion_physical_mem two = NULL;
    OK(ext->pinionPhysicalMemCreate(context, device, 2 * granule, &two));
    const pinion_access all = PINION_ACCESS_READ_WRITE;
    FAILS(INVALID_OPERATION, "overlaps",
          ext->pinionVirtualMemMap(context, range + granule, two, all));
    FAILS(INVALID_VALUE, "run past",
          ext->pinionVirtualMemMap(context, range + 3 * granule, two, all));
    FAILS(INVALID_VALUE, "not a multiple", ext->pinionVirtualMemMap(context, range + 8, two, all));
    FAILS(INVALID_VALUE, "no reserved range", ext->pinionVirtualMemMap(context, &two, two, all));
    FAILS(INVALID_VALUE, "not a pinion_access",
          ext->pinionVirtualMemMap(context, range + 2 * granule, two, 9));
    FAILS(INVALID_CONTEXT, "memory", ext->pinionVirtualMemMap(new_context(), range, two, all));
    OK(ext->pinionPhysicalMemRelease(two));
    FAILS(INVALID_VALUE, "ends inside a mapping",
          ext->pinionVirtualMemUnmap(context, range, granule));
    FAILS(INVALID_VALUE, "no mapping starts",
          ext->pinionVirtualMemUnmap(context, range, 3 * granule));
    FAILS(INVALID_VALUE, "not the start", ext->pinionVirtualMemFree(context, range + granule));
    FAILS(INVALID_VALUE, "pinionVirtualMemFree", pi->piextUSMFree(context, range));
    OK(write_text(range));
}

TEST(unmapping_waits_for_no_command_and_harms_none) {
    reserve(1);
    map_at(1, 1, (size_t[]){0});
    pi_kernel kernel = load_kernel("basic", "add");
    pi_event gate = new_user_event();
    int *result = scratch(sizeof *result);
    set_pointer(kernel, 0, range);
    SET_VALUE(kernel, 1, int, 5);
    OK(pi->piextUSMEnqueueMemset(queue, range, 0, 4, 1, &gate, NULL));
    launch(kernel, 1, 0);
    OK(pi->piextUSMEnqueueMemcpy(queue, PI_FALSE, result, range, 4, NO_EVENTS));
    OK(ext->pinionVirtualMemUnmap(context, range, granule));

    pinion_physical_mem other = NULL;
    OK(ext->pinionPhysicalMemCreate(context, device, granule, &other));
    FAILS(INVALID_OPERATION, "before its unmap",
          ext->pinionVirtualMemMap(context, range, other, PINION_ACCESS_READ));
    OK(pi->piEventSetStatus(gate, PI_EVENT_COMPLETE));
    OK(pi->piQueueFinish(queue));
    assert_int_equal(*result, 5);
    OK(ext->pinionVirtualMemMap(context, range, other, PINION_ACCESS_READ));
    OK(ext->pinionPhysicalMemRelease(other));
}
