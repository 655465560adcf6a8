// Making images and samplers, asking about them, and giving them to kernels.
#include "images.h"

#define REFUSES_IMAGE(code, cause, flags, host, ...)                       \
    CL_REFUSES(code, cause, clCreateImage, cl.context, flags, &four_bytes, \
               &(cl_image_desc){__VA_ARGS__}, host)

CL_TEST(every_listed_format_makes_an_image_and_the_required_ones_are_listed) {
    cl_image_format formats[64];
    cl_uint count = 0;
    CL_OK(clGetSupportedImageFormats(cl.context, CL_MEM_KERNEL_READ_AND_WRITE,
                                     CL_MEM_OBJECT_IMAGE2D_ARRAY, LENGTH(formats), formats,
                                     &count));
    assert_true(count <= LENGTH(formats));
    // OpenCL 3.0 asks for these ten types in RGBA and, but for UNORM_INT16, in R; and for one BGRA.
    size_t required = 0;
    for (const cl_image_format *format = formats; format < formats + count; ++format) {
        CL_NEW(clCreateImage2D, cl.context, 0, format, 2, 2, 0, NULL);
        const cl_channel_order order = format->image_channel_order;
        const cl_channel_type type = format->image_channel_data_type;
        const bool is_common =
            type == CL_UNORM_INT8 || (type >= CL_SIGNED_INT8 && type <= CL_FLOAT);
        required += order == CL_RGBA ? is_common || type == CL_UNORM_INT16
                    : order == CL_R  ? is_common
                                     : order == CL_BGRA && type == CL_UNORM_INT8;
    }
    assert_int_equal(required, 10 + 9 + 1);

    formats[1].image_channel_order = 0;
    CL_OK(clGetSupportedImageFormats(cl.context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR,
                                     CL_MEM_OBJECT_IMAGE1D, 1, formats, NULL));
    assert_int_equal(formats[1].image_channel_order, 0);
    CL_FAILS(INVALID_VALUE, "num_entries is 0",
             clGetSupportedImageFormats(cl.context, 0, CL_MEM_OBJECT_IMAGE2D, 0, formats, NULL));
    CL_FAILS(INVALID_VALUE, "image_type",
             clGetSupportedImageFormats(cl.context, 0, CL_MEM_OBJECT_BUFFER, 0, NULL, &count));
    CL_FAILS(INVALID_VALUE, "flags",
             clGetSupportedImageFormats(cl.context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY,
                                        CL_MEM_OBJECT_IMAGE2D, 0, NULL, &count));
}

CL_TEST(an_image_of_each_type_describes_itself) {
    const size_t slice_pitches[LENGTH(shapes)] = {0, 20, 0, 80, 80};
    for (size_t s = 0; s < LENGTH(shapes); ++s) {
        const cl_image_desc *desc = &shapes[s].desc;
        cl_mem image = cl_new_image(CL_MEM_HOST_READ_ONLY, *desc, NULL);
        assert_int_equal(CL_ASK(cl_mem_object_type, clGetMemObjectInfo, image, CL_MEM_TYPE),
                         desc->image_type);
        assert_int_equal(CL_ASK(cl_mem_flags, clGetMemObjectInfo, image, CL_MEM_FLAGS),
                         CL_MEM_HOST_READ_ONLY);
        assert_int_equal(IMAGE_SIZE(image, ELEMENT_SIZE), 4);
        assert_int_equal(IMAGE_SIZE(image, WIDTH), 5);
        assert_int_equal(IMAGE_SIZE(image, HEIGHT), desc->image_height);
        assert_int_equal(IMAGE_SIZE(image, DEPTH), desc->image_depth);
        assert_int_equal(IMAGE_SIZE(image, ARRAY_SIZE), desc->image_array_size);
        assert_int_equal(IMAGE_SIZE(image, ROW_PITCH), 20);
        assert_int_equal(IMAGE_SIZE(image, SLICE_PITCH), slice_pitches[s]);
        assert_null(CL_ASK(cl_mem, clGetImageInfo, image, CL_IMAGE_BUFFER));
        assert_int_equal(CL_ASK(cl_uint, clGetImageInfo, image, CL_IMAGE_NUM_MIP_LEVELS), 0);
    }
    size_t size = 0;
    CL_FAILS(INVALID_MEM_OBJECT, "a buffer, not an image",
             clGetImageInfo(cl_new_buffer(4, NULL), CL_IMAGE_WIDTH, 0, NULL, &size));
}

