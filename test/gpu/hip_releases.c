// What only HIP needs, and where its releases differ.
#include "vendor.h"

#include "../conformance/images.h"

#include <sys/mman.h>

static void restore_mock(void) {
    gpu_mock.hip_release = 0;
    gpu_mock.has_xnack = false;
    restart_plugin();
}

// The test's device and context stay.
static void use_release(int release) {
    pi_device first = device;
    at_test_end(restore_mock);
    gpu_mock.hip_release = release;
    restart_plugin();
    device = first;
}

// The device is a new one, which is not in the test's context.
static void use_xnack(void) {
    at_test_end(restore_mock);
    gpu_mock.has_xnack = true;
    restart_plugin();
}

static void *address_of(pi_mem buffer) {
    pi_native_handle native = 0;
    OK(pi->piextMemGetNativeHandle(buffer, device, &native));
    return (void *)native;
}

static hipPointerAttribute_t attributes_of(const void *pointer) {
    hipPointerAttribute_t attributes;
    RAW(hipPointerGetAttributes(&attributes, pointer));
    return attributes;
}

static bool is_coarse_grained(const void *pointer) {
    if (!attributes_of(pointer).isManaged)
        return attributes_of(pointer).allocationFlags & hipHostMallocNonCoherent;
    int mode = 0;
    RAW(hipMemRangeGetAttribute(&mode, sizeof mode, hipMemRangeAttributeCoherencyMode, pointer, 1));
    return mode == hipMemRangeCoherencyModeCoarseGrain;
}

// ---- Images ----

enum { PIXEL = 8, WIDTH = 5, HEIGHT = 3, ROW = WIDTH * PIXEL, ROOM = 4096 };

static void put(void *target, const void *source, size_t size) {
    OK(pi->piextUSMEnqueueMemcpy(queue, PI_TRUE, target, source, size, NO_EVENTS));
}

// Writes an image from rows at `at`, and reads it back there. ROOM bytes are the test's.
static void check_image_copies(uint8_t *at, size_t pitch) {
    pi_mem image = new_image(FORMAT(RG, UNSIGNED_INT32), shape(WIDTH, HEIGHT, 0), NULL);
    pi_image_offset_struct origin = {0};
    pi_image_region_struct region = {WIDTH, HEIGHT, 1};
    const uint8_t *rows = noise(ROOM);
    uint8_t *wanted = scratch(ROOM);
    put(at, rows, ROOM);
    OK(pi->piEnqueueMemImageWrite(queue, image, PI_TRUE, &origin, &region, pitch, 0, at,
                                  NO_EVENTS));
    const uint8_t *pixels = read_image(image);
    put(at, wanted, ROOM);
    for (size_t y = 0; y < HEIGHT; ++y) {
        assert_memory_equal(pixels + y * ROW, rows + y * pitch, ROW);
        memcpy(wanted + y * pitch, rows + y * pitch, ROW);
    }
    OK(pi->piEnqueueMemImageRead(queue, image, PI_TRUE, &origin, &region, pitch, 0, at, NO_EVENTS));
    assert_memory_equal(read_usm(at, ROOM), wanted, ROOM);
}

static void check_image_copies_in_all_memory(size_t offset, size_t pitch) {
    const pi_usm_type types[] = {PI_MEM_TYPE_HOST, PI_MEM_TYPE_SHARED, PI_MEM_TYPE_DEVICE};
    for (size_t t = 0; t < LENGTH(types); ++t)
        check_image_copies((uint8_t *)new_usm(types[t], offset + ROOM) + offset, pitch);
    check_image_copies((uint8_t *)scratch(offset + ROOM) + offset, pitch);
}

TEST(hip_6_0_copies_images_from_inside_an_allocation) {
    use_release(600);
    check_image_copies_in_all_memory(1000, 2 * ROW);
    const size_t far = (size_t)5 << 30; // more than an origin of HIP 5 holds
    check_image_copies((uint8_t *)new_usm(PI_MEM_TYPE_DEVICE, far + ROOM) + far, ROW);
}

