// SPIR-V and its specialization constants.
#include "harness.h"

static void check_constants(pi_program program, const int64_t *expected) {
    pi_kernel kernel = NULL;
    OK(pi->piProgramBuild(program, 0, NULL, "", NULL, NULL));
    OK(pi->piKernelCreate(program, "constants", &kernel));
    pi_mem out = new_buffer(5 * sizeof *expected, NULL);
    set_mem(kernel, 0, out);
    launch(kernel, 1, 0);
    assert_memory_equal(read_buffer(out), expected, 5 * sizeof *expected);
    OK(pi->piKernelRelease(kernel));
}

#define SET_CONSTANT(id, type, value) \
    pi->piextProgramSetSpecializationConstant(program, id, sizeof(type), &(type){value})

TEST(constants_of_each_size_have_defaults_and_can_be_set) {
    pi_program program = spirv_program("constants");
    check_constants(program, (int64_t[]){0, 3, 9, 70000, 25});
    OK(SET_CONSTANT(0, bool, true));
    OK(SET_CONSTANT(1, int8_t, -5));
    OK(SET_CONSTANT(4, double, -1.5));
    check_constants(program, (int64_t[]){1, -5, 9, 70000, -150});
    OK(SET_CONSTANT(2, int16_t, -300));
    OK(SET_CONSTANT(3, int32_t, 1));
    FAILS(INVALID_VALUE, "no specialization constant 5", SET_CONSTANT(5, int32_t, 1));
    FAILS(INVALID_VALUE, "has 4 bytes, not 8", SET_CONSTANT(3, int64_t, 1));
    check_constants(program, (int64_t[]){1, -5, -300, 1, -150});
}

TEST(spirv_is_taken_only_where_it_is_announced) {
    pi_program program = NULL;
    const pi_result result =
        pi->piProgramCreate(context, "not SPIR-V, though long enough", 28, &program);
    if (*ASK_TEXT(piDeviceGetInfo, device, PI_DEVICE_INFO_IL_VERSION))
        FAILS(INVALID_VALUE, "not a SPIR-V module", result);
    else
        FAILS(UNSUPPORTED_FEATURE, "SPIR-V", result);
}

TEST(spirv_is_selected_among_images) {
    size_t size = 0;
    const unsigned char *code = read_spirv("constants", &size);
    pi_device_binary_struct images[] = {
        {.DeviceTargetSpec = "z80", .BinaryStart = code + 4, .BinaryEnd = code + size},
        {.DeviceTargetSpec = "spir64", .BinaryStart = code, .BinaryEnd = code + size}};
    pi_uint32 selected = 0;
    OK(pi->piextDeviceSelectBinary(device, (pi_device_binary[]){&images[0], &images[1]}, 2,
                                   &selected));
    assert_int_equal(selected, 1);
}

static pi_result build_words(const uint32_t *words, size_t count) {
    pi_program program = NULL;
    OK(pi->piProgramCreate(context, words, count * sizeof *words, &program));
    const pi_result result = pi->piProgramBuild(KEEP(program), 0, NULL, "", NULL, NULL);
    if (result != PI_SUCCESS) {
        FAILS(BUILD_PROGRAM_FAILURE, "piProgramBuild", result);
        assert_true(*ASK_TEXT(piProgramGetBuildInfo, program, device, PI_PROGRAM_BUILD_INFO_LOG));
    }
    return result;
}

TEST(spirv_that_is_cut_or_corrupt_is_a_build_error_with_a_log) {
    size_t size = 0;
    uint32_t *words = read_spirv("constants", &size);
    if (strcmp(plugin->name, "opencl") == 0)
        skip_because("an OpenCL driver compiles in this process, and may not survive");
    const size_t count = size / sizeof *words;
    for (size_t cut = 5; cut < count; cut += count / 12)
        assert_int_not_equal(build_words(words, cut), PI_SUCCESS);
    int refused = 0;
    for (int round = 0; round < 12; ++round) {
        uint32_t *word = &words[1 + random_below(count - 1)];
        const uint32_t flipped = 1U << random_below(32);
        *word ^= flipped;
        refused += build_words(words, count) != PI_SUCCESS;
        *word ^= flipped;
    }
    assert_true(refused > 0);
    OK(build_words(words, count));
}
