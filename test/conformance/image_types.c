// Image arrays and image buffers, and copies between images of different types.
#include "images.h"

#define SIZE_OF(image, what) ASK(size_t, piMemImageGetInfo, image, what)

static pi_result try_create(pi_mem_flags flags, pi_image_desc desc, void *host) {
    pi_mem made = NULL;
    const pi_result result = pi->piMemImageCreate(context, flags, &BYTES, &desc, host, &made);
    if (made)
        KEEP(made);
    return result;
}

TEST(an_image_array_describes_itself) {
    pi_mem lines = new_image(BYTES, array_shape(5, 0, 4), NULL);
    assert_int_equal(SIZE_OF(lines, PI_IMAGE_INFO_WIDTH), 5);
    assert_int_equal(SIZE_OF(lines, PI_IMAGE_INFO_HEIGHT), 0);
    assert_int_equal(SIZE_OF(lines, IMAGE_INFO_ARRAY_SIZE), 4);
    assert_int_equal(SIZE_OF(lines, PI_IMAGE_INFO_SLICE_PITCH),
                     SIZE_OF(lines, PI_IMAGE_INFO_ROW_PITCH));

    pi_mem planes = new_image(BYTES, array_shape(5, 3, 2), NULL);
    assert_int_equal(SIZE_OF(planes, PI_IMAGE_INFO_HEIGHT), 3);
    assert_int_equal(SIZE_OF(planes, PI_IMAGE_INFO_DEPTH), 0);
    assert_int_equal(SIZE_OF(planes, IMAGE_INFO_ARRAY_SIZE), 2);
    assert_int_equal(SIZE_OF(planes, PI_IMAGE_INFO_SLICE_PITCH),
                     3 * SIZE_OF(planes, PI_IMAGE_INFO_ROW_PITCH));
}

TEST(an_image_array_is_made_from_pitched_host_memory) {
    require_images();
    for (int use = 0; use < 2; ++use) {
        const pi_mem_flags flags = use ? PI_MEM_FLAGS_HOST_PTR_USE : PI_MEM_FLAGS_HOST_PTR_COPY;
        pi_image_desc shapes[] = {array_shape(1, 0, 4), array_shape(1, 2, 2)};
        const char *hosts[] = {"aaaa....bbbb....cccc....dddd....",
                               "aaaa....bbbb............cccc....dddd............"};
        shapes[0].image_slice_pitch = shapes[0].image_row_pitch = shapes[1].image_row_pitch = 8;
        shapes[1].image_slice_pitch = 24;
        for (size_t s = 0; s < LENGTH(shapes); ++s) {
            pi_mem image = NULL;
            void *host = memcpy(scratch(48), hosts[s], strlen(hosts[s]));
            OK(pi->piMemImageCreate(context, flags, &BYTES, &shapes[s], host, &image));
            assert_memory_equal(read_image(KEEP(image)), "aaaabbbbccccdddd", 16);
        }
    }
}

TEST(the_slice_pitch_steps_between_the_layers_of_a_1d_array) {
    pi_image_desc desc = array_shape(2, 0, 3);
    desc.image_slice_pitch = 16;
    pi_mem lines = new_image(BYTES, desc, "00001111........22223333........44445555........");
    OK(pi->piEnqueueMemImageWrite(queue, lines, PI_FALSE, &(Origin){1, 1, 0}, &(Region){1, 2, 1}, 4,
                                  12, "aaaa--------bbbb", NO_EVENTS));
    OK(pi->piEnqueueMemImageFill(queue, lines, (uint32_t[]){'f', 'i', 'l', 'l'},
                                 (size_t[]){0, 0, 0}, (size_t[]){1, 2, 1}, NO_EVENTS));
    assert_memory_equal(read_image(lines), "fill1111fillaaaa4444bbbb", 24);

    char got[] = "------------";
    OK(pi->piEnqueueMemImageRead(queue, lines, PI_TRUE, &(Origin){1, 0, 0}, &(Region){1, 2, 1}, 8,
                                 0, got, NO_EVENTS));
    assert_string_equal(got, "1111----aaaa");
    FAILS(INVALID_VALUE, "slice pitch 4",
          pi->piEnqueueMemImageRead(queue, lines, PI_TRUE, &(Origin){0}, &(Region){2, 1, 1}, 0, 4,
                                    got, NO_EVENTS));
}

