// Building and linking programs, and what they say of their kernels' declarations.
#include "fixture.h"

#include <stdio.h>

static const char *const declared_source =
    "typedef float real; struct pair { int a, b; };"
    "kernel __attribute__((vec_type_hint(uchar4), reqd_work_group_size(8, 1, 1)))"
    "__attribute__((work_group_size_hint(2, 3, 4)))"
    "void k(global const volatile real *restrict x, constant struct pair *table,"
    "       local unsigned char *spare, const unsigned long count, read_only image2d_t in,"
    "       write_only image3d_t out, sampler_t how, struct pair two) {}"
    "kernel void a_plain_one(global int4 *p) {}";

static cl_program of_source(const char *source) {
    return CL_NEW(clCreateProgramWithSource, cl.context, 1, &source, NULL);
}

static cl_program compiled(const char *source) {
    cl_program program = of_source(source);
    CL_OK(clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    return program;
}

static cl_program built_from(const unsigned char *binary, size_t size) {
    cl_program program =
        CL_NEW(clCreateProgramWithBinary, cl.context, 1, &cl.device, &size, &binary, NULL);
    CL_OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    return program;
}

static cl_program through_its_binary(cl_program program) {
    const size_t size = CL_ASK(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    unsigned char *binary = scratch(size);
    CL_OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, (void *)&binary, NULL));
    return built_from(binary, size);
}

static cl_program of_spirv(const char *file) {
    size_t size = 0;
    const void *words = read_spirv(file, &size);
    return CL_NEW(clCreateProgramWithIL, cl.context, words, size);
}

static const char *log_of(cl_program program) {
    return CL_ASK_ALL(clGetProgramBuildInfo, program, cl.device, CL_PROGRAM_BUILD_LOG);
}

