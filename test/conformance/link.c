// Compiling and linking as separate steps.
#include "harness.h"

static const char *const caller =
    "int f(void); kernel void store(global int *out) { *out = f() + ADDED; }";

static pi_program compiled(pi_program program, const char *options) {
    OK(pi->piProgramCompile(program, 0, NULL, options, 0, NULL, NULL, NULL, NULL));
    return program;
}

static pi_program linked(const char *options, pi_uint32 count, const pi_program *inputs) {
    pi_program program = NULL;
    OK(pi->piProgramLink(context, 0, NULL, options, count, inputs, NULL, NULL, &program));
    return KEEP(program);
}

static int stored_by(pi_program program) {
    pi_kernel kernel = kernel_of(program, "store");
    pi_mem out = new_buffer(sizeof(int), NULL);
    set_mem(kernel, 0, out);
    launch(kernel, 1, 0);
    return *(int *)read_buffer(out);
}

static pi_program_binary_type type_of(pi_program program) {
    return ASK(pi_program_binary_type, piProgramGetBuildInfo, program, device,
               PI_PROGRAM_BUILD_INFO_BINARY_TYPE);
}

static pi_program through_its_binary(pi_program program) {
    size_t size = 0;
    const unsigned char *binary = binary_of(program, &size);
    pi_program again = NULL;
    OK(pi->piProgramCreateWithBinary(context, 1, &device, &size, &binary, 0, NULL, NULL, &again));
    assert_int_equal(type_of(KEEP(again)), type_of(program));
    return again;
}

TEST(objects_and_libraries_link_also_from_their_binaries) {
    pi_program main = compiled(new_program(caller), "-DADDED=100");
    assert_true(DEVICE_INFO(pi_bool, LINKER_AVAILABLE));
    assert_int_equal(type_of(main), PI_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    FAILS(INVALID_PROGRAM_EXECUTABLE, "not been built",
          pi->piKernelCreate(main, "store", &(pi_kernel){NULL}));
    const pi_program parts[] = {
        compiled(new_program("int g(void); int f(void) { return 2 * g(); }"), ""),
        compiled(new_program("int g(void) { return 21; }"), "")};
    pi_program library = linked("-create-library", 2, parts);
    assert_int_equal(type_of(library), PI_PROGRAM_BINARY_TYPE_LIBRARY);

    pi_program whole =
        linked("", 2, (pi_program[]){through_its_binary(main), through_its_binary(library)});
    assert_int_equal(type_of(whole), PI_PROGRAM_BINARY_TYPE_EXECUTABLE);
    assert_int_equal(stored_by(whole), 142);
    size_t size = 0;
    const void *binary = binary_of(whole, &size);
    assert_int_equal(stored_by(program_from_binary(binary, size)), 142);
}

TEST(headers_may_be_programs) {
    for (int value = 1; value <= 2; ++value) {
        pi_program program = new_program(
            "#include \"my/value.h\"\nkernel void store(global int *out) { *out = VALUE; }");
        pi_program header = new_program(value == 1 ? "#define VALUE 1\n" : "#define VALUE 2\n");
        OK(pi->piProgramCompile(program, 0, NULL, "", 1, &header, (const char *[]){"my/value.h"},
                                NULL, NULL));
        assert_int_equal(stored_by(linked("", 1, &program)), value);
    }
}

TEST(each_step_names_its_own_failure) {
    pi_program main = new_program(caller), result = NULL;
    FAILS(INVALID_OPERATION, "no input has been compiled",
          pi->piProgramLink(context, 0, NULL, "", 1, &main, NULL, NULL, &result));
    FAILS(COMPILE_PROGRAM_FAILURE, "ADDED",
          pi->piProgramCompile(main, 0, NULL, "", 0, NULL, NULL, NULL, NULL));
    FAILS(INVALID_COMPILER_OPTIONS, "",
          pi->piProgramCompile(main, 0, NULL, "-cl-no-such", 0, NULL, NULL, NULL, NULL));
    compiled(main, "-DADDED=1");
    FAILS(INVALID_OPERATION, "only 1 of the 2",
          pi->piProgramLink(context, 0, NULL, "", 2, (pi_program[]){main, new_program("")}, NULL,
                            NULL, &result));
    assert_null(result);
    FAILS(LINK_PROGRAM_FAILURE, "piProgramLink",
          pi->piProgramLink(context, 0, NULL, "", 1, &main, NULL, NULL, &result));
    KEEP(result);
    assert_true(*ASK_TEXT(piProgramGetBuildInfo, result, device, PI_PROGRAM_BUILD_INFO_LOG));
    FAILS(INVALID_OPERATION, "source or SPIR-V",
          pi->piProgramCompile(through_its_binary(main), 0, NULL, "", 0, NULL, NULL, NULL, NULL));

    size_t size = 0;
    unsigned char *binary = binary_of(main, &size);
    binary[size / 2] ^= 1;
    FAILS(INVALID_BINARY, "checksum",
          pi->piProgramCreateWithBinary(context, 1, &device, &size, (const unsigned char **)&binary,
                                        0, NULL, NULL, &result));
}

TEST(spirv_links_with_its_constants) {
    pi_program two = spirv_program("helper_two");
    OK(pi->piextProgramSetSpecializationConstant(two, 20, sizeof(int), &(int){7}));
    const pi_program objects[] = {compiled(spirv_program("needs_helpers"), ""),
                                  compiled(spirv_program("helper_one"), ""), compiled(two, "")};
    assert_int_equal(stored_by(linked("", 3, objects)), 17);
}
