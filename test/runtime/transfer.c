// Moving bytes and pixels to and from a managed device, directly and through pinned memory.
#include "managed.h"

static const pi_image_format rgba8 = {PI_IMAGE_CHANNEL_ORDER_RGBA,
                                      PI_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8};

static void check_buffer(void) {
    enum { SIZE = (9 << 20) + 3 }; // three pieces, when it is staged
    uint8_t *model = noise(SIZE);
    pinion_memory *buffer = allocated(SIZE, model);
    assert_true(memcmp(contents_of(buffer), model, SIZE) == 0);
    const uint8_t *patch = noise(100);
    uint8_t *back = scratch(120);
    DONE(pinion_write_part(buffer, patch, &PART({77}, {100})));
    DONE(pinion_read_part(buffer, back, &PART({67}, {120}, .is_async = true)));
    DONE(pinion_wait(managed, PINION_FOREVER));
    assert_memory_equal(back, (uint8_t *)memcpy(model + 77, patch, 100) - 10, 120);
}

// Writes a box from a wider and taller block of the host's.
static void check_image(size_t width, size_t height, size_t depth) {
    const size_t rows = height ?: 1, slices = depth ?: 1;
    uint32_t *model = (uint32_t *)noise(4 * width * rows * slices);
    pinion_memory **image = memory_slot();
    DONE(pinion_allocate_image(managed, rgba8, width, height, depth, model, image));
    const pinion_part part =
        PART({2, rows / 3, slices / 2}, {width - 3, rows - rows / 3, slices - slices / 2},
             4 * width, 4 * width * rows);
    const uint32_t *patch = (uint32_t *)noise(4 * width * rows * slices);
    DONE(pinion_write_part(*image, patch, &part));
    for (size_t z = 0; z < part.extent[2]; ++z)
        for (size_t y = 0; y < part.extent[1]; ++y)
            memcpy(&model[((z + slices / 2) * rows + y + rows / 3) * width + 2],
                   &patch[(z * rows + y) * width], 4 * part.extent[0]);
    assert_true(memcmp(contents_of(*image), model, 4 * width * rows * slices) == 0);
}

static void check_transfers(const char *settings, uint64_t reads_of_buffer) {
    open_managed(settings);
    check_buffer();
    pinion_profile_entry entries[2];
    DONE(pinion_device_get_profile(managed, 2, entries, NULL));
    assert_int_equal(entries[1].count, reads_of_buffer);
    check_image(9, 0, 0);
    check_image(1500, 1100, 0);
    check_image(7, 5, 4);
}

TEST(parts_of_buffers_and_images_arrive) {
    check_transfers(NULL, 2);
}

TEST(pinned_transfers_go_in_pieces_and_arrive_too) {
    check_transfers("pinned_transfers = true", 4);
}

TEST(buffers_are_filled_and_copied) {
    open_managed(NULL);
    pinion_memory *a = allocated(6, NULL), *b = allocated(6, "......");
    DONE(pinion_fill(a, "ab", 2));
    DONE(pinion_copy(b, 1, a, 3, 3));
    assert_memory_equal(contents_of(b), ".bab..", 6);
}

TEST(transfers_name_what_does_not_fit) {
    open_managed(NULL);
    pinion_memory *buffer = allocated(10, NULL), **image = memory_slot();
    char *host = scratch(100);
    DONE(pinion_allocate_image(managed, rgba8, 4, 3, 0, NULL, image));
    REFUSED(INVALID_VALUE, "11 bytes from 0 on run past the 10 of the buffer",
            pinion_read(buffer, host, 11));
    REFUSED(INVALID_VALUE, "run past", pinion_write_part(buffer, host, &PART({SIZE_MAX}, {2})));
    REFUSED(INVALID_VALUE, "host is null", pinion_read(buffer, NULL, 1));
    REFUSED(INVALID_VALUE, "the image has 48 bytes", pinion_read(*image, host, 47));
    REFUSED(INVALID_VALUE, "in dimension 1", pinion_read_part(*image, host, &PART({0, 2}, {1, 2})));
    REFUSED(INVALID_VALUE, "row_pitch is 15",
            pinion_read_part(*image, host, &PART({0}, {4, 2}, 15)));
    REFUSED(INVALID_MEM_OBJECT, "source is an image", pinion_copy(buffer, 0, *image, 0, 1));
    REFUSED(INVALID_BUFFER_SIZE, "0 bytes", pinion_allocate(managed, 0, NULL, memory_slot()));
    REFUSED(INVALID_IMAGE_SIZE, "no pixels",
            pinion_allocate_image(managed, rgba8, 0, 1, 0, NULL, memory_slot()));
    DONE(pinion_read(buffer, NULL, 0));
}
