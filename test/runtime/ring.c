// Rings against a model on the host, with their mirrors and halos.
#include "rings.h"

// Elements that are unspecified are left out of the comparison.
static void check_rotations(size_t count, size_t element_size, pinion_ring_options options) {
    pinion_ring *ring = new_ring(count, element_size, options);
    const pinion_ring_info *info = pinion_ring_get_info(ring);
    assert_true(info->count == count && info->element_size == element_size &&
                info->period >= count);
    assert_true(info->period == count || (!options.wraps_exactly && !*info->copy_reason));
    const uint8_t *first = filled_with_noise(ring);
    const int64_t period = (int64_t)info->period;
    const int64_t steps[] = {1, -1, period + 3, -5, 0, (int64_t)count / 2, INT64_MIN, INT64_MAX};
    int64_t shift = 0;
    for (size_t s = 0; s < LENGTH(steps); ++s) {
        DONE(pinion_ring_rotate(ring, steps[s]));
        shift = (shift + steps[s] % period + period) % period;
        const uint8_t *now = downloaded(ring);
        size_t wrong = 0;
        for (size_t i = 0; i < count; ++i) {
            const size_t from = (i + (size_t)(period - shift)) % (size_t)period;
            wrong += from < count &&
                     memcmp(now + i * element_size, first + from * element_size, element_size) != 0;
        }
        assert_int_equal(wrong, 0);
    }
}

TEST(rings_of_any_shape_rotate_like_the_model) {
    open_managed(NULL);
    const size_t shapes[][2] = {{1, 1},    {4, 1},    {1000, 4}, {1024, 4},
                                {700, 12}, {5, 4099}, {3, 70001}};
    for (size_t i = 0; i < LENGTH(shapes); ++i) {
        check_rotations(shapes[i][0], shapes[i][1], (pinion_ring_options){0});
        check_rotations(shapes[i][0], shapes[i][1], (pinion_ring_options){.wraps_exactly = true});
    }
    check_rotations(1024, 4, (pinion_ring_options){.always_copies = true});
}

static size_t granularity_for_rings(void) {
    const pinion_ring_info *info = pinion_ring_get_info(new_ring(1, 1, (pinion_ring_options){0}));
    if (*info->copy_reason)
        skip_because("the device's rings copy");
    return info->period;
}

TEST(a_ring_copies_exactly_where_it_cannot_be_mapped_twice) {
    open_managed(NULL);
    pi_bool is_safe = PI_FALSE;
    OK(ext->pinionVirtualMemGetInfo(context, PINION_VIRTUAL_MEM_INFO_COHERENT_ALIASES,
                                    sizeof is_safe, &is_safe, NULL));
    const bool is_rdna =
        strncmp(ASK_TEXT(piDeviceGetInfo, device, PI_DEVICE_INFO_VERSION), "gfx11", 5) == 0;
    assert_false(is_rdna && is_safe);
    pinion_ring *ring = new_ring(10, 4, (pinion_ring_options){0});
    assert_contains(pinion_ring_get_info(ring)->copy_reason, is_safe   ? ""
                                                             : is_rdna ? "caches"
                                                                       : "no virtual memory");
    const uint64_t before = summary().total;
    DONE(pinion_ring_rotate(ring, 3));
    assert_int_equal(summary().total == before, is_safe);
    void *pointer = NULL;
    pi_mem buffer = NULL;
    DONE(pinion_ring_get_handle(ring, &pointer, &buffer));
    assert_true(is_safe ? pointer && !buffer : buffer && !pointer);
}

TEST(rings_are_whole_granules_and_whole_elements) {
    open_managed(NULL);
    const size_t granule = granularity_for_rings(), counts[] = {1, 2, 3, 5, 17};
    for (size_t i = 0; i < LENGTH(counts); ++i) {
        const uint64_t before = budget().in_use;
        pinion_ring *ring = new_ring(counts[i] * granule / 1024, 1024,
                                     (pinion_ring_options){.wraps_exactly = true});
        assert_string_equal(pinion_ring_get_info(ring)->copy_reason, "");
        assert_int_equal(budget().in_use - before, counts[i] * granule);
        const uint8_t *first = filled_with_noise(ring);
        DONE(pinion_ring_rotate(ring, -1));
        assert_memory_equal(downloaded(ring) + counts[i] * granule - 1024, first, 1024);
    }
    assert_int_equal(
        pinion_ring_get_info(new_ring(granule + 1, 1, (pinion_ring_options){0}))->period,
        2 * granule);
    assert_int_equal(pinion_ring_get_info(new_ring(1, 12, (pinion_ring_options){0}))->period,
                     granule / 4);
}

TEST(what_a_kernel_writes_past_the_period_is_read_at_the_start) {
    open_managed(NULL);
    const int period = (int)granularity_for_rings() / 4;
    pinion_ring *ring = new_ring((size_t)period, 4, (pinion_ring_options){0});
    pinion_program *program =
        program_of("kernel void put(global int *r, int i) { r[i] = 77; }"
                   "kernel void get(global int *r, global int *out) { *out = r[2]; }");
    pinion_memory *out = allocated(4, NULL);
    DONE(pinion_ring_rotate(ring, -5));
    DONE(pinion_run(program, "put", PINION_GRID(1),
                    PINION_ARGUMENTS(PINION_RING(ring), PINION_VALUE((int){period - 3}))));
    DONE(pinion_ring_rotate(ring, 5));
    DONE(pinion_run(program, "get", PINION_GRID(1),
                    PINION_ARGUMENTS(PINION_RING(ring), PINION_MEMORY(out))));
    assert_int_equal(*(int *)contents_of(out), 77);
}

