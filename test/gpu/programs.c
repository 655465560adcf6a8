// Choosing among binaries for several architectures, and binaries that do not load.
#include "vendor.h"

#include <sys/wait.h>
#include <unistd.h>

// Of a program with one empty kernel, as pinion-cc makes it.
static pi_device_binary image_for(const char *target) {
    char folder[] = "/tmp/pinion-test-XXXXXX", path[64];
    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/k", folder);
    FILE *source = fopen(path, "w");
    fputs("kernel void k() {}", source);
    fclose(source);
    char output[sizeof path + 4];
    snprintf(output, sizeof output, "%s.bin", path);
    const pid_t child = fork();
    if (child == 0) {
        execl(getenv("PINION_CC") ?: "", "pinion-cc", "--target", target, path, "-o", output, NULL);
        _exit(1);
    }
    waitpid(child, NULL, 0);
    size_t size = 0;
    const unsigned char *code = (unsigned char *)read_file(output, &size);
    unlink(path);
    unlink(output);
    rmdir(folder);
    pi_device_binary image = scratch(sizeof *image);
    *image = (pi_device_binary_struct){.DeviceTargetSpec = EITHER("nvptx64", "amdgcn"),
                                       .BinaryStart = code,
                                       .BinaryEnd = code + size};
    return image;
}

static pi_result create(const unsigned char *code, size_t size, pi_program *program) {
    return pi->piProgramCreateWithBinary(context, 1, &device, &size, &code, 0, NULL, NULL, program);
}

TEST(the_image_for_the_device_s_architecture_is_selected) {
    pi_device_binary right = image_for(EITHER("sm_80", "gfx1100"));
    pi_device_binary worse = image_for(EITHER("sm_60", "gfx906"));
    pi_device_binary wrong = image_for(EITHER("sm_89", "gfx906"));
    pi_uint32 selected = 9;
    OK(pi->piextDeviceSelectBinary(device, (pi_device_binary[]){worse, right, wrong}, 3,
                                   &selected));
    assert_int_equal(selected, 1);
    OK(pi->piextDeviceSelectBinary(device, (pi_device_binary[]){right, worse}, 2, &selected));
    assert_int_equal(selected, 0);
    FAILS(INVALID_BINARY, "none of the 1",
          pi->piextDeviceSelectBinary(device, &wrong, 1, &selected));
    FAILS(INVALID_BINARY,
          EITHER("PTX for sm_89, but the device is sm_86", "gfx906, but the device is gfx1100"),
          create(wrong->BinaryStart, wrong->BinaryEnd - wrong->BinaryStart, &(pi_program){NULL}));
    pi_device_binary rival = image_for(EITHER("gfx90a", "sm_80"));
    FAILS(INVALID_BINARY, EITHER("not a cubin", "not an AMD code object"),
          create(rival->BinaryStart, rival->BinaryEnd - rival->BinaryStart, &(pi_program){NULL}));
}

#ifdef __HIP_PLATFORM_AMD__
static void restore_mock(void) {
    gpu_mock.hip_release = 0;
    gpu_mock.hip_architecture = NULL;
    restart_plugin();
}

static void use_card(const char *architecture, int release) {
    at_test_end(restore_mock);
    gpu_mock.hip_release = release;
    gpu_mock.hip_architecture = architecture;
    restart_plugin();
    context = new_context();
    queue = new_queue(0);
}

// -1 for none.
static int selected_of(pi_device_binary first, pi_device_binary second) {
    pi_uint32 index = -1;
    pi->piextDeviceSelectBinary(device, (pi_device_binary[]){first, second}, 2, &index);
    return (int)index;
}

