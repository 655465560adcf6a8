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

static void check_refusal(const uint32_t *words, size_t count, const char *reason) {
    pi_program program = NULL;
    OK(pi->piProgramCreate(context, words, count * sizeof *words, &program));
    FAILS(BUILD_PROGRAM_FAILURE, reason, pi->piProgramBuild(program, 0, NULL, "", NULL, NULL));
    assert_contains(ASK_TEXT(piProgramGetBuildInfo, program, device, PI_PROGRAM_BUILD_INFO_LOG),
                    reason);
    FAILS(COMPILE_PROGRAM_FAILURE, reason,
          pi->piProgramCompile(program, 0, NULL, "", 0, NULL, NULL, NULL, NULL));
    OK(pi->piProgramRelease(program));
}

TEST(spirv_is_refused_wherever_it_is_cut) {
    const char *names[] = {"constants", "helper_one", "needs_helpers"};
    for (size_t i = 0; i < sizeof names / sizeof *names; ++i) {
        size_t size = 0;
        const uint32_t *words = read_spirv(names[i], &size);
        for (size_t cut = 5; cut < size / sizeof *words; ++cut)
            check_refusal(words, cut, "cut short");
    }
}

TEST(spirv_with_a_broken_structure_is_refused) {
    enum { NAME = 5, MEMORY_MODEL = 14, ENTRY_POINT = 15, FUNCTION = 54, END = 56, CALL = 57 };
    // A word of the first instruction with an opcode, or of the header, gets a value.
    const struct {
        uint32_t opcode, word, value;
        const char *reason;
    } damages[] = {
        {0, 1, 0x20000, "is not 1.x"},
        {0, 3, 4, "the header's bound is 4"},
        {MEMORY_MODEL, 0, 3 << 16, "0 memory models"},
        {ENTRY_POINT, 2, 1, "the kernel %1, which it does not define"},
        {NAME, 1, 1000000, "the ID %1000000"},
        {FUNCTION, 1, 0, "the ID %0"},
        {FUNCTION, 4, 1, "the function type %1"},
        {END, 0, 1 << 16, "starts inside another"},
        {CALL, 3, 1, "the function %1"},
    };
    for (size_t i = 0; i < sizeof damages / sizeof *damages; ++i) {
        size_t size = 0, at = damages[i].opcode == 0 ? 0 : 5;
        uint32_t *words = read_spirv("needs_helpers", &size);
        while (at != 0 && (words[at] & 0xFFFF) != damages[i].opcode)
            at += words[at] >> 16;
        words[at + damages[i].word] = damages[i].value;
        check_refusal(words, size / sizeof *words, damages[i].reason);
    }
}

TEST(spirv_that_is_corrupt_is_a_build_error_with_a_log) {
    size_t size = 0;
    uint32_t *words = read_spirv("constants", &size);
    if (strcmp(plugin->name, "opencl") == 0)
        skip_because("an OpenCL driver compiles in this process, and may not survive");
    const size_t count = size / sizeof *words;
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
