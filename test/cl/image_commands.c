// Mapping images, and copying between images and buffers.
#include "images.h"

enum { MOST_BYTES = 1024 };

// A box within a shape: all but its first pixel, row and slice, where it has several.
typedef struct {
    size_t origin[3];
    size_t region[3];
} Box;

static Box inner_box(const struct Shape *shape) {
    Box box;
    for (size_t d = 0; d < 3; ++d) {
        box.origin[d] = shape->region[d] > 1;
        box.region[d] = shape->region[d] - box.origin[d];
    }
    return box;
}

// Where a row of the box is in a tightly packed image.
static size_t offset_of_row(const struct Shape *shape, const Box *box, size_t row) {
    const size_t y = box->origin[1] + row % box->region[1];
    const size_t z = box->origin[2] + row / box->region[1];
    return 4 * ((z * shape->region[1] + y) * shape->region[0] + box->origin[0]);
}

static void check_pixels(cl_mem image, const struct Shape *shape, const uint8_t *expected) {
    const size_t *region = shape->region;
    uint8_t *got = scratch(MOST_BYTES);
    CL_OK(clEnqueueReadImage(cl.queue, image, CL_TRUE, AT(0), region, 0, 0, got, NO_EVENTS));
    assert_memory_equal(got, expected, 4 * region[0] * region[1] * region[2]);
}

static void check_mapping(const struct Shape *shape, cl_mem_flags flags) {
    const bool is_1d_array = shape->desc.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    const bool has_slices = is_1d_array || shape->region[2] > 1;
    cl_image_desc desc = shape->desc;
    uint8_t *host = flags & CL_MEM_USE_HOST_PTR ? scratch(MOST_BYTES) : NULL;
    desc.image_row_pitch = host ? 32 : 0;
    desc.image_slice_pitch = !host || !has_slices ? 0 : is_1d_array ? 32 : 160;
    cl_mem image = cl_new_image(flags, desc, host);
    uint8_t *model = noise(MOST_BYTES);
    CL_OK(clEnqueueWriteImage(cl.queue, image, CL_TRUE, AT(0), shape->region, 0, 0, model,
                              NO_EVENTS));

    const Box box = inner_box(shape);
    size_t row_pitch = 0, slice_pitch = 1;
    cl_event gate = CL_NEW(clCreateUserEvent, cl.context), done = NULL;
    uint8_t *mapped =
        CL_MAKE(clEnqueueMapImage, cl.queue, image, CL_FALSE, CL_MAP_READ | CL_MAP_WRITE,
                box.origin, box.region, &row_pitch, &slice_pitch, 1, &gate, &done);
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CL_OK(clWaitForEvents(1, &done));
    assert_int_equal(CL_ASK(cl_command_type, clGetEventInfo, CL_KEEP(done), CL_EVENT_COMMAND_TYPE),
                     CL_COMMAND_MAP_IMAGE);
    assert_int_equal(CL_ASK(cl_uint, clGetMemObjectInfo, image, CL_MEM_MAP_COUNT), 1);
    assert_int_equal(slice_pitch != 0, has_slices);
    if (host) {
        assert_int_equal(row_pitch, desc.image_row_pitch);
        assert_int_equal(slice_pitch, desc.image_slice_pitch);
        assert_ptr_equal(mapped, host + 4 + 32 * box.origin[1] + 160 * box.origin[2]);
    }
    for (size_t row = 0; row < box.region[1] * box.region[2]; ++row) {
        uint8_t *expected = model + offset_of_row(shape, &box, row);
        uint8_t *got = mapped + (is_1d_array ? row * slice_pitch
                                             : row % box.region[1] * row_pitch +
                                                   row / box.region[1] * slice_pitch);
        assert_memory_equal(got, expected, 4 * box.region[0]);
        expected[1] = got[1] = (uint8_t)~got[1];
    }
    CL_OK(clEnqueueUnmapMemObject(cl.queue, image, mapped, NO_EVENTS));
    assert_int_equal(CL_ASK(cl_uint, clGetMemObjectInfo, image, CL_MEM_MAP_COUNT), 0);
    check_pixels(image, shape, model);
}

