// Programs: building, logs, options and binaries.
#include "harness.h"

#include <unistd.h>

static const char *const store_value = "kernel void store(global int *out) { *out = VALUE; }";

static int stored_by(pi_kernel kernel) {
    pi_mem out = new_buffer(sizeof(int), NULL);
    set_mem(kernel, 0, out);
    launch(kernel, 1, 0);
    return *(int *)read_buffer(out);
}

static pi_program_build_status build_status(pi_program program) {
    return ASK(pi_program_build_status, piProgramGetBuildInfo, program, device,
               PI_PROGRAM_BUILD_INFO_STATUS);
}

static void count_call(pi_program program, void *count) {
    (void)program;
    ++*(int *)count;
}

TEST(a_program_describes_itself_before_and_after_its_build) {
    pi_program program = new_program(store_value);
    assert_string_equal(ASK_TEXT(piProgramGetInfo, program, PI_PROGRAM_INFO_SOURCE), store_value);
    assert_ptr_equal(ASK(pi_context, piProgramGetInfo, program, PI_PROGRAM_INFO_CONTEXT), context);
    assert_ptr_equal(ASK(pi_device, piProgramGetInfo, program, PI_PROGRAM_INFO_DEVICES), device);
    assert_int_equal(ASK(size_t, piProgramGetInfo, program, PI_PROGRAM_INFO_BINARY_SIZES), 0);
    assert_int_equal(build_status(program), PI_PROGRAM_BUILD_STATUS_NONE);
    FAILS(INVALID_PROGRAM_EXECUTABLE, "not been built",
          pi->piKernelCreate(program, "store", &(pi_kernel){NULL}));

    int calls = 0;
    OK(pi->piProgramBuild(program, 1, &device, "-DVALUE=1", count_call, &calls));
    assert_int_equal(calls, 1);
    assert_int_equal(build_status(program), PI_PROGRAM_BUILD_STATUS_SUCCESS);
    assert_string_equal(
        ASK_TEXT(piProgramGetBuildInfo, program, device, PI_PROGRAM_BUILD_INFO_OPTIONS),
        "-DVALUE=1");
    assert_string_equal(ASK_TEXT(piProgramGetInfo, program, PI_PROGRAM_INFO_KERNEL_NAMES), "store");
    assert_int_equal(ASK(size_t, piProgramGetInfo, program, PI_PROGRAM_INFO_NUM_KERNELS), 1);
    OK(pi->piProgramRetain(KEEP(program)));
    assert_int_equal(ASK(pi_uint32, piProgramGetInfo, program, PI_PROGRAM_INFO_REFERENCE_COUNT), 2);

    pi_uint64 address = 0;
    FAILS(FUNCTION_ADDRESS_IS_NOT_AVAILABLE, "store",
          pi->piextGetDeviceFunctionPointer(device, program, "store", &address));
    FAILS(INVALID_KERNEL_NAME, "load",
          pi->piextGetDeviceFunctionPointer(device, program, "load", &address));
    FAILS(INVALID_PROGRAM, "SPIR-V",
          pi->piextProgramSetSpecializationConstant(program, 0, 4, &calls));
}

TEST(a_compile_error_names_its_line_and_the_program_can_be_built_again) {
    pi_program program = new_program("kernel void store(global int *out) {\n\n*out = VALUE;\n}");
    FAILS(BUILD_PROGRAM_FAILURE, "VALUE", pi->piProgramBuild(program, 0, NULL, NULL, NULL, NULL));
    assert_int_equal(build_status(program), PI_PROGRAM_BUILD_STATUS_ERROR);
    assert_contains(ASK_TEXT(piProgramGetBuildInfo, program, device, PI_PROGRAM_BUILD_INFO_LOG),
                    ":3:8");
    OK(pi->piProgramBuild(program, 0, NULL, "-D VALUE=7 -cl-mad-enable -cl-opt-disable", NULL,
                          NULL));
    assert_int_equal(stored_by(kernel_of(program, "store")), 7);
}

