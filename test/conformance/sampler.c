// Samplers, and every addressing and filter mode against a model.
#include "images.h"

#include <math.h>

#define MODE(name) PI_SAMPLER_ADDRESSING_MODE_##name

static pi_sampler new_sampler(bool normalized, pi_uint32 addressing, bool linear) {
    require_images();
    const pi_sampler_properties properties[] = {PI_SAMPLER_PROPERTIES_NORMALIZED_COORDS,
                                                normalized,
                                                PI_SAMPLER_PROPERTIES_ADDRESSING_MODE,
                                                addressing,
                                                PI_SAMPLER_PROPERTIES_FILTER_MODE,
                                                linear ? PI_SAMPLER_FILTER_MODE_LINEAR
                                                       : PI_SAMPLER_FILTER_MODE_NEAREST,
                                                0};
    pi_sampler made = NULL;
    OK(pi->piSamplerCreate(context, properties, &made));
    return KEEP(made);
}

TEST(a_sampler_describes_itself_and_checks_its_properties) {
    pi_sampler sampler = new_sampler(false, MODE(CLAMP_TO_EDGE), true);
    assert_false(ASK(pi_bool, piSamplerGetInfo, sampler, PI_SAMPLER_INFO_NORMALIZED_COORDS));
    assert_int_equal(ASK(pi_uint32, piSamplerGetInfo, sampler, PI_SAMPLER_INFO_ADDRESSING_MODE),
                     MODE(CLAMP_TO_EDGE));
    assert_int_equal(ASK(pi_uint32, piSamplerGetInfo, sampler, PI_SAMPLER_INFO_FILTER_MODE),
                     PI_SAMPLER_FILTER_MODE_LINEAR);
    assert_ptr_equal(ASK(pi_context, piSamplerGetInfo, sampler, PI_SAMPLER_INFO_CONTEXT), context);
    OK(pi->piSamplerRetain(KEEP(sampler)));
    assert_int_equal(ASK(pi_uint32, piSamplerGetInfo, sampler, PI_SAMPLER_INFO_REFERENCE_COUNT), 2);

    OK(pi->piSamplerCreate(context, NULL, &sampler));
    assert_true(ASK(pi_bool, piSamplerGetInfo, KEEP(sampler), PI_SAMPLER_INFO_NORMALIZED_COORDS));
#define CREATE(...) \
    pi->piSamplerCreate(context, (pi_sampler_properties[]){__VA_ARGS__, 0}, &sampler)
    FAILS(INVALID_VALUE, "filter mode", CREATE(PI_SAMPLER_PROPERTIES_FILTER_MODE, 7));
    FAILS(INVALID_VALUE, "0x99", CREATE(0x99, 1));
    FAILS(INVALID_VALUE, "normalised",
          CREATE(PI_SAMPLER_PROPERTIES_NORMALIZED_COORDS, 0, PI_SAMPLER_PROPERTIES_ADDRESSING_MODE,
                 MODE(REPEAT)));
}

static const int extent[3] = {4, 8, 2};

// The image is continued without end, and sampled as if it were that large. -1 is the border.
static int continued(int index, int size, pi_uint32 addressing) {
    const int wrapped = (index % (2 * size) + 2 * size) % (2 * size);
    switch (addressing) {
    case MODE(REPEAT): return wrapped % size;
    case MODE(MIRRORED_REPEAT): return wrapped < size ? wrapped : 2 * size - 1 - wrapped;
    case MODE(CLAMP): return index >= 0 && index < size ? index : -1;
    default: return index < 0 ? 0 : index < size ? index : size - 1;
    }
}

// The first channel of a pixel is its index plus 1. `layer` is 0 unless the image is an array.
static float sample(const float *at, int dimensions, int layer, pi_uint32 addressing, bool linear) {
    float sum = 0;
    for (int tap = 0; tap < (linear ? 1 << dimensions : 1); ++tap) {
        float weight = 1;
        int index = layer;
        for (int d = dimensions - 1; d >= 0; --d) {
            const int nearby = (int)floorf(at[d] - (linear ? 0.5F : 0)) + (tap >> d & 1);
            const int inside = continued(nearby, extent[d], addressing);
            weight *= inside < 0 ? 0 : linear ? 1 - fabsf(at[d] - 0.5F - (float)nearby) : 1;
            index = index * extent[d] + inside;
        }
        sum += weight * (float)(index + 1);
    }
    return sum;
}

