// Images as the host sees them: shapes, pitches and transfers.
#include "images.h"

TEST(an_image_describes_itself) {
    const pi_image_desc shapes[] = {shape(5, 0, 0), shape(5, 3, 0), shape(5, 3, 2)};
    for (size_t s = 0; s < LENGTH(shapes); ++s) {
        pi_mem image = new_image(FORMAT(RGBA, HALF_FLOAT), shapes[s], NULL);
        assert_int_equal(ASK(pi_image_format, piMemImageGetInfo, image, PI_IMAGE_INFO_FORMAT)
                             .image_channel_data_type,
                         PI_IMAGE_CHANNEL_TYPE_HALF_FLOAT);
        assert_int_equal(ASK(size_t, piMemImageGetInfo, image, PI_IMAGE_INFO_ELEMENT_SIZE), 8);
        assert_int_equal(ASK(size_t, piMemImageGetInfo, image, PI_IMAGE_INFO_WIDTH), 5);
        assert_int_equal(ASK(size_t, piMemImageGetInfo, image, PI_IMAGE_INFO_HEIGHT),
                         shapes[s].image_height);
        assert_int_equal(ASK(size_t, piMemImageGetInfo, image, PI_IMAGE_INFO_DEPTH),
                         shapes[s].image_depth);
        assert_true(ASK(size_t, piMemImageGetInfo, image, PI_IMAGE_INFO_ROW_PITCH) >= 40);
        assert_int_equal(ASK(size_t, piMemImageGetInfo, image, PI_IMAGE_INFO_SLICE_PITCH) >= 120,
                         s == 2);
    }
}

TEST(an_image_is_made_from_pitched_host_memory) {
    require_images();
    const pi_mem_flags modes[] = {PI_MEM_FLAGS_HOST_PTR_COPY, PI_MEM_FLAGS_HOST_PTR_USE,
                                  PI_MEM_FLAGS_HOST_PTR_COPY | PI_MEM_FLAGS_HOST_PTR_ALLOC};
    for (size_t m = 0; m < LENGTH(modes); ++m) {
        pi_image_desc desc = shape(1, 2, 2);
        desc.image_row_pitch = 8;
        desc.image_slice_pitch = 24;
        pi_mem image = NULL;
        void *host = memcpy(scratch(48), "aaaa....bbbb............cccc....dddd............", 48);
        OK(pi->piMemImageCreate(context, modes[m], &BYTES, &desc, host, &image));
        assert_memory_equal(read_image(KEEP(image)), "aaaabbbbccccdddd", 16);
    }
}

TEST(boxes_of_pixels_are_written_copied_filled_and_read) {
    pi_mem volume = new_image(BYTES, shape(2, 2, 2), "................................");
    OK(pi->piEnqueueMemImageWrite(queue, volume, PI_FALSE, &(Origin){1, 0, 0}, &(Region){1, 2, 2},
                                  5, 11, "aaaa-bbbb--cccc-dddd", NO_EVENTS));
    OK(pi->piEnqueueMemImageFill(queue, volume, (uint32_t[]){'f', 'i', 'l', 'l'},
                                 (size_t[]){0, 1, 0}, (size_t[]){1, 1, 2}, NO_EVENTS));
    OK(pi->piEnqueueMemImageCopy(queue, volume, volume, &(Origin){1, 1, 1}, &(Origin){0},
                                 &(Region){1, 1, 1}, NO_EVENTS));
    assert_memory_equal(read_image(volume), "ddddaaaafillbbbb....ccccfilldddd", 32);

    pi_mem plane = new_image(BYTES, shape(3, 2, 0), "000011112222333344445555");
    OK(pi->piEnqueueMemImageCopy(queue, volume, plane, &(Origin){1, 0, 1}, &(Origin){2, 0, 0},
                                 &(Region){1, 2, 1}, NO_EVENTS));
    char got[] = "------------------";
    OK(pi->piEnqueueMemImageRead(queue, plane, PI_TRUE, &(Origin){1, 0, 0}, &(Region){2, 2, 1}, 10,
                                 0, got, NO_EVENTS));
    assert_string_equal(got, "1111cccc--4444dddd");

    pi_mem line = new_image(BYTES, shape(3, 0, 0), "000011112222");
    OK(pi->piEnqueueMemImageWrite(queue, line, PI_TRUE, &(Origin){1, 0, 0}, &(Region){1, 1, 1}, 0,
                                  0, "wwww", NO_EVENTS));
    assert_memory_equal(read_image(line), "0000wwww2222", 12);
}

