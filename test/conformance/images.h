// What the tests of images and of sampling share.
#ifndef PINION_TEST_IMAGES_H
#define PINION_TEST_IMAGES_H

#include "harness.h"

#define FORMAT(order, type) \
    ((pi_image_format){PI_IMAGE_CHANNEL_ORDER_##order, PI_IMAGE_CHANNEL_TYPE_##type})

// Pixels of four bytes, so that a string shows an image.
#define BYTES FORMAT(RGBA, UNSIGNED_INT8)

// OpenCL's query, which PI does not name.
#define IMAGE_INFO_ARRAY_SIZE ((pi_image_info)0x1117)

typedef pi_image_offset_struct Origin;
typedef pi_image_region_struct Region;

static inline void require_images(void) {
    if (!DEVICE_INFO(pi_bool, IMAGE_SUPPORT))
        skip_because("the device has no images");
}

// A height or depth of 0 means that the image lacks the dimension.
static inline pi_image_desc shape(size_t width, size_t height, size_t depth) {
    const pi_mem_type type = depth    ? PI_MEM_TYPE_IMAGE3D
                             : height ? PI_MEM_TYPE_IMAGE2D
                                      : PI_MEM_TYPE_IMAGE1D;
    return (pi_image_desc){type, width, height, depth};
}

// A height of 0 means that the layers have one dimension.
static inline pi_image_desc array_shape(size_t width, size_t height, size_t layers) {
    const pi_mem_type type = height ? PI_MEM_TYPE_IMAGE2D_ARRAY : PI_MEM_TYPE_IMAGE1D_ARRAY;
    return (pi_image_desc){type, width, height, .image_array_size = layers};
}

static inline pi_image_desc buffer_shape(size_t width, pi_mem buffer) {
    return (pi_image_desc){PI_MEM_TYPE_IMAGE1D_BUFFER, width, .buffer = buffer};
}

// `pixels` may be null.
static inline pi_mem new_image(pi_image_format format, pi_image_desc desc, const void *pixels) {
    require_images();
    pi_mem made = NULL;
    OK(pi->piMemImageCreate(context, pixels ? PI_MEM_FLAGS_HOST_PTR_COPY : 0, &format, &desc,
                            (void *)pixels, &made));
    return KEEP(made);
}

// Tightly packed.
static inline void *read_image(pi_mem image) {
    size_t extent[3];
    size_t layers = ASK(size_t, piMemImageGetInfo, image, IMAGE_INFO_ARRAY_SIZE) ?: 1;
    for (pi_uint32 d = 0; d < 3; ++d) {
        extent[d] = ASK(size_t, piMemImageGetInfo, image, PI_IMAGE_INFO_WIDTH + d);
        if (extent[d] == 0) {
            extent[d] = layers;
            layers = 1;
        }
    }
    void *pixels = scratch(extent[0] * extent[1] * extent[2] *
                           ASK(size_t, piMemImageGetInfo, image, PI_IMAGE_INFO_ELEMENT_SIZE));
    OK(pi->piEnqueueMemImageRead(queue, image, PI_TRUE, &(pi_image_offset_struct){0},
                                 &(pi_image_region_struct){extent[0], extent[1], extent[2]}, 0, 0,
                                 pixels, NO_EVENTS));
    return pixels;
}

#endif
