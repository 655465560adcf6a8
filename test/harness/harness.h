// What the tests that go through a plugin's table share. A program made with it runs as
//
//     PROGRAM PLUGIN [PATTERN]
//
// Each test gets a new context, over the plugin's first device, and an in-order queue. What the
// helpers make is released afterwards, and a test fails if its context then stays alive.
#ifndef PINION_TEST_HARNESS_H
#define PINION_TEST_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "known_faults.h"

#include <cmocka.h>
#include <pinion/pinion.h>

extern const pinion_plugin *plugin;
extern const pi_function_table *pi;
extern const pinion_extension_table *ext;
extern pi_platform platform;
extern pi_device device;
extern pi_context context;
extern pi_queue queue;

#define TEST(name)                                                   \
    static void name(void **state);                                  \
    __attribute__((constructor)) static void register_##name(void) { \
        add_test(#name, name);                                       \
    }                                                                \
    static void name(__attribute__((unused)) void **state)

void add_test(const char *name, CMUnitTestFunction function);
void skip_because(const char *reason);
// Whether the driver is known to have the fault, which is then reported with the results.
bool driver_has(Fault fault);
void skip_if_driver_has(Fault fault);
// Runs `action` once the test's objects are all gone, even if it fails.
void at_test_end(void (*action)(void));

// Runs `action` when the test ends, before its objects are released.
void before_release(void (*action)(void));
// As a second client of the plugin.
pi_result init_plugin(pi_plugin *client);
// Tears the plugin down and starts it again, so that it reads its settings anew. Then `platform`
// and `device` are its first ones, or null; older objects live on.
void restart_plugin(void);

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define NO_EVENTS 0, NULL, NULL
#define OUT_OF_ORDER PI_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE

// The call succeeds; or it gives `code`, with a message that contains `cause`.
#define OK(call) check_result(call, PI_SUCCESS, "", __FILE__, __LINE__)
#define FAILS(code, cause, call) check_result(call, PI_ERROR_##code, cause, __FILE__, __LINE__)
void check_result(pi_result got, pi_result wanted, const char *cause, const char *file, int line);

// The same for the runtime's calls.
#define DONE(call) check_runtime(call, PI_SUCCESS, "", __FILE__, __LINE__)
#define REFUSED(code, cause, call) check_runtime(call, PI_ERROR_##code, cause, __FILE__, __LINE__)
void check_runtime(pi_result got, pi_result wanted, const char *cause, const char *file, int line);

// The answer to a query, which must have the size of `type`: ASK(size_t, piMemGetInfo, mem, ...).
#define ASK(type, function, ...)                                                 \
    __extension__({                                                              \
        type answer_;                                                            \
        size_t size_ = 0;                                                        \
        OK(pi->function(__VA_ARGS__, sizeof answer_, (void *)&answer_, &size_)); \
        assert_int_equal(size_, sizeof answer_);                                 \
        answer_;                                                                 \
    })
#define ASK_TEXT(function, ...)                            \
    __extension__({                                        \
        size_t size_ = 0;                                  \
        OK(pi->function(__VA_ARGS__, 0, NULL, &size_));    \
        char *text_ = scratch(size_);                      \
        OK(pi->function(__VA_ARGS__, size_, text_, NULL)); \
        assert_int_equal(strlen(text_) + 1, size_);        \
        text_;                                             \
    })
#define DEVICE_INFO(type, query) ASK(type, piDeviceGetInfo, device, PI_DEVICE_INFO_##query)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
void check_contains(const char *text, const char *part, const char *file, int line);

// Has a handle released when the test ends, and gives it back.
#define KEEP(handle)                                        \
    ((__typeof__(handle))keep(_Generic((handle),            \
                                  pi_context: KEPT_CONTEXT, \
                                  pi_queue: KEPT_QUEUE,     \
                                  pi_mem: KEPT_MEM,         \
                                  pi_sampler: KEPT_SAMPLER, \
                                  pi_program: KEPT_PROGRAM, \
                                  pi_kernel: KEPT_KERNEL),  \
                              handle))
typedef enum {
    KEPT_CONTEXT,
    KEPT_QUEUE,
    KEPT_MEM,
    KEPT_SAMPLER,
    KEPT_PROGRAM,
    KEPT_KERNEL,
    KEPT_GRAPH,
    KEPT_EVENT,
    KEPT_USM,
    KEPT_SCRATCH,
} Kept;
void *keep(Kept kind, void *handle);

// Zeroed host memory that lasts until the test ends.
void *scratch(size_t size);
// The same, filled with seeded noise.
uint8_t *noise(size_t size);
// Seeded anew for each test.
uint32_t random_below(size_t bound);
char *read_file(const char *path, size_t *size);

// Polls, making no PI call, until the value is at least `wanted`. Fails after a long while.
#ifndef __cplusplus
void await_count(const atomic_int *count, int wanted);
#endif
// Gives commands that must not run a chance to.
void linger(void);

pi_context new_context(void);
pi_queue new_queue(pi_queue_properties flags);
pi_event new_user_event(void);
// A place for a call to put an event, which is released when the test ends.
pi_event *event_slot(void);
pi_int32 status_of(pi_event event);

// `contents` may be null for zeros.
pi_mem new_buffer(size_t size, const void *contents);
pi_mem new_sub_buffer(pi_mem parent, size_t origin, size_t size);
void *read_buffer(pi_mem buffer);
// Skips the test if the device has no USM of that type.
void *new_usm(pi_usm_type type, size_t size);
void *read_usm(const void *pointer, size_t size);

pi_program new_program(const char *source);
pi_program program_from_binary(const void *binary, size_t size);
pi_kernel kernel_of(pi_program program, const char *name);
pi_kernel build_kernel(const char *source, const char *options, const char *name);
// FILE.spv, which the build makes of kernels/FILE.cl. Skips the test if the device builds no
// SPIR-V.
void *read_spirv(const char *file, size_t *size);
pi_program spirv_program(const char *file);
// Whether KERNELS_AS_SPIRV is set, which makes the next two start from FILE.spv.
bool kernels_are_spirv(void);
// From kernels/FILE.cl, which is compiled only once. With no compiler, from a prebuilt FILE.bin.
pi_program load_program(const char *file);
pi_kernel load_kernel(const char *file, const char *name);
void *binary_of(pi_program program, size_t *size);

#define SET_VALUE(kernel, index, type, ...) \
    OK(pi->piKernelSetArg(kernel, index, sizeof(type), &(type){__VA_ARGS__}))
void set_mem(pi_kernel kernel, pi_uint32 index, pi_mem mem);
void set_pointer(pi_kernel kernel, pi_uint32 index, void *pointer);
// In one dimension. A `local` of 0 leaves the choice to the device.
void launch(pi_kernel kernel, size_t global, size_t local);

#endif