CL_TEST(a_box_of_each_type_of_image_is_mapped_and_written_back) {
    const cl_mem_flags modes[] = {0, CL_MEM_ALLOC_HOST_PTR, CL_MEM_USE_HOST_PTR};
    for (size_t s = 0; s < LENGTH(shapes); ++s)
        for (size_t m = 0; m < LENGTH(modes); ++m)
            check_mapping(&shapes[s], modes[m]);
}

#define MAP_ARGUMENTS(image, flags, origin, region) \
    cl.queue, image, CL_TRUE, flags, origin, region, &pitch, NULL, NO_EVENTS

CL_TEST(mappings_for_writing_may_interleave_but_not_overlap) {
    cl_mem image = cl_new_image(0, shapes[2].desc, NULL);
    size_t pitch = 0;
    void *maps[] = {
        CL_MAKE(clEnqueueMapImage, MAP_ARGUMENTS(image, CL_MAP_WRITE, AT(0, 0), AT(2, 3, 1))),
        CL_MAKE(clEnqueueMapImage, MAP_ARGUMENTS(image, CL_MAP_WRITE, AT(2, 1), AT(2, 3, 1))),
        CL_MAKE(clEnqueueMapImage, MAP_ARGUMENTS(image, CL_MAP_READ, AT(0, 3), AT(2, 1, 1)))};
    CL_REFUSES(INVALID_OPERATION, "8x3x1 bytes mapped at (8, 1, 0)", clEnqueueMapImage,
               MAP_ARGUMENTS(image, CL_MAP_READ, AT(3, 3), AT(2, 1, 1)));
    for (size_t i = 0; i < LENGTH(maps); ++i)
        CL_OK(clEnqueueUnmapMemObject(cl.queue, image, maps[i], NO_EVENTS));
    CL_FAILS(INVALID_VALUE, "live mapping",
             clEnqueueUnmapMemObject(cl.queue, image, maps[0], NO_EVENTS));
}

CL_TEST(an_image_buffer_is_mapped_through_its_buffer) {
    char *host = memcpy(scratch(16), "0000111122223333", 16);
    cl_mem buffer = CL_NEW(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, 16, host);
    cl_mem image = cl_new_image(0, over(buffer, 4), NULL);
    size_t pitch = 0;
    char *mapped =
        CL_MAKE(clEnqueueMapImage, MAP_ARGUMENTS(image, CL_MAP_WRITE, AT(1), AT(2, 1, 1)));
    assert_ptr_equal(mapped, host + 4);
    CL_REFUSES(INVALID_OPERATION, "overlap", clEnqueueMapBuffer, cl.queue, buffer, CL_TRUE,
               CL_MAP_READ, 11, 1, NO_EVENTS);
    CL_FAILS(INVALID_VALUE, "live mapping",
             clEnqueueUnmapMemObject(cl.queue, buffer, mapped, NO_EVENTS));
    memset(mapped, 'w', 5);
    CL_OK(clEnqueueUnmapMemObject(cl.queue, image, mapped, NO_EVENTS));
    assert_memory_equal(cl_read_buffer(buffer), "0000wwwww2223333", 16);
}

