// The memory budget, the pool, and tile plans.
#include "managed.h"

#include <math.h>

#define MIB ((size_t)1 << 20)

TEST(use_peak_and_pool_are_counted) {
    open_managed("headroom_mib = 3");
    pinion_memory *first = NULL, *second = NULL;
    DONE(pinion_allocate(managed, 1000, NULL, &first));
    DONE(pinion_allocate(managed, 500, NULL, &second));
    pinion_memory_release(first);
    const pinion_budget now = budget();
    assert_true(now.headroom == 3 * MIB && now.in_use == 500 && now.peak == 1500 &&
                now.pooled == 1000);
    assert_in_range(now.available, MIB, now.total - now.headroom - 500);

    DONE(pinion_allocate(managed, 1000, NULL, &first));
    assert_true(budget().pooled == 0 && budget().peak == 1500);
    assert_non_null(pinion_memory_get_handle(first));
    pinion_memory_release(first); // which others may still be using
    pinion_memory_release(second);
    assert_true(budget().in_use == 0 && budget().pooled == 500);
    DONE(pinion_device_trim(managed));
    assert_int_equal(budget().pooled, 0);
}

TEST(the_pool_holds_no_more_than_the_peak) {
    open_managed(NULL);
    for (size_t size = 1000; size < 1100; ++size) {
        pinion_memory *memory = NULL;
        DONE(pinion_allocate(managed, size, NULL, &memory));
        pinion_memory_release(memory);
        assert_in_range(budget().pooled, size, budget().peak);
    }
}

TEST(the_pool_holds_much_only_of_sizes_that_recur) {
    open_managed(NULL);
    const uint64_t pooled[] = {30 * MIB + 29 * MIB, 30 * MIB + 29 * MIB + 28 * MIB};
    for (int round = 0; round < 2; ++round) {
        pinion_memory *blocks[3] = {NULL};
        for (size_t i = 0; i < LENGTH(blocks); ++i)
            DONE(pinion_allocate(managed, (28 + i) * MIB, NULL, &blocks[i]));
        for (size_t i = 0; i < LENGTH(blocks); ++i)
            pinion_memory_release(blocks[i]);
        assert_int_equal(budget().pooled, pooled[round]);
    }
}

TEST(a_headroom_above_the_total_leaves_nothing) {
    open_managed("headroom_mib = 1000000000");
    assert_int_equal(budget().available, 0);
    REFUSED(MEM_OBJECT_ALLOCATION_FAILURE, "where 0 are available",
            pinion_allocate(managed, 1, NULL, memory_slot()));
    REFUSED(MEM_OBJECT_ALLOCATION_FAILURE, "headroom",
            pinion_ring_create(managed, 1, 1, NULL, ring_slot()));
    REFUSED(MEM_OBJECT_ALLOCATION_FAILURE, "even a tile of 1x1",
            pinion_plan_tiles(managed, &PICTURE(9, 9, 1),
                              &(pinion_tile_plan){sizeof(pinion_tile_plan)}));
}

TEST(sizes_that_overflow_do_not_fit) {
    open_managed(NULL);
    DONE(pinion_picture_fits(managed, &PICTURE(100, 100, 16, 2.5, 1000)));
    const pinion_picture huge[] = {PICTURE((size_t)1 << 32, (size_t)1 << 32, 1),
                                   PICTURE(4, 4, (size_t)1 << 60), PICTURE(4, 4, 4, 1e300),
                                   PICTURE(4, 4, 4, 1, UINT64_MAX - 8)};
    const char *causes[] = {"its images have at most", "largest allocation", "are available",
                            "are available"};
    for (size_t i = 0; i < LENGTH(huge); ++i)
        REFUSED(MEM_OBJECT_ALLOCATION_FAILURE, causes[i], pinion_picture_fits(managed, &huge[i]));
    REFUSED(INVALID_VALUE, "factor is nan", pinion_picture_fits(managed, &PICTURE(4, 4, 4, NAN)));
    REFUSED(INVALID_VALUE, "empty", pinion_picture_fits(managed, &PICTURE(0, 4, 4)));
    REFUSED(MEM_OBJECT_ALLOCATION_FAILURE, "do not fit",
            pinion_allocate(managed, SIZE_MAX, NULL, memory_slot()));
}

static void check_side(size_t input, size_t input_size, size_t output, size_t output_size,
                       size_t length, const pinion_picture *picture) {
    assert_true(output_size > 0 && input + input_size <= length && input % picture->alignment == 0);
    assert_true(input == 0 || input + picture->overlap <= output);
    assert_true(input + input_size == length ||
                output + output_size + picture->overlap <= input + input_size);
}

TEST(tiles_fit_overlap_and_cover_each_pixel_once) {
    open_managed(NULL);
    // On the host, what is available changes by the moment. A tile of 50x50 takes half of it.
    const double factor = (double)budget().available / 5000;
    size_t tiled = 0;
    for (int round = 0; round < 200; ++round) {
        const pinion_picture picture = PICTURE(1 + random_below(300), 1 + random_below(300), 1,
                                               factor, 0, random_below(16), 1 + random_below(5));
        pinion_tile_plan plan = {sizeof plan};
        DONE(pinion_plan_tiles(managed, &picture, &plan));
        assert_in_range(plan.max_width * plan.max_height, 1, 7500);
        assert_true(plan.count == 1 || picture.width * picture.height > 2500);
        tiled += plan.count > 1;
        uint8_t *covered = scratch(picture.width * picture.height);
        for (size_t i = 0; i < plan.count; ++i) {
            const pinion_tile tile = pinion_plan_get_tile(&plan, i);
            const pinion_rectangle in = tile.input, out = tile.output;
            assert_true(in.width <= plan.max_width && in.height <= plan.max_height);
            check_side(in.x, in.width, out.x, out.width, picture.width, &picture);
            check_side(in.y, in.height, out.y, out.height, picture.height, &picture);
            for (size_t p = 0; p < out.width * out.height; ++p)
                ++covered[(out.y + p / out.width) * picture.width + out.x + p % out.width];
        }
        assert_int_equal(strspn((char *)covered, "\1"), picture.width * picture.height);
        assert_int_equal(pinion_plan_get_tile(&plan, plan.count).input.width, 0);
    }
    assert_in_range(tiled, 100, 199);
}
