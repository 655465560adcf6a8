// A library that uses Pinion, for life.c to load and unload.
#include "client.h"

#include <pinion/pinion.h>

#include <stdlib.h>
#include <string.h>

static pinion_device *device;
static pinion_program *program;
static bool works_when_unloaded;

static bool start(void) {
    pinion_program *broken = NULL;
    return pinion_open(NULL, &device) == PI_SUCCESS &&
           pinion_build(device, "kernel void k() { unheard_of = 1; }", NULL, &broken) !=
               PI_SUCCESS &&
           strstr(pinion_last_build_log(), "unheard_of") &&
           pinion_build(device, "kernel void twice(global int *x) { *x *= 2; }", NULL, &program) ==
               PI_SUCCESS;
}

static bool build_anew(void) {
    pinion_program *other = NULL;
    const pi_result result = pinion_build(device, "kernel void k() {}", "-pinion-no-cache", &other);
    pinion_program_release(other);
    return result == PI_SUCCESS;
}

static bool compute(void) {
    int x = 21;
    pinion_memory *memory = NULL;
    const pi_result result = pinion_allocate(device, sizeof x, &x, &memory)
        ?: pinion_run(program, "twice", PINION_GRID(1), PINION_ARGUMENTS(PINION_MEMORY(memory)))
        ?: pinion_read(memory, &x, sizeof x);
    pinion_memory_release(memory);
    return result == PI_SUCCESS && x == 42;
}

static void stop(void) {
    pinion_close(device);
    pinion_program_release(program);
}

static void work_when_unloaded(void) {
    works_when_unloaded = true;
}

__attribute__((destructor)) static void unload(void) {
    if (!works_when_unloaded)
        return;
    if (!compute())
        abort();
    stop();
}

const Client client = {start, build_anew, compute, stop, work_when_unloaded, pinion_last_error};
