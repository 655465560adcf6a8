// What the tests of images share.
#ifndef PINION_TEST_CL_IMAGES_H
#define PINION_TEST_CL_IMAGES_H

#include "fixture.h"

// Pixels of four bytes, so that a string shows an image.
static const cl_image_format four_bytes = {CL_RGBA, CL_UNSIGNED_INT8};

#define AT(...) ((const size_t[3]){__VA_ARGS__})
#define IMAGE_SIZE(image, query) CL_ASK(size_t, clGetImageInfo, image, CL_IMAGE_##query)

// An image of each type that has storage of its own, and its whole region.
static const struct Shape {
    cl_image_desc desc;
    size_t region[3];
} shapes[] = {
    {{CL_MEM_OBJECT_IMAGE1D, 5}, {5, 1, 1}},
    {{CL_MEM_OBJECT_IMAGE1D_ARRAY, 5, .image_array_size = 4}, {5, 4, 1}},
    {{CL_MEM_OBJECT_IMAGE2D, 5, 4}, {5, 4, 1}},
    {{CL_MEM_OBJECT_IMAGE2D_ARRAY, 5, 4, .image_array_size = 3}, {5, 4, 3}},
    {{CL_MEM_OBJECT_IMAGE3D, 5, 4, 3}, {5, 4, 3}},
};

static inline cl_mem cl_new_image(cl_mem_flags flags, cl_image_desc desc, const void *host) {
    return CL_NEW(clCreateImage, cl.context, flags, &four_bytes, &desc, (void *)host);
}

static inline cl_image_desc over(cl_mem buffer, size_t width) {
    return (cl_image_desc){CL_MEM_OBJECT_IMAGE1D_BUFFER, width, .buffer = buffer};
}

#endif