TEST(hip_copies_images_from_any_address_with_any_pitch) {
    check_image_copies_in_all_memory(1000, 2 * ROW);
    check_image_copies_in_all_memory(1001, ROW);
    check_image_copies_in_all_memory(0, ROW + 4);
}

// ---- Virtual memory ----

enum { MAPPING = 2 << 20 };
static void *range;

static void free_range(void) {
    OK(ext->pinionVirtualMemFree(context, range));
}

// Gives the address where the second of two mappings starts.
static uint8_t *new_seam(void) {
    OK(ext->pinionVirtualMemReserve(context, 2 * MAPPING, &range));
    before_release(free_range);
    for (size_t i = 0; i < 2; ++i) {
        pinion_physical_mem memory = NULL;
        OK(ext->pinionPhysicalMemCreate(context, device, MAPPING, &memory));
        OK(ext->pinionVirtualMemMap(context, (char *)range + i * MAPPING, memory,
                                    PINION_ACCESS_READ_WRITE));
        OK(ext->pinionPhysicalMemRelease(memory));
    }
    return (uint8_t *)range + MAPPING;
}

TEST(hip_transfers_cross_from_one_mapping_to_the_next) {
    uint8_t *seam = new_seam(), *at = seam - 500, *wanted = noise(1000);
    put(at, wanted, 1000);
    OK(pi->piextUSMEnqueueMemset(queue, seam - 8, 7, 16, NO_EVENTS));
    memset(wanted + 492, 7, 16);
    assert_memory_equal(read_usm(at, 1000), wanted, 1000);

    const uint8_t *rows = noise(13 * 60);
    OK(pi->piextUSMEnqueueMemcpy2D(queue, PI_TRUE, at, 70, rows, 60, 60, 13, NO_EVENTS));
    for (size_t y = 0; y < 13; ++y)
        memcpy(wanted + y * 70, rows + y * 60, 60);
    assert_memory_equal(read_usm(at, 1000), wanted, 1000);
    check_image_copies(seam - ROW - 12, ROW); // in the middle of a pixel
}

// ---- Host memory ----

static int *pages;

static void unregister_pages(void) {
    RAW(hipHostUnregister(pages));
    munmap(pages, 2 * ROOM);
}