#define ARGUMENT_INFO(type, query) \
    CL_ASK(type, clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_##query##_QUALIFIER)

static void check_declarations(cl_program program) {
    enum {
        all = CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_VOLATILE | CL_KERNEL_ARG_TYPE_RESTRICT
    };
    static const struct {
        const char *name, *type;
        cl_uint space, access;
        cl_bitfield qualifiers;
    } wanted[] = {
#define IN(space, access) CL_KERNEL_ARG_ADDRESS_##space, CL_KERNEL_ARG_ACCESS_##access
        {"x", "real*", IN(GLOBAL, NONE), all},
        {"table", "struct pair*", IN(CONSTANT, NONE), CL_KERNEL_ARG_TYPE_CONST},
        {"spare", "uchar*", IN(LOCAL, NONE), 0},
        {"count", "ulong", IN(PRIVATE, NONE), 0},
        {"in", "image2d_t", IN(GLOBAL, READ_ONLY), 0},
        {"out", "image3d_t", IN(GLOBAL, WRITE_ONLY), 0},
        {"how", "sampler_t", IN(PRIVATE, NONE), 0},
        {"two", "struct pair", IN(PRIVATE, NONE), 0},
    };
    cl_kernel kernel = CL_NEW(clCreateKernel, program, "k");
    for (cl_uint i = 0; i < sizeof wanted / sizeof *wanted; ++i) {
        assert_string_equal(CL_ASK_ALL(clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_NAME),
                            wanted[i].name);
        assert_string_equal(CL_ASK_ALL(clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_TYPE_NAME),
                            wanted[i].type);
        assert_int_equal(ARGUMENT_INFO(cl_uint, ADDRESS), wanted[i].space);
        assert_int_equal(ARGUMENT_INFO(cl_uint, ACCESS), wanted[i].access);
        assert_int_equal(ARGUMENT_INFO(cl_bitfield, TYPE), wanted[i].qualifiers);
    }
    kernel = CL_NEW(clCreateKernel, program, "a_plain_one");
    assert_string_equal(CL_ASK_ALL(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_TYPE_NAME),
                        "int4*");
}

static const char *attributes_of(cl_program program, const char *name) {
    cl_kernel kernel = CL_NEW(clCreateKernel, program, name);
    return CL_ASK_ALL(clGetKernelInfo, kernel, CL_KERNEL_ATTRIBUTES);
}

CL_TEST(parameters_are_described_as_they_were_declared) {
    cl_program program = cl_build(declared_source, NULL), object = compiled(declared_source);
    check_declarations(program);
    check_declarations(through_its_binary(program));
    check_declarations(CL_NEW(clLinkProgram, cl.context, 0, NULL, NULL, 1, &object, NULL, NULL));
}

CL_TEST(only_a_kernel_from_source_has_attributes) {
    cl_program program = cl_build(declared_source, NULL);
    assert_string_equal(
        attributes_of(program, "k"),
        "reqd_work_group_size(8,1,1) work_group_size_hint(2,3,4) vec_type_hint(uchar4)");
    assert_string_equal(attributes_of(program, "a_plain_one"), "");
    assert_string_equal(attributes_of(through_its_binary(program), "k"), "");

    char source[100], wanted[40];
    const size_t *sizes = CL_ASK_ALL(clGetDeviceInfo, cl.device, CL_DEVICE_SUB_GROUP_SIZES_INTEL);
    snprintf(wanted, sizeof wanted, "intel_reqd_sub_group_size(%zu)", sizes[0]);
    snprintf(source, sizeof source, "kernel __attribute__((%s)) void k() {}", wanted);
    assert_string_equal(attributes_of(cl_build(source, NULL), "k"), wanted);
}

// The kernel of test/formats/add.cl, from the stored binary for this plugin.
static cl_kernel stored_kernel(const char *suffix) {
    const char *format = strcmp(plugin->name, "cuda") == 0  ? "%s/nvidia-2%s.ptx"
                         : strcmp(plugin->name, "hip") == 0 ? "%s/amd-2%s.bin"
                                                            : "%s/emulator-1%s.bin";
    char path[4096];
    size_t size = 0;
    snprintf(path, sizeof path, format, SAMPLES, suffix);
    const char *binary = read_file(path, &size);
    cl_program program = built_from((const unsigned char *)binary, size);
    return CL_NEW(clCreateKernel, program, "add");
}

CL_TEST(stored_binaries_load_with_and_without_declarations) {
    cl_kernel newer = stored_kernel("-declared"), older = stored_kernel("");
    assert_string_equal(CL_ASK_ALL(clGetKernelArgInfo, newer, 0, CL_KERNEL_ARG_TYPE_NAME), "int*");
    CL_FAILS(KERNEL_ARG_INFO_NOT_AVAILABLE, "does not say",
             clGetKernelArgInfo(older, 0, CL_KERNEL_ARG_TYPE_NAME, 0, NULL, NULL));
}

CL_TEST(a_program_counts_its_variables_in_global_memory) {
    cl_program program = cl_build("global long table[100]; constant int other[9] = {1};"
                                  "kernel void k() { static int calls; table[++calls] = 1; }",
                                  "-cl-std=CL3.0");
    assert_int_equal(CL_ASK(size_t, clGetProgramBuildInfo, program, cl.device,
                            CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE),
                     804);
}

CL_TEST(a_hint_for_another_compiler_is_noted_each_time) {
    for (int i = 0; i < 2; ++i) // the second build comes from the cache
        assert_contains(log_of(cl_build("kernel void k() {}", "-cl-nv-verbose -Werror")),
                        "note: option '-cl-nv-verbose'");
}

CL_TEST(each_step_takes_its_own_options) {
    cl_program source = of_source("kernel void k() {}"), object = compiled("kernel void k() {}");
    CL_FAILS(INVALID_BUILD_OPTIONS, "only for a link",
             clBuildProgram(source, 0, NULL, "-create-library", NULL, NULL));
    CL_FAILS(INVALID_COMPILER_OPTIONS, "only for a link",
             clCompileProgram(source, 0, NULL, "-create-library", 0, NULL, NULL, NULL, NULL));
    CL_REFUSES(INVALID_LINKER_OPTIONS, "with -create-library", clLinkProgram, cl.context, 0, NULL,
               "-enable-link-options", 1, &object, NULL, NULL);
    CL_REFUSES(INVALID_LINKER_OPTIONS, "'-cl-no-such'", clLinkProgram, cl.context, 0, NULL,
               "-create-library -cl-no-such", 1, &object, NULL, NULL);

    cl_program library = CL_NEW(clLinkProgram, cl.context, 0, NULL,
                                "\t-create-library\n-enable-link-options", 1, &object, NULL, NULL);
    assert_int_equal(
        CL_ASK(cl_uint, clGetProgramBuildInfo, library, cl.device, CL_PROGRAM_BINARY_TYPE),
        CL_PROGRAM_BINARY_TYPE_LIBRARY);
    const char *options = "-cl-denorms-are-zero -cl-no-signed-zeros -cl-no-signed-zeroes "
                          "-cl-unsafe-math-optimizations -cl-finite-math-only "
                          "-cl-fast-relaxed-math -cl-no-subgroup-ifp";
    cl_program whole = CL_NEW(clLinkProgram, cl.context, 0, NULL, options, 1, &library, NULL, NULL);
    assert_string_equal(CL_ASK_ALL(clGetProgramInfo, whole, CL_PROGRAM_KERNEL_NAMES), "k");
    CL_FAILS(INVALID_OPERATION, "made by clLinkProgram",
             clBuildProgram(whole, 0, NULL, NULL, NULL, NULL));
}

CL_TEST(headers_and_their_names_come_together) {
    cl_program program = of_source(""), header = of_source("");
    const char *name = "a.h";
    CL_FAILS(INVALID_VALUE, "header_include_names",
             clCompileProgram(program, 0, NULL, NULL, 0, NULL, &name, NULL, NULL));
    CL_FAILS(INVALID_VALUE, "header_include_names",
             clCompileProgram(program, 0, NULL, NULL, 1, &header, NULL, NULL, NULL));
}

CL_TEST(an_unknown_constant_has_a_code_of_its_own) {
    cl_program program = of_spirv("../constants");
    CL_FAILS(INVALID_SPEC_ID, "constant 99",
             clSetProgramSpecializationConstant(program, 99, sizeof(int), &(int){0}));
    CL_FAILS(INVALID_VALUE, "has 4 bytes",
             clSetProgramSpecializationConstant(program, 3, sizeof(long), &(long){0}));
    CL_OK(clSetProgramSpecializationConstant(program, 3, sizeof(int), &(int){0}));
}