TEST(a_queued_launch_keeps_its_rotation_and_its_ring) {
    open_managed(NULL);
    pinion_program *program =
        program_of("kernel void put(global int *r, int n) { *r = n; }"
                   "kernel void get(global int *r, global int4 *out) { *out = vload4(0, r); }");
    pinion_memory *out = allocated(16, NULL);
    pinion_ring *ring = NULL;
    DONE(pinion_ring_create(managed, 4, sizeof(int), NULL, &ring));
    pi_event gate = NULL;
    OK(ext->pinionUserEventCreate(pinion_device_get_context(managed), &gate));
    OK(pi->piEnqueueEventsWait(pinion_device_get_queue(managed), 1, &gate, NULL));
    for (int n = 1; n <= 3; ++n) {
        DONE(pinion_ring_rotate(ring, n == 1 ? 0 : 1));
        DONE(pinion_run(program, "put", PINION_GRID(1),
                        PINION_ARGUMENTS(PINION_RING(ring), PINION_VALUE(n))));
    }
    DONE(pinion_run(program, "get", PINION_GRID(1),
                    PINION_ARGUMENTS(PINION_RING(ring), PINION_MEMORY(out))));
    pinion_ring_release(ring);
    OK(pi->piEventSetStatus(gate, PI_EVENT_COMPLETE));
    OK(pi->piEventRelease(gate));
    assert_memory_equal(contents_of(out), ((int[]){3, 2, 1, 0}), 16);
}

TEST(only_a_transfer_touches_the_mirror) {
    open_managed(NULL);
    pinion_ring *ring = new_ring(4, 1, (pinion_ring_options){.wraps_exactly = true});
    char *mirror = NULL;
    DONE(pinion_ring_get_mirror(ring, (void **)&mirror));
    assert_memory_equal(mirror, "\0\0\0", 4);
    memcpy(mirror, (char[]){'a', 'b', 'c', 'd'}, 4);
    DONE(pinion_ring_upload(ring));
    DONE(pinion_ring_rotate(ring, 1));
    assert_memory_equal(mirror, "abcd", 4);
    assert_memory_equal(downloaded(ring), "dabc", 4);
}

static void check_halo(size_t size, size_t count, const size_t *indices) {
    pinion_ring *ring = new_ring(50, size, (pinion_ring_options){0});
    DONE(pinion_ring_rotate(ring, 7));
    uint8_t *model = filled_with_noise(ring), *packed_model = noise((2 * count + 1) * size);
    pinion_memory *packed = allocated((2 * count + 1) * size, packed_model);
    pinion_halo **halo = halo_slot();
    DONE(pinion_halo_create(managed, count, indices, halo));
    DONE(pinion_ring_gather(ring, *halo, packed, 1));
    DONE(pinion_ring_scatter(ring, *halo, packed, 1 + count));
    for (size_t i = 0; i < count; ++i) {
        memcpy(packed_model + (1 + i) * size, model + indices[i] * size, size);
        memcpy(model + indices[i] * size, packed_model + (1 + count + i) * size, size);
    }
    assert_memory_equal(contents_of(packed), packed_model, (2 * count + 1) * size);
    assert_memory_equal(downloaded(ring), model, 50 * size);
}

TEST(halos_gather_and_scatter_runs_and_strides) {
    open_managed(NULL);
    for (size_t size = 3; size <= 12; size += 9) {
        check_halo(size, 0, NULL);
        check_halo(size, 5, (size_t[]){47, 48, 49, 0, 1});
        check_halo(size, 5, (size_t[]){49, 0, 10, 20, 21});
    }
}

TEST(ring_calls_name_what_is_wrong) {
    open_managed(NULL);
    REFUSED(INVALID_BUFFER_SIZE, "empty", pinion_ring_create(managed, 0, 4, NULL, ring_slot()));
    REFUSED(INVALID_BUFFER_SIZE, "empty", pinion_ring_create(managed, 4, 0, NULL, ring_slot()));
    REFUSED(INVALID_BUFFER_SIZE, "larger",
            pinion_ring_create(managed, SIZE_MAX / 2, 4, NULL, ring_slot()));
    REFUSED(MEM_OBJECT_ALLOCATION_FAILURE, "do not fit",
            pinion_ring_create(managed, (size_t)1 << 50, 4, NULL, ring_slot()));
    pinion_halo **halo = halo_slot();
    pinion_memory *packed = allocated(11, NULL);
    DONE(pinion_halo_create(managed, 2, (size_t[]){9, 1}, halo));
    REFUSED(INVALID_VALUE, "index 9, but the ring has 9",
            pinion_ring_gather(new_ring(9, 4, (pinion_ring_options){0}), *halo, packed, 0));
    REFUSED(INVALID_VALUE, "has room for 2",
            pinion_ring_scatter(new_ring(10, 4, (pinion_ring_options){0}), *halo, packed, 1));
}
