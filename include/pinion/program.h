/* Building code for a managed device, and running its kernels by name. See device.h. */
#ifndef PINION_PROGRAM_H
#define PINION_PROGRAM_H

#include "device.h"
#include "program_manager.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pinion_program pinion_program;

/* Builds OpenCL C. `options` may be null. Building the same again is only a look-up, unless a
 * header or the compiler has changed; a program that is already held keeps its code. After a
 * failure, pinion_last_build_log has all that the compiler said. */
PINION_EXPORT pi_result pinion_build(pinion_device *device, const char *source, const char *options,
                                     pinion_program **program);

typedef struct pinion_constant {
    const char *name;
    const void *value;
    size_t size;
} pinion_constant;

typedef struct pinion_code {
    size_t size; /* sizeof(pinion_code) */
    /* One of these two. */
    const char *source;
    const void *binary; /* a pack, SPIR-V, or a native binary */
    size_t binary_size;
    const char *options;
    size_t constant_count;
    const pinion_constant *constants; /* specialization constants */
} pinion_code;

/* The same for code of any form. */
PINION_EXPORT pi_result pinion_build_code(pinion_device *device, const pinion_code *code,
                                          pinion_program **program);
/* The same for code that the device's manager has under that name. */
PINION_EXPORT pi_result pinion_device_get_program(pinion_device *device, const char *name,
                                                  pinion_program **program);
PINION_EXPORT void pinion_program_release(pinion_program *program);

/* These two lend PI handles, for queries. Others share the kernel, so leave its arguments alone. */
PINION_EXPORT pi_program pinion_program_get_handle(const pinion_program *program);
PINION_EXPORT pi_result pinion_program_get_kernel(pinion_program *program, const char *name,
                                                  pi_kernel *kernel);

typedef struct pinion_grid {
    size_t size;         /* sizeof(pinion_grid) */
    size_t global[3];    /* work-items */
    size_t local[3];     /* all 0 to leave it to the device */
    size_t offset[3];    /* of the first work-item */
    unsigned dimensions; /* 0 to end them at the last of `global` that is not 0 */
    bool may_round_up;   /* the kernel checks its bounds, so `global` may grow to a round number */
    const char *tag;     /* for the profile */
} pinion_grid;

/* Enqueues a kernel. Its memory and rings must be of the program's device. */
PINION_EXPORT pi_result pinion_run(pinion_program *program, const char *kernel,
                                   const pinion_grid *grid, size_t argument_count,
                                   const pinion_launch_argument *arguments);

/* Shorthands, in C. PINION_VALUE takes a variable, or a compound literal such as (float){2}. */
/* clang-format off */
#define PINION_GRID(...) (&(pinion_grid){.size = sizeof(pinion_grid), .global = {__VA_ARGS__}})
#define PINION_ARGUMENTS(...)                                                        \
    sizeof((pinion_launch_argument[]){__VA_ARGS__}) / sizeof(pinion_launch_argument), \
    (pinion_launch_argument[]){__VA_ARGS__}
#define PINION_VALUE(...) {PINION_ARGUMENT_VALUE, &(__VA_ARGS__), sizeof(__VA_ARGS__)}
#define PINION_MEMORY(memory) {PINION_ARGUMENT_MEMORY, (memory), 0}
#define PINION_RING(ring) {PINION_ARGUMENT_RING, (ring), 0}
#define PINION_LOCAL(bytes) {PINION_ARGUMENT_LOCAL, NULL, (bytes)}
/* clang-format on */

#ifdef __cplusplus
}
#endif

#endif