TEST(generic_code_serves_its_family_from_hip_6_4_unless_there_is_better) {
    pi_device_binary own = image_for("gfx1100"), gfx11 = image_for("gfx11-generic"),
                     gfx9 = image_for("gfx9-generic");
    const struct {
        const char *architecture;
        int index;
    } cards[] = {{"gfx1153", 0}, {"gfx1100", 0},  {"gfx906:sramecc+:xnack-", 1},
                 {"gfx90a", -1}, {"gfx1170", -1}, {"gfx1200", -1}};
    for (size_t i = 0; i < LENGTH(cards); ++i) {
        use_card(cards[i].architecture, 604);
        assert_int_equal(selected_of(gfx11, gfx9), cards[i].index);
    }
    use_card("gfx1100", 604);
    assert_int_equal(selected_of(gfx11, own), 1);
    assert_int_equal(selected_of(own, gfx11), 0);
    use_card("gfx1100", 603);
    FAILS(INVALID_BINARY, "gfx11-generic needs HIP 6.4, but the runtime is HIP 6.3",
          create(gfx11->BinaryStart, gfx11->BinaryEnd - gfx11->BinaryStart, &(pi_program){NULL}));
}

TEST(a_card_that_the_compiler_does_not_know_runs_its_family_s_code) {
    use_card("gfx1153", 604);
    pi_program program = new_program("kernel void k(global int *x) { *x = 42; }");
    OK(pi->piProgramBuild(program, 0, NULL, "", NULL, NULL));
    pi_kernel kernel = kernel_of(program, "k");
    pi_mem out = new_buffer(sizeof(int), NULL);
    OK(pi->piextKernelSetArgMemObj(kernel, 0, NULL, &out));
    launch(kernel, 1, 0);
    assert_int_equal(*(const int *)read_buffer(out), 42);
}

TEST(a_card_that_the_compiler_cannot_reach_is_named) {
    use_card("gfx950:sramecc+:xnack-", 700);
    pi_program program = new_program("kernel void k() {}");
    FAILS(INVALID_BUILD_OPTIONS, "'gfx950' is out of LLVM 19's reach",
          pi->piProgramBuild(program, 0, NULL, "", NULL, NULL));
}
#else
static pi_program from_text(const char *ptx) {
    pi_program program = NULL;
    OK(create((const unsigned char *)ptx, strlen(ptx) + 1, &program));
    return KEEP(program);
}

TEST(the_driver_s_log_explains_ptx_that_does_not_compile) {
    pi_program program = from_text(".version 7.8\n.target sm_50\n.entry k()\n{\n");
    FAILS(INVALID_BINARY, "line 4", pi->piProgramBuild(program, 0, NULL, "", NULL, NULL));
    assert_contains(ASK_TEXT(piProgramGetBuildInfo, program, device, PI_PROGRAM_BUILD_INFO_LOG),
                    "Parsing error");
}

TEST(ptx_may_be_written_by_hand_and_saved_on_windows) {
    pi_program program =
        from_text("\xEF\xBB\xBF/* no .entry here( */\r\n.version 7.8\r\n"
                  ".target sm_50, debug\r\n.file 1 \"a//b\"\r\n"
                  ".visible .entry k(\r\n"
                  "  .param .u64 .ptr .global .align 16 p, // .u8\r\n"
                  "  .param .align 4 .f32 v[3]\r\n)\r\n.reqntid 8, 2\r\n{\r\n}\r\n");
    OK(pi->piProgramBuild(program, 0, NULL, "", NULL, NULL));
    pi_kernel kernel = kernel_of(program, "k");
    assert_int_equal(ASK(pi_uint32, piKernelGetInfo, kernel, PI_KERNEL_INFO_NUM_ARGS), 2);
    FAILS(INVALID_ARG_SIZE, "takes 12 bytes", pi->piKernelSetArg(kernel, 1, 4, &(float){0}));
    assert_string_equal(ASK_TEXT(piKernelGetInfo, kernel, PI_KERNEL_INFO_ATTRIBUTES),
                        "reqd_work_group_size(8,2,1)");
}

TEST(a_manifest_of_another_version_is_refused) {
    pi_program program = from_text( // {"version":9}
        ".version 7.8\n.target sm_50\n.global .b8 pinion_manifest[13] = "
        "{123, 34, 118, 101, 114, 115, 105, 111, 110, 34, 58, 57, 125};\n");
    FAILS(INVALID_BINARY, "format version 9", pi->piProgramBuild(program, 0, NULL, "", NULL, NULL));
}
#endif