TEST(pixels_are_copied_between_every_two_types_of_image) {
    enum { WIDTH = 4, TYPES = 6, MOST_BYTES = 4 * WIDTH * 3 * 2 };
    // The last row of each, with its layer.
    const Origin last_rows[TYPES] = {{0}, {0}, {0, 2, 0}, {0, 2, 0}, {0, 2, 1}, {0, 2, 1}};
    pi_mem images[2][TYPES];
    uint8_t *models[2][TYPES];
    for (size_t side = 0; side < 2; ++side) {
        for (size_t t = 0; t < TYPES; ++t) {
            models[side][t] = noise(MOST_BYTES);
            const pi_image_desc shapes[TYPES] = {
                buffer_shape(WIDTH, t == 0 ? new_buffer(MOST_BYTES, models[side][t]) : NULL),
                shape(WIDTH, 0, 0),
                array_shape(WIDTH, 0, 3),
                shape(WIDTH, 3, 0),
                array_shape(WIDTH, 3, 2),
                shape(WIDTH, 3, 2)};
            images[side][t] = new_image(BYTES, shapes[t], t == 0 ? NULL : models[side][t]);
        }
    }
    for (size_t from = 0; from < TYPES; ++from) {
        for (size_t to = 0; to < TYPES; ++to) {
            Origin source = last_rows[from], target = last_rows[to];
            source.x = 2;
            target.x = 1;
            OK(pi->piEnqueueMemImageCopy(queue, images[0][from], images[1][to], &source, &target,
                                         &(Region){2, 1, 1}, NO_EVENTS));
            const size_t target_row = (target.z * 3 + target.y) * WIDTH;
            memcpy(models[1][to] + 4 * (target_row + target.x),
                   models[0][from] + 4 * ((source.z * 3 + source.y) * WIDTH + source.x), 8);
            assert_memory_equal(read_image(images[1][to]), models[1][to], 4 * (target_row + WIDTH));
        }
    }
}

TEST(an_image_buffer_shares_its_buffer_s_bytes_and_outlives_its_handle) {
    require_images();
    skip_if_driver_has(REFUSES_IMAGE_OVER_SUB_BUFFER);
    const size_t alignment = DEVICE_INFO(pi_uint32, MEM_BASE_ADDR_ALIGN) / 8;
    pi_mem whole = new_buffer(alignment + 16, NULL), part = NULL;
    OK(pi->piMemBufferPartition(whole, 0, PI_BUFFER_CREATE_TYPE_REGION,
                                &(pi_buffer_region_struct){alignment, 16}, &part));
    pi_mem image = new_image(BYTES, buffer_shape(3, part), NULL);
    OK(pi->piMemRelease(part));
    OK(pi->piEnqueueMemBufferWrite(queue, whole, PI_FALSE, alignment, 16, "0000111122223333",
                                   NO_EVENTS));
    assert_memory_equal(read_image(image), "000011112222", 12);
    OK(pi->piEnqueueMemImageFill(queue, image, (uint32_t[]){'f', 'i', 'l', 'l'},
                                 (size_t[]){1, 0, 0}, (size_t[]){2, 1, 1}, NO_EVENTS));
    assert_memory_equal((char *)read_buffer(whole) + alignment, "0000fillfill3333", 16);

    pi_mem other = new_image(BYTES, buffer_shape(alignment / 4 + 2, whole), NULL);
    FAILS(MEM_COPY_OVERLAP, "overlap",
          pi->piEnqueueMemImageCopy(queue, other, image, &(Origin){alignment / 4, 0, 0},
                                    &(Origin){1, 0, 0}, &(Region){2, 1, 1}, NO_EVENTS));
}

