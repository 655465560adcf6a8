// Program-scope variables, from the host.
#include "harness.h"

#define READ(program, ...) \
    pi->piextEnqueueDeviceGlobalVariableRead(queue, program, __VA_ARGS__, NO_EVENTS)
#define WRITE(program, ...) \
    pi->piextEnqueueDeviceGlobalVariableWrite(queue, program, __VA_ARGS__, NO_EVENTS)

static void build_counters(pi_program program) {
    if (READ(load_program("basic"), "absent", PI_TRUE, 4, 0, scratch(4)) ==
        PI_ERROR_UNSUPPORTED_FEATURE) {
        assert_string_equal(plugin->name, "opencl");
        skip_because("the driver has no call that reaches a program's variables");
    }
    OK(pi->piProgramBuild(program, 0, NULL, "-cl-std=CL2.0", NULL, NULL));
}

static const char *const source = "global int counters[2] = {1, 2};"
                                  "kernel void count() { counters[0] += counters[1]; }";

TEST(each_program_has_its_own_variables) {
    pi_program programs[] = {new_program(source), new_program(source)};
    int got[2];
    build_counters(programs[0]);
    build_counters(programs[1]);
    OK(WRITE(programs[0], "counters", PI_FALSE, 4, 4, &(int){10}));
    for (int i = 0; i < 2; ++i) {
        launch(kernel_of(programs[i], "count"), 1, 0);
        OK(READ(programs[i], "counters", PI_TRUE, 8, 0, got));
        assert_memory_equal(got, i == 0 ? ((int[]){11, 10}) : ((int[]){3, 2}), 8);
    }
    FAILS(INVALID_VALUE, "which has 8 bytes", READ(programs[0], "counters", PI_TRUE, 8, 4, got));
    FAILS(INVALID_VALUE, "no variable 'stdout'", WRITE(programs[0], "stdout", PI_TRUE, 4, 0, got));
}

TEST(a_held_read_keeps_its_variable_when_the_program_is_built_again) {
    pi_program program = new_program(source);
    build_counters(program);
    pi_event gate = new_user_event();
    int got = 0;
    OK(WRITE(program, "counters", PI_TRUE, 4, 0, &(int){7}));
    OK(pi->piextEnqueueDeviceGlobalVariableRead(queue, program, "counters", PI_FALSE, 4, 0, &got, 1,
                                                &gate, NULL));
    build_counters(program);
    OK(pi->piEventSetStatus(gate, PI_EVENT_COMPLETE));
    OK(pi->piQueueFinish(queue));
    assert_int_equal(got, 7);
}