CL_TEST(creating_an_image_gives_opencls_codes) {
    void *host = scratch(256);
    const cl_image_desc plane = {CL_MEM_OBJECT_IMAGE2D, 4, 4};
    CL_REFUSES(INVALID_IMAGE_FORMAT_DESCRIPTOR, "null", clCreateImage, cl.context, 0, NULL, &plane,
               NULL);
    CL_REFUSES(INVALID_IMAGE_DESCRIPTOR, "null", clCreateImage, cl.context, 0, &four_bytes, NULL,
               NULL);
    CL_REFUSES(IMAGE_FORMAT_NOT_SUPPORTED, "0x10bd", clCreateImage, cl.context, 0,
               &(cl_image_format){CL_DEPTH, CL_FLOAT}, &plane, NULL);
    CL_REFUSES(INVALID_PROPERTY, "0x7", clCreateImageWithProperties, cl.context,
               (cl_mem_properties[]){7, 1, 0}, 0, &four_bytes, &plane, NULL);
    REFUSES_IMAGE(INVALID_HOST_PTR, "host", CL_MEM_USE_HOST_PTR, NULL, CL_MEM_OBJECT_IMAGE1D, 4);
    REFUSES_IMAGE(INVALID_IMAGE_DESCRIPTOR, "image_type", 0, NULL, CL_MEM_OBJECT_PIPE, 4);
    REFUSES_IMAGE(INVALID_IMAGE_DESCRIPTOR, "height is 0", 0, NULL, CL_MEM_OBJECT_IMAGE2D, 4);
    REFUSES_IMAGE(INVALID_IMAGE_DESCRIPTOR, "array size", 0, NULL, CL_MEM_OBJECT_IMAGE1D_ARRAY, 4);
    REFUSES_IMAGE(INVALID_IMAGE_DESCRIPTOR, "num_mip_levels", 0, NULL, CL_MEM_OBJECT_IMAGE1D, 4,
                  .num_mip_levels = 2);
    REFUSES_IMAGE(INVALID_IMAGE_DESCRIPTOR, "multiple of the row pitch", CL_MEM_COPY_HOST_PTR, host,
                  CL_MEM_OBJECT_IMAGE1D_ARRAY, 4, .image_array_size = 2, .image_slice_pitch = 20);
    REFUSES_IMAGE(INVALID_IMAGE_SIZE, "width", 0, NULL, CL_MEM_OBJECT_IMAGE2D,
                  CL_DEVICE_INFO(size_t, IMAGE2D_MAX_WIDTH) + 1, 1);
    assert_int_equal(CL_DEVICE_INFO(cl_uint, IMAGE_PITCH_ALIGNMENT), 0);
    REFUSES_IMAGE(INVALID_OPERATION, "2D image", 0, NULL, CL_MEM_OBJECT_IMAGE2D, 2, 2,
                  .buffer = cl_new_buffer(16, NULL));

    CL_REFUSES(INVALID_IMAGE_SIZE, "width is 0", clCreateImage2D, cl.context, 0, &four_bytes, 0, 4,
               0, NULL);
    CL_REFUSES(INVALID_IMAGE_SIZE, "at least 16", clCreateImage2D, cl.context, CL_MEM_COPY_HOST_PTR,
               &four_bytes, 4, 4, 12, host);
    CL_REFUSES(INVALID_IMAGE_SIZE, "depth is 1", clCreateImage3D, cl.context, 0, &four_bytes, 4, 4,
               1, 0, 0, NULL);
    cl_mem volume = CL_NEW(clCreateImage3D, cl.context, CL_MEM_USE_HOST_PTR, &four_bytes, 2, 3, 4,
                           12, 48, host);
    assert_int_equal(IMAGE_SIZE(volume, DEPTH), 4);
    assert_int_equal(IMAGE_SIZE(volume, SLICE_PITCH), 48);
    assert_ptr_equal(CL_ASK(void *, clGetMemObjectInfo, volume, CL_MEM_HOST_PTR), host);
}