CL_TEST(a_box_of_each_type_of_image_is_copied_to_a_buffer_and_from_one) {
    enum { OFFSET = 3 }; // which is no multiple of a pixel
    for (const struct Shape *shape = shapes; shape < shapes + LENGTH(shapes); ++shape) {
        uint8_t *model = noise(MOST_BYTES), *incoming = noise(MOST_BYTES);
        cl_mem image = cl_new_image(CL_MEM_COPY_HOST_PTR, shape->desc, model);
        cl_mem out = cl_new_buffer(MOST_BYTES, NULL), in = cl_new_buffer(MOST_BYTES, incoming);
        const Box box = inner_box(shape);
        CL_OK(clEnqueueCopyImageToBuffer(cl.queue, image, out, box.origin, box.region, OFFSET,
                                         NO_EVENTS));
        CL_OK(clEnqueueCopyBufferToImage(cl.queue, in, image, OFFSET, box.origin, box.region,
                                         NO_EVENTS));
        const uint8_t *got = cl_read_buffer(out);
        const size_t row_size = 4 * box.region[0], rows = box.region[1] * box.region[2];
        for (size_t row = 0; row < rows; ++row) {
            uint8_t *in_model = model + offset_of_row(shape, &box, row);
            assert_memory_equal(got + OFFSET + row * row_size, in_model, row_size);
            memcpy(in_model, incoming + OFFSET + row * row_size, row_size);
        }
        assert_int_equal(got[OFFSET - 1] | got[OFFSET + rows * row_size], 0);
        check_pixels(image, shape, model);
    }
}

CL_TEST(pitches_that_describe_nothing_are_ignored) {
    cl_image_desc desc = shapes[2].desc;
    desc.image_row_pitch = 64;
    cl_mem plane = cl_new_image(0, desc, NULL);
    assert_int_equal(IMAGE_SIZE(plane, ROW_PITCH), 20);
    const uint8_t *pixels = noise(MOST_BYTES);
    CL_OK(clEnqueueWriteImage(cl.queue, plane, CL_TRUE, AT(0), shapes[2].region, 0, 1, pixels,
                              NO_EVENTS));
    check_pixels(plane, &shapes[2], pixels);
}

CL_TEST(the_commands_on_images_give_opencls_codes) {
    cl_mem plane = cl_new_image(CL_MEM_HOST_READ_ONLY, shapes[2].desc, NULL);
    cl_mem volume = cl_new_image(0, shapes[4].desc, NULL), buffer = cl_new_buffer(16, NULL);
    const size_t *one = AT(1, 1, 1);
    size_t pitch = 0;
    char pixel[4] = "";
    CL_FAILS(INVALID_OPERATION, "CL_MEM_HOST_READ_ONLY",
             clEnqueueWriteImage(cl.queue, plane, CL_TRUE, AT(0), one, 0, 0, pixel, NO_EVENTS));
    CL_REFUSES(INVALID_OPERATION, "CL_MEM_HOST_READ_ONLY", clEnqueueMapImage,
               MAP_ARGUMENTS(plane, CL_MAP_WRITE, AT(0), one));
    CL_FAILS(INVALID_VALUE, "origin is null",
             clEnqueueReadImage(cl.queue, plane, CL_TRUE, NULL, one, 0, 0, pixel, NO_EVENTS));
    CL_REFUSES(INVALID_VALUE, "image_slice_pitch is null", clEnqueueMapImage,
               MAP_ARGUMENTS(volume, CL_MAP_READ, AT(0), one));
    CL_REFUSES(INVALID_VALUE, "image_row_pitch is null", clEnqueueMapImage, cl.queue, plane,
               CL_TRUE, CL_MAP_READ, AT(0), one, NULL, NULL, NO_EVENTS);
    CL_REFUSES(INVALID_VALUE, "has 5x4x1", clEnqueueMapImage,
               MAP_ARGUMENTS(plane, CL_MAP_READ, AT(0, 0, 1), one));
    CL_FAILS(INVALID_VALUE, "past the end of buffer",
             clEnqueueCopyImageToBuffer(cl.queue, volume, buffer, AT(0), one, 13, NO_EVENTS));
    CL_FAILS(INVALID_MEM_OBJECT, "made of that buffer",
             clEnqueueCopyBufferToImage(cl.queue, buffer, cl_new_image(0, over(buffer, 1), NULL), 8,
                                        AT(0), one, NO_EVENTS));
    CL_FAILS(MEM_COPY_OVERLAP, "overlap",
             clEnqueueCopyImage(cl.queue, volume, volume, AT(0), one, AT(2, 2, 2), NO_EVENTS));
    assert_int_equal(pitch, 0);
}
