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

/* The same launch as one block, for bindings that pay for each argument of a call. The struct is
 * followed in memory by its `argument_count` of pinion_launch_argument, and so never grows. */
typedef struct pinion_packed_launch {
    pinion_program *program;
    const char *kernel;
    const pinion_grid *grid;
    size_t argument_count;
    /* With that many commands pending, the call gives PINION_TIMED_OUT and enqueues nothing. A
     * binding can then wait in its own way, before the event limit makes it. 0 is no limit. */
    uint64_t pending_limit;
} pinion_packed_launch;

PINION_EXPORT pi_result pinion_run_packed(const pinion_packed_launch *launch);

/* Shorthands for the arguments of a call, in C and C++. PINION_VALUE takes a variable, or a
 * compound literal such as (float){2}; in C++, any expression. */
/* clang-format off */
#ifndef __cplusplus
#define PINION_GRID(...) (&(pinion_grid){.size = sizeof(pinion_grid), .global = {__VA_ARGS__}})
#define PINION_ARGUMENTS(...)                                                        \
    sizeof((pinion_launch_argument[]){__VA_ARGS__}) / sizeof(pinion_launch_argument), \
    (pinion_launch_argument[]){__VA_ARGS__}
#define PINION_VALUE(...) {PINION_ARGUMENT_VALUE, &(__VA_ARGS__), sizeof(__VA_ARGS__)}
#else
#define PINION_GRID(...) pinion_address_(pinion_grid_(__VA_ARGS__))
#define PINION_ARGUMENTS(...) sizeof pinion_count_({__VA_ARGS__}), pinion_first_({__VA_ARGS__})
#define PINION_VALUE(...) {PINION_ARGUMENT_VALUE, pinion_address_(__VA_ARGS__), sizeof(__VA_ARGS__)}
#endif
#define PINION_MEMORY(memory) {PINION_ARGUMENT_MEMORY, (memory), 0}
#define PINION_MEMORY_AT(memory, bytes) {PINION_ARGUMENT_MEMORY_AT, (memory), (size_t)(bytes)}
#define PINION_RING(ring) {PINION_ARGUMENT_RING, (ring), 0}
#define PINION_LOCAL(bytes) {PINION_ARGUMENT_LOCAL, NULL, (size_t)(bytes)}
/* clang-format on */

#ifdef __cplusplus
}

/* C++ has no compound literals. A temporary that is bound to a reference serves as one, until the
 * end of the statement. */
extern "C++" {
template <class T>
const T *pinion_address_(const T &value) {
    return &value;
}
inline pinion_grid pinion_grid_(size_t x, size_t y = 0, size_t z = 0) {
    return {sizeof(pinion_grid), {x, y, z}, {}, {}, 0, false, nullptr};
}
template <size_t count>
char (&pinion_count_(const pinion_launch_argument (&arguments)[count]))[count];
template <size_t count>
const pinion_launch_argument *pinion_first_(const pinion_launch_argument (&arguments)[count]) {
    return arguments;
}
}
#endif

#endif
