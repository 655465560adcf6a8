// What the tests of the runtime share. Each has a registry of its own, and a manager whose table
// counts the calls that build.
#ifndef PINION_TEST_RUNTIME_FIXTURE_H
#define PINION_TEST_RUNTIME_FIXTURE_H

#include "harness.h"

#include <pinion/program_manager.h>

extern pinion_registry *registry;
extern pinion_program_manager *manager;
extern atomic_int builds, compiles, links;
// The next build gives this instead, unless it is PI_SUCCESS.
extern _Atomic pi_result next_build_result;

#define RUNTIME_TEST(name)            \
    static void body_of_##name(void); \
    TEST(name) {                      \
        begin_runtime_test();         \
        body_of_##name();             \
    }                                 \
    static void body_of_##name(void)
void begin_runtime_test(void);
// Replaces the manager by one for the present `context`.
void use_manager(pinion_program_manager_options options);

// Places for handles, which are released when the test ends.
pinion_module **module_slot(void);
pinion_bundle **bundle_slot(void);
pinion_kernel **kernel_slot(void);

// `kernel` is null for a library.
pinion_module *add_source(const char *source, const char *kernel);
pinion_module *add_spirv(const char *file);
pinion_module *add_images(size_t count, pi_device_binary_struct *images);
pinion_kernel_id id_of(const char *name);
pinion_kernel *get_kernel(const char *name, const char *options);
pinion_bundle *new_bundle(pinion_bundle_options options);
pinion_bundle *built(pinion_bundle *input);
pinion_kernel *kernel_in(pinion_bundle *bundle, const char *name);

// Descriptors as DPC++ makes them. `kernel` may be null.
pi_device_binary_struct image_of(const char *target, const void *code, size_t size,
                                 const char *kernel);
pi_device_binary_struct native_image(const char *source, const char *kernel);
pi_device_binary_struct spirv_image(const char *file, const char *kernel);
void add_number(pi_device_binary_struct *image, const char *set, const char *name, uint32_t value);
void add_array(pi_device_binary_struct *image, const char *set, const char *name, uint64_t bits,
               const void *bytes, size_t size);

#define ARGUMENTS(...)                                                   \
    .argument_count = LENGTH(((pinion_launch_argument[]){__VA_ARGS__})), \
    .arguments = (pinion_launch_argument[]) {                            \
        __VA_ARGS__                                                      \
    }
#define LAUNCH(kernel, ...) \
    pinion_kernel_launch(kernel, queue, &(pinion_launch){sizeof(pinion_launch), __VA_ARGS__})

// Runs one work-item of a kernel whose only parameter is a buffer, and gives the first int of that.
int stored_by(pinion_kernel *kernel);

#endif