static void check_mode(pi_kernel kernel, int dimensions, bool is_array, bool normalized,
                       pi_uint32 addressing, bool linear) {
    enum { SAMPLES = 48 };
    float in_pixels[SAMPLES][4] = {{0}}, given[SAMPLES][4] = {{0}};
    int layers[SAMPLES] = {0};
    for (int i = 0; i < SAMPLES; ++i) {
        if (is_array) { // a layer is rounded, with ties to even, and clamped, whatever the sampler
            given[i][dimensions] = (float)random_below(4 * (size_t)extent[dimensions] + 16) / 4 - 2;
            layers[i] = continued((int)rintf(given[i][dimensions]), extent[dimensions],
                                  MODE(CLAMP_TO_EDGE));
        }
        for (int d = 0; d < dimensions; ++d) {
            // Odd eighths, which are exact and never on an edge. With no addressing, stay inside.
            const int first = addressing == MODE(NONE) ? 2 : -6 * extent[d];
            const int quarter = first + (int)random_below((size_t)(4 * extent[d] - 2 * first));
            in_pixels[i][d] = (float)quarter / 4 + 0.125F;
            given[i][d] = in_pixels[i][d] / (float)(normalized ? extent[d] : 1);
        }
    }
    pi_mem buffer = new_buffer(sizeof given, given);
    pi_sampler sampler = new_sampler(normalized, addressing, linear);
    OK(linear ? pi->piextKernelSetArgSampler(kernel, 1, &sampler)
              : pi->piKernelSetArg(kernel, 1, sizeof sampler, (void *)&sampler));
    set_mem(kernel, 2, buffer);
    launch(kernel, SAMPLES, 0);
    const float(*got)[4] = read_buffer(buffer);
    for (int i = 0; i < SAMPLES; ++i) {
        const float expected = sample(in_pixels[i], dimensions, layers[i], addressing, linear);
        if (!(fabsf(got[i][0] - expected) < 1e-3F))
            fail_msg("mode %#x, normalized %d, linear %d at (%g, %g, %g): %g, not %g", addressing,
                     normalized, linear, in_pixels[i][0], in_pixels[i][1], in_pixels[i][2],
                     got[i][0], expected);
    }
}

static pi_mem numbered_image(pi_image_desc desc) {
    float pixels[64][4] = {{0}};
    for (int i = 0; i < 64; ++i)
        pixels[i][0] = (float)i + 1;
    return new_image(FORMAT(RGBA, FLOAT), desc, pixels);
}

static void check_all_modes(const char *name, int dimensions, pi_image_desc desc) {
    pi_mem image = numbered_image(desc);
    pi_kernel kernel = load_kernel("images", name);
    set_mem(kernel, 0, image);
    for (pi_uint32 addressing = MODE(NONE); addressing <= MODE(MIRRORED_REPEAT); ++addressing)
        for (int normalized = addressing >= MODE(REPEAT); normalized < 2; ++normalized)
            for (int linear = 0; linear < 2; ++linear)
                check_mode(kernel, dimensions, desc.image_array_size != 0, normalized, addressing,
                           linear);
}

TEST(sampling_in_one_dimension) {
    check_all_modes("sample_1d", 1, shape(4, 0, 0));
}

TEST(sampling_in_two_dimensions) {
    check_all_modes("sample_2d", 2, shape(4, 8, 0));
}

TEST(sampling_in_three_dimensions) {
    check_all_modes("sample_3d", 3, shape(4, 8, 2));
}

TEST(sampling_in_a_layer_of_one_dimension) {
    skip_if_driver_has(NORMALIZES_LAYER);
    check_all_modes("sample_1d_array", 1, array_shape(4, 0, 8));
}

TEST(sampling_in_a_layer_of_two_dimensions) {
    skip_if_driver_has(NORMALIZES_LAYER);
    check_all_modes("sample_2d_array", 2, array_shape(4, 8, 2));
}

TEST(samplers_written_in_the_source) {
    pi_mem image = numbered_image(shape(4, 2, 0)), out = new_buffer(8, NULL);
    pi_kernel kernel = load_kernel("images", "literal_samplers");
    OK(pi->piKernelSetArg(kernel, 0, sizeof image, (void *)&image));
    set_mem(kernel, 1, out);
    launch(kernel, 1, 0);
    assert_memory_equal(read_buffer(out), ((float[]){5, 2.5F}), 8);
}