TEST(creating_an_image_checks_its_arguments) {
    require_images();
    pi_mem made = NULL;
    pi_image_desc desc = shape(4, 4, 0);
#define CREATE(format, description)                                                              \
    pi->piMemImageCreate(context, PI_MEM_FLAGS_HOST_PTR_COPY, format, description, scratch(256), \
                         &made)
    FAILS(INVALID_IMAGE_FORMAT_DESCRIPTOR, "format is null", CREATE(NULL, &desc));
    FAILS(INVALID_IMAGE_DESCRIPTOR, "desc is null", CREATE(&BYTES, NULL));
    FAILS(INVALID_IMAGE_FORMAT_DESCRIPTOR, "0x1",
          CREATE((&(pi_image_format){1, PI_IMAGE_CHANNEL_TYPE_FLOAT}), &desc));
    FAILS(INVALID_IMAGE_FORMAT_DESCRIPTOR, "8-bit", CREATE(&FORMAT(BGRA, FLOAT), &desc));
    FAILS(IMAGE_FORMAT_NOT_SUPPORTED, "packed", CREATE(&FORMAT(RGB, UNORM_SHORT_565), &desc));
    desc.image_row_pitch = 12;
    FAILS(INVALID_IMAGE_DESCRIPTOR, "at least 16", CREATE(&BYTES, &desc));
    desc = shape(0, 4, 0);
    FAILS(INVALID_IMAGE_SIZE, "width is 0", CREATE(&BYTES, &desc));
    desc = shape(4, DEVICE_INFO(size_t, IMAGE2D_MAX_HEIGHT) + 1, 0);
    FAILS(INVALID_IMAGE_SIZE, "height", CREATE(&BYTES, &desc));
    desc.image_type = PI_MEM_TYPE_IMAGE_CUBEMAP;
    FAILS(UNSUPPORTED_FEATURE, "image_type", CREATE(&BYTES, &desc));
    desc.image_type = PI_MEM_TYPE_BUFFER;
    FAILS(INVALID_IMAGE_DESCRIPTOR, "image_type", CREATE(&BYTES, &desc));
    assert_null(made);
}

TEST(image_commands_check_their_arguments) {
    const uint8_t *pixels = noise(64);
    pi_mem image = new_image(BYTES, shape(4, 4, 0), pixels), buffer = new_buffer(64, NULL);
    Origin zero = {0};
    Region two = {2, 2, 1};
#define WRITE(mem, origin, region, row_pitch)                                                   \
    pi->piEnqueueMemImageWrite(queue, mem, PI_TRUE, origin, region, row_pitch, 0, scratch(256), \
                               NO_EVENTS)
    FAILS(INVALID_VALUE, "has 4x4x1", WRITE(image, (&(Origin){3, 0, 0}), &two, 0));
    FAILS(INVALID_VALUE, "has 4x4x1", WRITE(image, (&(Origin){0, SIZE_MAX, 0}), &two, 0));
    FAILS(INVALID_VALUE, "has 4x4x1", WRITE(image, &zero, (&(Region){2, 2, 2}), 0));
    FAILS(INVALID_VALUE, "row pitch", WRITE(image, &zero, &two, 7));
    FAILS(INVALID_MEM_OBJECT, "a buffer, not an image", WRITE(buffer, &zero, &two, 0));
    FAILS(INVALID_MEM_OBJECT, "an image, not a buffer",
          pi->piEnqueueMemBufferFill(queue, image, "x", 1, 0, 1, NO_EVENTS));
    FAILS(INVALID_VALUE, "color is null",
          pi->piEnqueueMemImageFill(queue, image, NULL, (size_t[]){0, 0, 0}, (size_t[]){1, 1, 1},
                                    NO_EVENTS));
    FAILS(
        MEM_COPY_OVERLAP, "overlap",
        pi->piEnqueueMemImageCopy(queue, image, image, &zero, &(Origin){1, 1, 0}, &two, NO_EVENTS));
    FAILS(IMAGE_FORMAT_MISMATCH, "type",
          pi->piEnqueueMemImageCopy(queue,
                                    new_image(FORMAT(RGBA, UNORM_INT8), shape(4, 4, 0), NULL),
                                    image, &zero, &zero, &two, NO_EVENTS));
    assert_memory_equal(read_image(image), pixels, 64);
}

