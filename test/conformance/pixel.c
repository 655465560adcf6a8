// Every pixel format, as kernels read and write it and as fills encode it.
#include "images.h"

typedef union {
    float f[4];
    int32_t i[4];
    uint32_t ui[4];
} Color;

// A colour, some of it out of range; the channels that it becomes; and what those read back as.
static const struct Case {
    pi_image_channel_type type;
    size_t size;
    const char *suffix;
    Color written;
    uint32_t stored[4];
    Color read;
} cases[] = {
#define TYPE(name) PI_IMAGE_CHANNEL_TYPE_##name
    {TYPE(UNORM_INT8),
     1,
     "f",
     {.f = {0.2F, 2, -1, 0.6F}},
     {51, 255, 0, 153},
     {.f = {0.2F, 1, 0, 0.6F}}},
    {TYPE(UNORM_INT16),
     2,
     "f",
     {.f = {0.2F, 2, -1, 0.6F}},
     {13107, 65535, 0, 39321},
     {.f = {0.2F, 1, 0, 0.6F}}},
    {TYPE(SNORM_INT8),
     1,
     "f",
     {.f = {-1, 2, 0.25F, 0}},
     {0x81, 127, 32, 0},
     {.f = {-1, 1, 32.F / 127, 0}}},
    {TYPE(SNORM_INT16),
     2,
     "f",
     {.f = {-1, 2, 0.25F, 0}},
     {0x8001, 32767, 8192, 0},
     {.f = {-1, 1, 8192.F / 32767, 0}}},
    {TYPE(HALF_FLOAT),
     2,
     "f",
     {.f = {1.5F, -2, 0.25F, 1024}},
     {0x3E00, 0xC000, 0x3400, 0x6400},
     {.f = {1.5F, -2, 0.25F, 1024}}},
    {TYPE(FLOAT),
     4,
     "f",
     {.f = {1.5F, -2, 0, 4}},
     {0x3FC00000, 0xC0000000, 0, 0x40800000},
     {.f = {1.5F, -2, 0, 4}}},
    {TYPE(SIGNED_INT8),
     1,
     "i",
     {.i = {-5, 300, -300, 7}},
     {0xFB, 127, 0x80, 7},
     {.i = {-5, 127, -128, 7}}},
    {TYPE(SIGNED_INT16),
     2,
     "i",
     {.i = {-5, 70000, -70000, 7}},
     {0xFFFB, 32767, 0x8000, 7},
     {.i = {-5, 32767, -32768, 7}}},
    {TYPE(SIGNED_INT32),
     4,
     "i",
     {.i = {-5, 70000, 0, 7}},
     {0xFFFFFFFB, 70000, 0, 7},
     {.i = {-5, 70000, 0, 7}}},
    {TYPE(UNSIGNED_INT8),
     1,
     "ui",
     {.ui = {200, 300, 0, 7}},
     {200, 255, 0, 7},
     {.ui = {200, 255, 0, 7}}},
    {TYPE(UNSIGNED_INT16),
     2,
     "ui",
     {.ui = {40000, 70000, 0, 7}},
     {40000, 65535, 0, 7},
     {.ui = {40000, 65535, 0, 7}}},
    {TYPE(UNSIGNED_INT32),
     4,
     "ui",
     {.ui = {4000000000, 1, 0, 7}},
     {4000000000, 1, 0, 7},
     {.ui = {4000000000, 1, 0, 7}}},
};

enum { WIDTH = 3, HEIGHT = 2, PIXELS = WIDTH * HEIGHT };

static void run(pi_program program, const char *verb, const struct Case *c, pi_mem image,
                pi_mem colors) {
    char name[16];
    snprintf(name, sizeof name, "%s_%s", verb, c->suffix);
    pi_kernel kernel = kernel_of(program, name);
    set_mem(kernel, 0, image);
    set_mem(kernel, 1, colors);
    OK(pi->piEnqueueKernelLaunch(queue, kernel, 2, NULL, (size_t[]){WIDTH, HEIGHT}, NULL,
                                 NO_EVENTS));
}

static void check_stored(pi_mem image, const struct Case *c, size_t channels, bool is_bgra) {
    const uint8_t *bytes = read_image(image);
    for (size_t i = 0; i < PIXELS * channels; ++i) {
        const size_t channel = i % channels;
        uint32_t got = 0;
        memcpy(&got, bytes + i * c->size, c->size);
        if (got != c->stored[is_bgra && channel % 2 == 0 ? 2 - channel : channel])
            fail_msg("channel %zu of type %#x holds %#x", channel, c->type, got);
    }
}

static void check_read(const Color *got, const struct Case *c, size_t channels) {
    for (size_t i = 0; i < 4; ++i) {
        if (c->suffix[0] == 'f')
            assert_float_equal(got->f[i], i < channels ? c->read.f[i] : (float)(i == 3), 1e-6);
        else if (i < 3 || channels == 4 || !driver_has(READS_INTEGER_ALPHA_AS_0))
            assert_int_equal(got->ui[i], i < channels ? c->read.ui[i] : i == 3);
    }
}

static void check_order(pi_image_channel_order order, size_t channels) {
    require_images();
    const bool is_bgra = order == PI_IMAGE_CHANNEL_ORDER_BGRA;
    pi_program program = load_program("images");
    int supported = 0;
    for (const struct Case *c = cases; c < cases + LENGTH(cases); ++c) {
        const pi_image_format format = {order, c->type};
        const pi_image_desc desc = shape(WIDTH, HEIGHT, 0);
        pi_mem image = NULL;
        if (is_bgra && c->size != 1)
            continue;
        const pi_result result = pi->piMemImageCreate(context, 0, &format, &desc, NULL, &image);
        if (result == PI_ERROR_IMAGE_FORMAT_NOT_SUPPORTED && strcmp(plugin->name, "opencl") == 0)
            continue; // an OpenCL driver chooses its own formats
        OK(result);
        ++supported;

        Color colors[PIXELS];
        for (size_t i = 0; i < PIXELS; ++i)
            colors[i] = c->written;
        pi_mem buffer = new_buffer(sizeof colors, colors);
        KEEP(image);
        if (channels != 1 || c->type != TYPE(HALF_FLOAT) || !driver_has(DROPS_ONE_CHANNEL_HALF)) {
            run(program, "write", c, image, buffer);
            check_stored(image, c, channels, is_bgra);
            run(program, "read", c, image, buffer);
            check_read((Color *)read_buffer(buffer) + PIXELS - 1, c, channels);
        }
        if (c->type <= TYPE(SNORM_INT16) && driver_has(TRUNCATES_FILL_COLOR))
            continue;
        image = new_image(format, desc, NULL);
        OK(pi->piEnqueueMemImageFill(queue, image, &c->written, (size_t[]){0, 0, 0},
                                     (size_t[]){WIDTH, HEIGHT, 1}, NO_EVENTS));
        check_stored(image, c, channels, is_bgra);
    }
    if (supported == 0)
        skip_because("the driver has no format with this channel order");
}

TEST(pixels_in_r_order) {
    check_order(PI_IMAGE_CHANNEL_ORDER_R, 1);
}

TEST(pixels_in_rg_order) {
    check_order(PI_IMAGE_CHANNEL_ORDER_RG, 2);
}

TEST(pixels_in_rgba_order) {
    check_order(PI_IMAGE_CHANNEL_ORDER_RGBA, 4);
}

TEST(pixels_in_bgra_order) {
    check_order(PI_IMAGE_CHANNEL_ORDER_BGRA, 4);
}