CL_TEST(an_image_buffer_inherits_from_its_buffer) {
    char *host = scratch(16);
    const cl_mem_flags flags = CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR;
    cl_mem buffer = CL_NEW(clCreateBuffer, cl.context, flags, 16, host);
    cl_mem image = cl_new_image(CL_MEM_HOST_NO_ACCESS, over(buffer, 3), NULL);
    assert_int_equal(CL_ASK(cl_mem_flags, clGetMemObjectInfo, image, CL_MEM_FLAGS),
                     flags | CL_MEM_HOST_NO_ACCESS);
    assert_ptr_equal(CL_ASK(void *, clGetMemObjectInfo, image, CL_MEM_HOST_PTR), host);
    assert_ptr_equal(CL_ASK(cl_mem, clGetMemObjectInfo, image, CL_MEM_ASSOCIATED_MEMOBJECT),
                     buffer);
    assert_ptr_equal(CL_ASK(cl_mem, clGetImageInfo, image, CL_IMAGE_BUFFER), buffer);
    REFUSES_IMAGE(INVALID_VALUE, "allow access", CL_MEM_WRITE_ONLY, NULL,
                  CL_MEM_OBJECT_IMAGE1D_BUFFER, 1, .buffer = buffer);
    REFUSES_IMAGE(INVALID_VALUE, "only kinds of access", CL_MEM_USE_HOST_PTR, host,
                  CL_MEM_OBJECT_IMAGE1D_BUFFER, 1, .buffer = buffer);
    REFUSES_IMAGE(INVALID_IMAGE_DESCRIPTOR, "no buffer", 0, NULL, CL_MEM_OBJECT_IMAGE1D_BUFFER, 1);
}

static void count_call(cl_mem mem, void *count) {
    (void)mem;
    atomic_fetch_add((atomic_int *)count, 1);
}

CL_TEST(a_buffer_ends_after_the_last_command_on_its_image) {
    static atomic_int ends;
    cl_mem buffer = CL_MAKE(clCreateBuffer, cl.context, 0, 16, NULL);
    CL_OK(clSetMemObjectDestructorCallback(buffer, count_call, &ends));
    const cl_image_desc desc = over(buffer, 4);
    cl_mem image = CL_MAKE(clCreateImage, cl.context, 0, &four_bytes, &desc, NULL);
    CL_OK(clReleaseMemObject(buffer));
    linger();
    cl_event gate = CL_NEW(clCreateUserEvent, cl.context);
    CL_OK(clEnqueueFillImage(cl.queue, image, (cl_uint[4]){0}, AT(0), AT(4, 1, 1), 1, &gate, NULL));
    CL_OK(clReleaseMemObject(image));
    assert_int_equal(atomic_load(&ends), 0);
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    await_count(&ends, 1);
}