TEST(kernels_see_an_image_s_shape_and_write_in_one_and_three_dimensions) {
    pi_mem line = new_image(FORMAT(RGBA, SIGNED_INT8), shape(3, 0, 0), NULL);
    pi_mem volume = new_image(FORMAT(RGBA, SIGNED_INT8), shape(3, 4, 2), NULL),
           out = new_buffer(28, NULL);
    pi_program program = load_program("images");
    pi_kernel kernel = kernel_of(program, "describe");
    FAILS(INVALID_ARG_VALUE, "cannot take a buffer",
          pi->piextKernelSetArgMemObj(kernel, 0, NULL, &out));
    FAILS(INVALID_ARG_VALUE, "cannot take an image",
          pi->piextKernelSetArgMemObj(kernel, 1, NULL, &volume));
    FAILS(INVALID_ARG_VALUE, "image3d_t", pi->piextKernelSetArgMemObj(kernel, 0, NULL, &line));
    set_mem(kernel, 0, volume);
    set_mem(kernel, 1, out);
    launch(kernel, 1, 0);
    assert_memory_equal(
        read_buffer(out),
        ((int[]){3, 4, 2, 0, 24, PI_IMAGE_CHANNEL_ORDER_RGBA, PI_IMAGE_CHANNEL_TYPE_SIGNED_INT8}),
        28);

    kernel = kernel_of(program, "write_coordinates");
    set_mem(kernel, 0, line);
    set_mem(kernel, 1, volume);
    OK(pi->piEnqueueKernelLaunch(queue, kernel, 3, NULL, (size_t[]){3, 4, 2}, NULL, NO_EVENTS));
    assert_memory_equal(read_image(line), "\1\1\1\1\2\1\1\1\3\1\1\1", 12);
    const uint8_t *got = read_image(volume);
    for (size_t i = 0; i < 24; ++i)
        assert_memory_equal(got + 4 * i, ((uint8_t[]){i % 3, i / 3 % 4, i / 12, 0}), 4);
}

// Appends `count` parameters or terms to `text`, which ends at `end`. Each has its number for %u.
static char *repeat(char *end, const char *text, pi_uint32 count) {
    for (pi_uint32 i = 0; i < count; ++i)
        end += sprintf(end, text, i);
    return end;
}

TEST(a_kernel_takes_as_many_images_and_samplers_as_the_device_reports) {
    require_images();
    if (strcmp(plugin->name, "opencl") == 0)
        skip_because("an OpenCL driver need not reach all of its limits at once");
    const pi_uint32 read = DEVICE_INFO(pi_uint32, MAX_READ_IMAGE_ARGS),
                    written = DEVICE_INFO(pi_uint32, MAX_WRITE_IMAGE_ARGS),
                    samplers = DEVICE_INFO(pi_uint32, MAX_SAMPLERS);
    if (DEVICE_INFO(size_t, MAX_PARAMETER_SIZE) > 1024)
        assert_true(read >= 128 && written >= 64 && samplers >= 16); // OpenCL's least
    char *source = scratch(64 * (size_t)(read + written + samplers) + 256);
    char *end = repeat(source, "kernel void sum(global uint *out", 1);
    end = repeat(end, ", read_only image2d_t r%u", read);
    end = repeat(end, ", write_only image2d_t w%u", written);
    end = repeat(end, ", sampler_t s%u", samplers);
    end += sprintf(end, ") { *out = read_imageui(r%u, s%u, (int2)0).x", read - 1, samplers - 1);
    end = repeat(end, " + get_image_width(r%u)", read);
    end = repeat(end, " + get_image_height(w%u)", written);
    repeat(end, "; }", 1);

    pi_kernel kernel = build_kernel(source, "", "sum");
    pi_mem out = new_buffer(4, NULL), wide = new_image(BYTES, shape(3, 1, 0), "a..........."),
           tall = new_image(BYTES, shape(1, 1000, 0), NULL);
    pi_sampler sampler = NULL;
    OK(pi->piSamplerCreate(context,
                           (pi_sampler_properties[]){PI_SAMPLER_PROPERTIES_NORMALIZED_COORDS, 0, 0},
                           &sampler));
    KEEP(sampler);
    set_mem(kernel, 0, out);
    for (pi_uint32 i = 0; i < read + written; ++i)
        set_mem(kernel, 1 + i, i < read ? wide : tall);
    for (pi_uint32 i = 0; i < samplers; ++i)
        OK(pi->piextKernelSetArgSampler(kernel, 1 + read + written + i, &sampler));
    launch(kernel, 1, 0);
    assert_int_equal(*(uint32_t *)read_buffer(out), 'a' + 3 * read + 1000 * written);
}
