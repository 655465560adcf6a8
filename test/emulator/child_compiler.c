// The compiler as a child process, and all that can go wrong with one.
#include "c_program.h"
#include "managed.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static char script[] = "/tmp/pinion-compiler-XXXXXX";

static void restore_compiler(void) {
    OK(ext->pinionPluginSetOption("PINION_CC", NULL));
    OK(ext->pinionPluginSetOption("PINION_CC_TIMEOUT", NULL));
    signal(SIGCHLD, SIG_DFL);
    unlink(script);
}

static void use_script(const char *commands) {
    at_test_end(restore_compiler);
    strcpy(strrchr(script, '-'), "-XXXXXX");
    const int file = mkstemp(script);
    dprintf(file, "#!/bin/sh\n%s\n", commands);
    fchmod(file, S_IRWXU);
    close(file);
    OK(ext->pinionPluginSetOption("PINION_CC", script));
}

static pi_result build_with(const char *commands, pi_program program) {
    use_script(commands);
    const pi_result result = pi->piProgramBuild(program, 0, NULL, "", NULL, NULL);
    unlink(script);
    return result;
}

TEST(a_compiler_that_crashes_hangs_or_lies_gives_a_build_error) {
    pi_program program = new_program("kernel void k() {}");
    FAILS(BUILD_PROGRAM_FAILURE, "signal 11",
          build_with("echo last words >&2; kill -SEGV $$", program));
    assert_contains(ASK_TEXT(piProgramGetBuildInfo, program, device, PI_PROGRAM_BUILD_INFO_LOG),
                    "last words");
    FAILS(BUILD_PROGRAM_FAILURE, "build failed", build_with("echo not a binary", program));
    OK(ext->pinionPluginSetOption("PINION_CC_TIMEOUT", "1"));
    FAILS(BUILD_PROGRAM_FAILURE, "stopped after 1 s", build_with("exec sleep 100", program));
    restore_compiler();
    OK(pi->piProgramBuild(program, 0, NULL, "", NULL, NULL));
}

TEST(the_time_limit_holds_for_a_compiler_that_closes_its_messages) {
    OK(ext->pinionPluginSetOption("PINION_CC_TIMEOUT", "1"));
    FAILS(BUILD_PROGRAM_FAILURE, "stopped after 1 s",
          build_with("exec 2>&-; sleep 100", new_program("kernel void k() {}")));
}

TEST(the_compiler_holds_none_of_the_application_s_descriptors) {
    const int inheritable = fcntl(STDERR_FILENO, F_DUPFD, 77);
    FAILS(BUILD_PROGRAM_FAILURE, "is closed",
          build_with("test -e /proc/$$/fd/77 || echo it is closed >&2", new_program("#error")));
    close(inheritable);
    assert_int_equal(inheritable, 77);
}

TEST(a_build_in_memory_does_not_outlast_its_compiler) {
    open_managed("");
    program_of("kernel void k() {}");
    use_script("echo another compiler >&2");
    REFUSED(BUILD_PROGRAM_FAILURE, "another compiler",
            pinion_build(managed, "kernel void k() {}", NULL, program_slot()));
}

TEST(without_a_compiler_binaries_still_run) {
    pi_program program = new_program("kernel void k() {}");
    at_test_end(restore_compiler);
    OK(ext->pinionPluginSetOption("PINION_CC", "/no/such/compiler"));
    assert_false(DEVICE_INFO(pi_bool, COMPILER_AVAILABLE));
    FAILS(COMPILER_NOT_AVAILABLE, "/no/such/compiler",
          pi->piProgramBuild(program, 0, NULL, "", NULL, NULL));
    assert_non_null(c_kernel("scale"));
}

TEST(building_works_where_sigchld_is_ignored) {
    at_test_end(restore_compiler);
    signal(SIGCHLD, SIG_IGN);
    assert_non_null(build_kernel("kernel void k() {}", "", "k"));
    FAILS(BUILD_PROGRAM_FAILURE,
          "source.cl:1:", pi->piProgramBuild(new_program("nonsense"), 0, NULL, "", NULL, NULL));
}

TEST(options_reach_the_compiler_as_text) {
    pi_kernel kernel = build_kernel("kernel void k(global int *out) { *out = sizeof(TEXT) + SUM; }",
                                    "-DTEXT='\"$(id); `x`\"' -D \"SUM=1 + 2\"", "k");
    pi_mem out = new_buffer(sizeof(int), NULL);
    set_mem(kernel, 0, out);
    launch(kernel, 1, 0);
    assert_int_equal(*(int *)read_buffer(out), 14);
}
