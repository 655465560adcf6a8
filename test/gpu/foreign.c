// Code from other compilers, with DPC++'s conventions. FOREIGN_IMAGE names a build of mirror.cu or
// its like; FOREIGN_KERNEL and FOREIGN_VARIABLE name what is in it.
#include "harness.h"

static const char *setting(const char *name) {
    const char *value = getenv(name);
    assert_non_null(value);
    return value;
}

// An array of bytes, after its count of bits.
static pi_device_binary_property property(const char *prefix, const char *tag, const void *bytes,
                                          size_t size) {
    pi_device_binary_property made = scratch(sizeof *made);
    uint64_t *value = scratch(sizeof *value + size);
    *value = 8 * size;
    memcpy(value + 1, bytes, size);
    *made = (struct _pi_device_binary_property_struct){
        scratch(512), value, PI_PROPERTY_TYPE_BYTE_ARRAY, sizeof *value + size};
    snprintf(made->Name, 512, "%s@%s", prefix, tag);
    return made;
}

static pi_result build_with(pi_device_binary_property metadata, pi_program *program) {
    size_t size = 0;
    const unsigned char *image = (unsigned char *)read_file(setting("FOREIGN_IMAGE"), &size);
    const pi_result result = pi->piProgramCreateWithBinary(
        context, 1, &device, &size, &image, metadata ? 1 : 0, &metadata, NULL, program);
    return result ?: pi->piProgramBuild(KEEP(*program), 0, NULL, "", NULL, NULL);
}

static pi_program program_with(pi_device_binary_property metadata) {
    pi_program program = NULL;
    OK(build_with(metadata, &program));
    return program;
}

static pi_mem out;

static pi_kernel mirror_of(pi_program program) {
    pi_kernel kernel = kernel_of(program, setting("FOREIGN_KERNEL"));
    out = new_buffer(64 * sizeof(int), NULL);
    OK(pi->piKernelSetArg(kernel, 0, 16 * sizeof(int), NULL));
    OK(pi->piKernelSetArg(kernel, 1, sizeof out, (void *)&out));
    SET_VALUE(kernel, 2, uint64_t, 0);
    return kernel;
}

static void check_mirrored(int first, int count, int bias) {
    const int *got = read_buffer(out);
    for (int i = 0; i < 64; ++i)
        assert_int_equal(got[i], i >= first && i < first + count ? (i ^ 15) + bias : 0);
}

TEST(the_image_is_selected_and_shows_its_one_kernel) {
    size_t size = 0;
    const unsigned char *code = (unsigned char *)read_file(setting("FOREIGN_IMAGE"), &size);
    pi_device_binary_struct whole = {
        .DeviceTargetSpec = "any", .BinaryStart = code, .BinaryEnd = code + size};
    pi_device_binary_struct stump = whole;
    stump.BinaryEnd = code + 20;
    pi_uint32 selected = 0;
    OK(pi->piextDeviceSelectBinary(device, (pi_device_binary[]){&stump, &whole}, 2, &selected));
    assert_int_equal(selected, 1);
    assert_string_equal(
        ASK_TEXT(piProgramGetInfo, program_with(NULL), PI_PROGRAM_INFO_KERNEL_NAMES),
        setting("FOREIGN_KERNEL"));
}

TEST(local_memory_and_a_global_offset_arrive) {
    pi_kernel kernel = mirror_of(program_with(NULL));
    OK(pi->piEnqueueKernelLaunch(queue, kernel, 1, &(size_t){16}, &(size_t){32}, &(size_t){16},
                                 NO_EVENTS));
    check_mirrored(16, 32, 0);
    FAILS(INVALID_GLOBAL_OFFSET, "32 bits",
          pi->piEnqueueKernelLaunch(queue, kernel, 1, &(size_t){1ULL << 32}, &(size_t){16}, NULL,
                                    NO_EVENTS));
}

TEST(arguments_are_held_to_the_sizes_in_the_image) {
    pi_kernel kernel = mirror_of(program_with(NULL));
    assert_int_equal(ASK(pi_uint32, piKernelGetInfo, kernel, PI_KERNEL_INFO_NUM_ARGS), 3);
    FAILS(INVALID_ARG_SIZE, "takes 8 bytes, not 4", pi->piKernelSetArg(kernel, 2, 4, &(int){0}));
    FAILS(INVALID_ARG_SIZE, "the parameter has 4",
          pi->piextKernelSetArgMemObj(kernel, 0, NULL, &out));
    FAILS(INVALID_ARG_SIZE, "the parameter has 8", pi->piKernelSetArg(kernel, 1, 64, NULL));
    FAILS(KERNEL_ARG_INFO_NOT_AVAILABLE, "no signature",
          ext->pinionKernelGetParameterInfo(kernel, 0, PINION_PARAMETER_INFO_NAME, 0, NULL, NULL));
}

TEST(a_device_global_is_found_through_its_id) {
    const char *symbol = setting("FOREIGN_VARIABLE");
    pi_program program =
        program_with(property("an id", "global_id_mapping", symbol, strlen(symbol)));
    OK(pi->piextEnqueueDeviceGlobalVariableWrite(queue, program, "an id", PI_FALSE, sizeof(int), 0,
                                                 &(int){100}, NO_EVENTS));
    launch(mirror_of(program), 64, 16);
    check_mirrored(0, 64, 100);
}

TEST(metadata_sets_and_limits_the_work_group) {
    const char *name = setting("FOREIGN_KERNEL");
    pi_kernel kernel =
        mirror_of(program_with(property(name, "reqd_work_group_size", &(uint32_t){16}, 4)));
    launch(kernel, 64, 0);
    check_mirrored(0, 64, 0);
#define LAUNCH_32 \
    pi->piEnqueueKernelLaunch(queue, kernel, 1, NULL, &(size_t){32}, &(size_t){32}, NO_EVENTS)
    FAILS(INVALID_WORK_GROUP_SIZE, "requires 16x1x1", LAUNCH_32);
    kernel = mirror_of(program_with(property(name, "max_work_group_size", (uint32_t[]){16, 2}, 8)));
    FAILS(INVALID_WORK_GROUP_SIZE, "limit of 16", LAUNCH_32);
    launch(kernel, 64, 0);
    check_mirrored(0, 64, 0);
    kernel =
        mirror_of(program_with(property(name, "max_linear_work_group_size", &(uint64_t){16}, 8)));
    FAILS(INVALID_WORK_GROUP_SIZE, "takes 1 to 16", LAUNCH_32);
    FAILS(INVALID_BINARY, "not one to three sizes",
          build_with(property(name, "reqd_work_group_size", "short", 5), &(pi_program){NULL}));
}