CL_TEST(a_kernel_reads_and_writes_layers_and_an_image_buffer_in_place) {
    cl_kernel kernel = cl_build_kernel(
        "kernel void k(read_write image2d_array_t planes, read_write image1d_buffer_t line,"
        "              read_only image1d_array_t lines, sampler_t sampler) {"
        "    const int i = get_global_id(0);"
        "    const uint4 old = read_imageui(planes, (int4)(0, 0, i, 0));"
        "    write_imageui(planes, (int4)(0, 0, i, 0), read_imageui(line, i));"
        "    const uint4 step = read_imageui(lines, sampler, (int2)(0, 9 * i - 3));"
        "    write_imageui(line, i, old + step + get_image_width(line)); }",
        "-cl-std=CL3.0");
    cl_mem buffer = cl_new_buffer(8, "line1234");
    cl_mem planes = cl_new_image(
        CL_MEM_COPY_HOST_PTR,
        (cl_image_desc){CL_MEM_OBJECT_IMAGE2D_ARRAY, 1, 1, .image_array_size = 2}, "aaaaAAAA");
    cl_mem lines = cl_new_image(
        CL_MEM_COPY_HOST_PTR,
        (cl_image_desc){CL_MEM_OBJECT_IMAGE1D_ARRAY, 1, .image_array_size = 2}, "\0\1\2\3\4\5\6\7");
    CL_SET(kernel, 0, cl_mem, planes);
    CL_SET(kernel, 1, cl_mem, cl_new_image(0, over(buffer, 2), NULL));
    CL_SET(kernel, 2, cl_mem, lines);
    CL_SET(kernel, 3, cl_sampler,
           CL_NEW(clCreateSampler, cl.context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST));
    CL_OK(cl_launch(kernel, 2));
    assert_memory_equal(cl_read_buffer(buffer), "cdefGHIJ", 8);
    char got[8];
    CL_OK(clEnqueueReadImage(cl.queue, planes, CL_TRUE, AT(0), AT(1, 1, 2), 0, 0, got, NO_EVENTS));
    assert_memory_equal(got, "line1234", 8);
    CL_FAILS(INVALID_MEM_OBJECT, "cannot take an image1d_array_t",
             clSetKernelArg(kernel, 1, sizeof(cl_mem), (void *)&lines));
}

CL_TEST(a_sampler_reports_its_properties_and_refuses_bad_ones) {
    const cl_sampler_properties list[] = {CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0};
    cl_sampler sampler = CL_NEW(clCreateSamplerWithProperties, cl.context, list);
    assert_int_equal(CL_ASK_SIZE(clGetSamplerInfo, sampler, CL_SAMPLER_PROPERTIES), sizeof list);
    assert_memory_equal(CL_ASK_ALL(clGetSamplerInfo, sampler, CL_SAMPLER_PROPERTIES), list,
                        sizeof list);
    assert_true(CL_ASK(cl_bool, clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS));
    assert_int_equal(CL_ASK(cl_uint, clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE),
                     CL_ADDRESS_CLAMP);
    assert_ptr_equal(CL_ASK(cl_context, clGetSamplerInfo, sampler, CL_SAMPLER_CONTEXT), cl.context);

    sampler = CL_NEW(clCreateSampler, cl.context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_LINEAR);
    assert_int_equal(CL_ASK_SIZE(clGetSamplerInfo, sampler, CL_SAMPLER_PROPERTIES), 0);
    assert_int_equal(CL_ASK(cl_uint, clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE),
                     CL_FILTER_LINEAR);
    CL_OK(clRetainSampler(CL_KEEP(sampler)));
    assert_int_equal(CL_ASK(cl_uint, clGetSamplerInfo, sampler, CL_SAMPLER_REFERENCE_COUNT), 2);

    CL_REFUSES(INVALID_VALUE, "normalised", clCreateSampler, cl.context, CL_FALSE,
               CL_ADDRESS_REPEAT, CL_FILTER_LINEAR);
    CL_REFUSES(INVALID_VALUE, "filter mode", clCreateSampler, cl.context, CL_TRUE, CL_ADDRESS_NONE,
               0);
    CL_REFUSES(INVALID_VALUE, "twice", clCreateSamplerWithProperties, cl.context,
               (cl_sampler_properties[]){list[0], list[1], list[0], list[1], 0});
}
