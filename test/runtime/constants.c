// Specialization constants by name: folded into SPIR-V, and read by native images from a buffer.
#include "fixture.h"

#define SET(bundle, name, type, ...) \
    pinion_bundle_set_constant(bundle, name, &(type){__VA_ARGS__}, sizeof(type))

static void describe(pi_device_binary_struct *image, const char *name, const uint32_t *triples,
                     size_t count) {
    add_array(image, __SYCL_PI_PROPERTY_SET_SPEC_CONST_MAP, name, 96 * count, triples, 12 * count);
}

static void set_defaults(pi_device_binary_struct *image, const void *blob, size_t size) {
    add_array(image, __SYCL_PI_PROPERTY_SET_SPEC_CONST_DEFAULT_VALUES_MAP, "all", 8 * size, blob,
              size);
}

static pinion_bundle *compiled_and_linked(pinion_bundle *input) {
    pinion_bundle **object = bundle_slot(), **executable = bundle_slot();
    DONE(pinion_bundle_compile(input, NULL, object));
    DONE(pinion_bundle_link(1, object, NULL, executable));
    return *executable;
}

static void check_spirv(pinion_bundle *executable, const int64_t *expected) {
    pi_mem out = new_buffer(5 * sizeof *expected, NULL);
    DONE(LAUNCH(kernel_in(executable, "constants"), ARGUMENTS({PINION_ARGUMENT_BUFFER, out}),
                .global_size = {1}));
    assert_memory_equal(read_buffer(out), expected, 5 * sizeof *expected);
}

RUNTIME_TEST(plain_spirv_has_its_constants_under_their_ids) {
    add_spirv("constants");
    pinion_bundle *input = new_bundle((pinion_bundle_options){0});
    int value = 0;
    bool is_set = true;
    DONE(pinion_bundle_get_constant(input, "3", &value, sizeof value, &is_set));
    assert_int_equal(value, 70000);
    assert_false(is_set);
    REFUSED(INVALID_VALUE, "no constant 'x'; it has: 0, 1, 2, 3, 4", SET(input, "x", int, 1));
    REFUSED(INVALID_VALUE, "has 8 bytes, not 4", SET(input, "4", float, 1));
    check_spirv(built(input), (int64_t[]){0, 3, 9, 70000, 25});
    DONE(SET(input, "3", int, -1));
    pinion_bundle *executable = built(input);
    check_spirv(executable, (int64_t[]){0, 3, 9, -1, 25});
    REFUSED(INVALID_OPERATION, "executable state", SET(executable, "3", int, 2));
    DONE(SET(input, "3", int, 70000));
    check_spirv(built(input), (int64_t[]){0, 3, 9, 70000, 25});
    assert_int_equal(builds, 2);
}

typedef struct {
    double real;
    int8_t small;
} Pair; // with 7 bytes of padding at its end

RUNTIME_TEST(a_composite_constant_survives_compile_and_link) {
    pi_device_binary_struct images[] = {spirv_image("constants", "constants"),
                                        spirv_image("constants", "constants")};
    add_number(&images[0], __SYCL_PI_PROPERTY_SET_SYCL_MISC_PROP, "specConstsReplacedWithDefault",
               1);
    describe(&images[1], "pair", (uint32_t[]){4, 0, 8, 1, 8, 1, UINT32_MAX, 9, 7}, 3);
    set_defaults(&images[1], &(Pair){0.25, 3}, sizeof(Pair));
    add_images(2, images);
    pinion_bundle *input = new_bundle((pinion_bundle_options){0});
    DONE(SET(input, "pair", Pair, 0.25, -8)); // the first member keeps its default
    pinion_bundle *executable = compiled_and_linked(input);
    check_spirv(executable, (int64_t[]){0, -8, 9, 70000, 25});
    Pair got;
    bool is_set = false;
    memset(&got, 'x', sizeof got);
    DONE(pinion_bundle_get_constant(executable, "pair", &got, sizeof got, &is_set));
    assert_true(is_set && got.real == 0.25 && got.small == -8);
    assert_int_equal(((char *)&got)[15], 'x');
}

RUNTIME_TEST(a_native_image_reads_its_constants_from_a_buffer_and_is_built_once) {
    typedef struct {
        uint8_t byte;
        double real;
        uint16_t word;
        uint32_t number;
        Pair pair;
    } Blob;
    pi_device_binary_struct image = native_image(
        "typedef struct { uchar byte; double real; ushort word; uint number; double first; char "
        "second; } Blob;"
        "kernel void k(global double *out, global const Blob *c) { out[0] = c->byte; out[1] = "
        "c->real;"
        "out[2] = c->word; out[3] = c->number; out[4] = c->first; out[5] = c->second; }",
        "k");
    describe(&image, "z byte", (uint32_t[]){0, 0, 1, UINT32_MAX, 1, 7}, 2);
    describe(&image, "real", (uint32_t[]){1, 0, 8}, 1);
    describe(&image, "word", (uint32_t[]){2, 0, 2, UINT32_MAX, 2, 2}, 2);
    describe(&image, "number", (uint32_t[]){3, 0, 4}, 1);
    describe(&image, "pair", (uint32_t[]){4, 0, 8, 5, 8, 1, UINT32_MAX, 9, 7}, 3);
    set_defaults(&image, &(Blob){3, 0.25, 9, 70000, {1.5, 2}}, sizeof(Blob));
    add_images(1, &image);

    pinion_bundle *input = new_bundle((pinion_bundle_options){0});
    pinion_kernel *kernels[3] = {get_kernel("k", NULL)};
    DONE(SET(input, "real", double, -4));
    DONE(SET(input, "pair", Pair, 1.5, -7));
    kernels[1] = kernel_in(compiled_and_linked(input), "k");
    DONE(SET(input, "real", double, 0.25));
    DONE(SET(input, "number", uint32_t, 8));
    kernels[2] = kernel_in(built(input), "k");
    const double expected[][6] = {
        {3, 0.25, 9, 70000, 1.5, 2}, {3, -4, 9, 70000, 1.5, -7}, {3, 0.25, 9, 8, 1.5, -7}};
    for (int i = 0; i < 3; ++i) {
        pi_mem out = new_buffer(sizeof *expected, NULL);
        DONE(LAUNCH(kernels[i],
                    ARGUMENTS({PINION_ARGUMENT_BUFFER, out}, {PINION_ARGUMENT_CONSTANTS}),
                    .global_size = {1}));
        assert_memory_equal(read_buffer(out), expected[i], sizeof *expected);
    }
    assert_int_equal(builds, 1);
}