TEST(creating_image_arrays_and_image_buffers_checks_the_arguments) {
    require_images();
    const size_t most_layers = DEVICE_INFO(size_t, IMAGE_MAX_ARRAY_SIZE);
    const size_t most_pixels = DEVICE_INFO(size_t, IMAGE_MAX_BUFFER_SIZE);
    assert_true(most_layers >= 2048 && most_pixels >= 65536); // OpenCL's least
    OK(try_create(0, array_shape(1, 1, most_layers), NULL));
    FAILS(INVALID_IMAGE_SIZE, "array size",
          try_create(0, array_shape(1, 0, most_layers + 1), NULL));
    FAILS(INVALID_IMAGE_SIZE, "array size is 0", try_create(0, array_shape(1, 1, 0), NULL));

    pi_mem buffer = new_buffer(16, NULL);
    FAILS(INVALID_IMAGE_SIZE, "width", try_create(0, buffer_shape(most_pixels + 1, buffer), NULL));
    FAILS(INVALID_IMAGE_DESCRIPTOR, "the buffer has 16",
          try_create(0, buffer_shape(5, buffer), NULL));
    FAILS(INVALID_IMAGE_DESCRIPTOR, "no buffer", try_create(0, buffer_shape(1, NULL), NULL));
    FAILS(INVALID_IMAGE_DESCRIPTOR, "no buffer",
          try_create(0, buffer_shape(1, new_image(BYTES, shape(4, 0, 0), NULL)), NULL));
    FAILS(INVALID_VALUE, "flags",
          try_create(PI_MEM_FLAGS_HOST_PTR_COPY, buffer_shape(1, buffer), "text"));
    FAILS(MISALIGNED_SUB_BUFFER_OFFSET, "origin 2",
          try_create(0, buffer_shape(1, new_sub_buffer(buffer, 2, 8)), NULL));
    pi_image_desc plane = shape(2, 2, 0);
    plane.buffer = buffer;
    FAILS(INVALID_IMAGE_DESCRIPTOR, "buffer must be null", try_create(0, plane, NULL));
}

TEST(kernels_read_write_and_measure_image_arrays_and_image_buffers) {
    enum { WIDTH = 5, HEIGHT = 3, LAYERS = 2, BYTE_COUNT = 4 * WIDTH * HEIGHT * LAYERS };
    const struct {
        const char *kernel;
        pi_image_desc desc;
        size_t grid[3];
        uint32_t sizes[3];
    } cases[] = {
        {"add_1d_buffer", buffer_shape(WIDTH, NULL), {WIDTH, 1, 1}, {WIDTH}},
        {"add_1d_array", array_shape(WIDTH, 0, HEIGHT), {WIDTH, HEIGHT, 1}, {WIDTH, HEIGHT}},
        {"add_2d_array",
         array_shape(WIDTH, HEIGHT, LAYERS),
         {WIDTH, HEIGHT, LAYERS},
         {WIDTH, HEIGHT, LAYERS}},
    };
    require_images();
    pi_program program = load_program("images");
    for (size_t c = 0; c < LENGTH(cases); ++c) {
        const uint8_t *pixels = noise(BYTE_COUNT);
        pi_kernel kernel = kernel_of(program, cases[c].kernel);
        FAILS(INVALID_ARG_VALUE, "cannot take an image2d_t",
              pi->piextKernelSetArgMemObj(kernel, 0, NULL,
                                          &(pi_mem){new_image(BYTES, shape(1, 1, 0), NULL)}));
        pi_mem images[2];
        for (pi_uint32 i = 0; i < 2; ++i) {
            pi_image_desc desc = cases[c].desc;
            if (desc.image_type == PI_MEM_TYPE_IMAGE1D_BUFFER)
                desc.buffer = new_buffer(BYTE_COUNT, pixels);
            images[i] = new_image(BYTES, desc, desc.buffer ? NULL : pixels);
            set_mem(kernel, i, images[i]);
        }
        OK(pi->piEnqueueKernelLaunch(queue, kernel, 3, NULL, cases[c].grid, NULL, NO_EVENTS));
        const uint8_t *got = read_image(images[1]);
        for (size_t i = 0; i < 4 * cases[c].grid[0] * cases[c].grid[1] * cases[c].grid[2]; ++i)
            assert_int_equal(got[i], pixels[i] / 2 + (i % 4 < 3 ? cases[c].sizes[i % 4] : 0));
    }
}