static void register_pages(void) {
    pages = mmap(NULL, 2 * ROOM, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    RAW(hipHostRegister(pages, 2 * ROOM, 0));
}

TEST(hip_s_registered_memory_is_a_buffer_at_its_address_on_the_device) {
    register_pages();
    at_test_end(unregister_pages);
    int *values = pages + 10;
    const void *on_device = attributes_of(values).devicePointer;
    pi_mem buffer = NULL;
    FAILS(INVALID_VALUE, "registered host memory",
          pi->piextMemCreateWithNativeHandle((pi_native_handle)values, context, true, &buffer));
    OK(pi->piextMemCreateWithNativeHandle((pi_native_handle)values, context, false, &buffer));
    KEEP(buffer);
    assert_int_equal(ASK(size_t, piMemGetInfo, buffer, PI_MEM_SIZE), 2 * ROOM - 40);
    assert_ptr_equal(address_of(buffer), on_device);

    pi_kernel kernel = load_kernel("basic", "add");
    set_mem(kernel, 0, buffer);
    SET_VALUE(kernel, 1, int, 3);
    values[0] = 4;
    launch(kernel, 1, 0);
    void *mapped = NULL;
    OK(pi->piEnqueueMemBufferMap(queue, buffer, PI_TRUE, PI_MAP_READ, 0, 4, NO_EVENTS, &mapped));
    assert_ptr_equal(mapped, values);
    assert_int_equal(values[0], 7);
    OK(pi->piEnqueueMemUnmap(queue, buffer, mapped, NO_EVENTS));
}

TEST(hip_6_0_copies_images_from_registered_memory) {
    use_release(600);
    register_pages();
    check_image_copies((uint8_t *)pages + 1000, ROW);
    unregister_pages();
}

TEST(hip_s_system_usm_can_be_filled_but_has_no_atomics) {
    assert_int_equal(DEVICE_INFO(pi_bitfield, USM_SYSTEM_SHARED_SUPPORT), 0);
    use_xnack();
    assert_int_equal(DEVICE_INFO(pi_bitfield, USM_SYSTEM_SHARED_SUPPORT),
                     PI_USM_ACCESS | PI_USM_CONCURRENT_ACCESS);
    char *text = scratch(12);
    OK(pi->piextUSMEnqueueMemset(queue, text, '.', 11, NO_EVENTS));
    OK(pi->piextUSMEnqueueFill2D(queue, text, 6, 2, "ab", 4, 2, NO_EVENTS));
    OK(pi->piQueueFinish(queue));
    assert_string_equal(text, "abab..abab.");
}

TEST(hip_s_memory_is_coarse_grained_wherever_atomics_are_promised) {
    assert_int_equal(DEVICE_INFO(pi_bitfield, USM_SINGLE_SHARED_SUPPORT),
                     PI_USM_ACCESS | PI_USM_ATOMIC_ACCESS);
    assert_true(is_coarse_grained(new_usm(PI_MEM_TYPE_SHARED, 4)));
    assert_int_equal(DEVICE_INFO(pi_bitfield, USM_HOST_SUPPORT),
                     PI_USM_ACCESS | PI_USM_CONCURRENT_ACCESS);
    assert_false(is_coarse_grained(new_usm(PI_MEM_TYPE_HOST, 4)));
    pi_mem pinned = NULL;
    OK(pi->piMemBufferCreate(context, PI_MEM_FLAGS_HOST_PTR_ALLOC, 4, NULL, &pinned, NULL));
    assert_true(is_coarse_grained(address_of(KEEP(pinned))));
}

static void check_buffer_of_two_devices(bool is_managed) {
    use_both_devices((pi_device[2]){0}, (pi_queue[2]){0});
    const void *address = address_of(new_buffer(4, NULL));
    assert_int_equal(attributes_of(address).isManaged, is_managed);
    assert_true(is_coarse_grained(address));
}

TEST(hip_s_devices_share_pinned_memory_without_xnack) {
    check_buffer_of_two_devices(false);
}

TEST(hip_s_devices_share_managed_memory_with_xnack) {
    use_xnack();
    check_buffer_of_two_devices(true);
}

// ---- The application's last error ----

// With the queue's device current, as it is for most applications, no call follows the query.
static void poll_unfinished_work(void) {
    pi_event *filled = event_slot();
    OK(pi->piEnqueueMemBufferFill(queue, new_buffer(4, NULL), "x", 1, 0, 4, 0, NULL, filled));
    assert_int_not_equal(status_of(*filled), PI_EVENT_COMPLETE);
}

static void deselect(void) {
    select_device(-1);
}

TEST(hip_6_s_last_error_does_not_show_a_poll) {
    at_test_end(deselect);
    select_device(0);
    poll_unfinished_work();
    assert_int_equal(hipGetLastError(), hipSuccess);
}

TEST(hip_7_s_last_error_outlasts_a_poll_and_shows_no_expected_failure) {
    use_release(700);
    (void)hipGetLastError();
    FAILS(INVALID_VALUE, "no variable",
          pi->piextEnqueueDeviceGlobalVariableRead(queue, load_program("basic"), "gone", PI_TRUE, 1,
                                                   0, scratch(1), NO_EVENTS));
    assert_int_equal(hipGetLastError(), hipSuccess);
    assert_int_equal(hipSetDevice(99), hipErrorInvalidDevice);
    poll_unfinished_work();
    assert_int_equal(hipGetLastError(), hipErrorInvalidDevice);
}