TEST(a_program_is_built_again_only_without_kernels) {
    pi_program program = new_program(store_value);
    pi_kernel kernel = NULL;
    OK(pi->piProgramBuild(program, 0, NULL, "-DVALUE=1", NULL, NULL));
    OK(pi->piKernelCreate(program, "store", &kernel));
    FAILS(INVALID_OPERATION, "kernels",
          pi->piProgramBuild(program, 0, NULL, "-DVALUE=2", NULL, NULL));
    assert_int_equal(stored_by(kernel), 1);
    OK(pi->piKernelRelease(kernel));
    OK(pi->piProgramBuild(program, 0, NULL, "-DVALUE=2", NULL, NULL));
    assert_int_equal(stored_by(kernel_of(program, "store")), 2);
}

TEST(unknown_build_options_are_refused) {
    FAILS(INVALID_BUILD_OPTIONS, "piProgramBuild",
          pi->piProgramBuild(new_program(store_value), 0, NULL, "-DVALUE=1 -cl-no-such-thing", NULL,
                             NULL));
}

TEST(source_may_have_a_byte_order_mark_and_windows_line_ends) {
    const char *source = "\xEF\xBB\xBF// caf\xC3\xA9\r\n#define VALUE \\\r\n 5\r\n"
                         "kernel void store(global int *out) { *out = VALUE; }\r\n";
    assert_int_equal(stored_by(build_kernel(source, "", "store")), 5);
}

TEST(headers_are_found_through_the_include_option) {
    char folder[] = "/tmp/pinion-test-XXXXXX", header[64], options[64];
    pi_program program =
        new_program("#include <value.h>\nkernel void store(global int *out) { *out = VALUE; }");
    assert_non_null(mkdtemp(folder));
    snprintf(header, sizeof header, "%s/value.h", folder);
    snprintf(options, sizeof options, "-I %s", folder);
    FILE *file = fopen(header, "w");
    fputs("#define VALUE 31\n", file);
    fclose(file);
    const pi_result result = pi->piProgramBuild(program, 0, NULL, options, NULL, NULL);
    unlink(header);
    rmdir(folder);
    OK(result);
    assert_int_equal(stored_by(kernel_of(program, "store")), 31);
}

TEST(a_binary_brings_back_its_kernels_and_their_signatures) {
    pi_program original = new_program(store_value);
    OK(pi->piProgramBuild(original, 0, NULL, "-DVALUE=9", NULL, NULL));
    size_t size = 0;
    const void *binary = binary_of(original, &size);
    pi_kernel kernel = kernel_of(program_from_binary(binary, size), "store");
    assert_int_equal(stored_by(kernel), 9);
    char name[8];
    OK(ext->pinionKernelGetParameterInfo(kernel, 0, PINION_PARAMETER_INFO_NAME, sizeof name, name,
                                         NULL));
    assert_string_equal(name, "out");
}

// A driver may look at a binary only when it builds it.
static pi_result load_binary(const unsigned char *binary, size_t size) {
    pi_program program = NULL;
    pi_int32 status = 1;
    const pi_result result = pi->piProgramCreateWithBinary(context, 1, &device, &size, &binary, 0,
                                                           NULL, &status, &program);
    assert_int_equal(status, result);
    return result != PI_SUCCESS ? result
                                : pi->piProgramBuild(KEEP(program), 0, NULL, NULL, NULL, NULL);
}

TEST(a_damaged_binary_is_refused) {
    size_t size = 0;
    unsigned char *binary = binary_of(load_program("basic"), &size);
    FAILS(INVALID_VALUE, "empty", load_binary(binary, 0));
    FAILS(INVALID_BINARY, "", load_binary(noise(500), 500));
    FAILS(INVALID_BINARY, "", load_binary(binary, size / 2));
    binary[size / 2] ^= 1;
    FAILS(INVALID_BINARY, "checksum", load_binary(binary, size));
    binary[size / 2] ^= 1;
    OK(load_binary(binary, size));
}
