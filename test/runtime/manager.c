// Choosing images, building once, and launching.
#include "fixture.h"

#include <pthread.h>
#include <unistd.h>

static const char *const store_value = "kernel void store(global int *out) { *out = VALUE; }";

RUNTIME_TEST(each_set_of_options_is_built_once) {
    add_source(store_value, "store");
    for (int round = 0; round < 2; ++round) {
        assert_int_equal(stored_by(get_kernel("store", "-DVALUE=1")), 1);
        assert_int_equal(stored_by(get_kernel("store", "-DVALUE=2")), 2);
    }
    assert_int_equal(builds, 2);
    assert_ptr_equal(pinion_kernel_get_handle(get_kernel("store", "-DVALUE=1")),
                     pinion_kernel_get_handle(get_kernel("store", "-DVALUE=1")));
}

RUNTIME_TEST(a_failure_has_its_log_and_is_not_remembered) {
    add_source(store_value, "store");
    REFUSED(BUILD_PROGRAM_FAILURE, "VALUE",
            pinion_get_kernel(manager, device, id_of("store"), NULL, kernel_slot()));
    assert_contains(pinion_last_build_log(), ":1:45");
    next_build_result = PI_ERROR_OUT_OF_HOST_MEMORY;
    REFUSED(OUT_OF_HOST_MEMORY, "piProgramBuild",
            pinion_get_kernel(manager, device, id_of("store"), "-DVALUE=3", kernel_slot()));
    assert_int_equal(stored_by(get_kernel("store", "-DVALUE=3")), 3);
}

RUNTIME_TEST(only_idle_programs_are_dropped_at_the_limit) {
    use_manager((pinion_program_manager_options){.program_limit = 1});
    add_source(store_value, "store");
    const char *options[] = {"-DVALUE=1", "-DVALUE=2", "-DVALUE=3", "-DVALUE=2", "-DVALUE=1"};
    get_kernel("store", options[0]);
    for (size_t i = 1; i < LENGTH(options); ++i) {
        pinion_kernel *kernel = NULL;
        DONE(pinion_get_kernel(manager, device, id_of("store"), options[i], &kernel));
        pinion_kernel_release(kernel);
    }
    assert_int_equal(builds, 4);
}

enum { THREADS = 8, LAUNCHES = 50 };

static void *add_own_number(void *values) {
    static atomic_int last_number;
    const int number = last_number++ % THREADS;
    pinion_kernel_id id = 0;
    pinion_kernel *kernel = NULL;
    pi_result result = pinion_kernel_id_find(registry, NULL, "add", &id)
                           ?: pinion_get_kernel(manager, device, id, NULL, &kernel);
    for (int i = 0; i < LAUNCHES && result == PI_SUCCESS; ++i)
        result = LAUNCH(kernel,
                        ARGUMENTS({PINION_ARGUMENT_BUFFER, values},
                                  {PINION_ARGUMENT_VALUE, &number, sizeof number},
                                  {PINION_ARGUMENT_VALUE, &number, sizeof number}),
                        .global_size = {1});
    pinion_kernel_release(kernel);
    return result == PI_SUCCESS ? values : NULL;
}

RUNTIME_TEST(threads_share_one_build_and_one_kernel) {
    add_source("kernel void add(global int *values, int at, int amount) { values[at] += amount; }",
               "add");
    pi_mem values = new_buffer(THREADS * sizeof(int), NULL);
    pthread_t threads[THREADS];
    void *results[THREADS];
    for (int i = 0; i < THREADS; ++i)
        pthread_create(&threads[i], NULL, add_own_number, values);
    for (int i = 0; i < THREADS; ++i)
        pthread_join(threads[i], &results[i]);
    const int *sums = read_buffer(values);
    for (int i = 0; i < THREADS; ++i) {
        assert_non_null(results[i]);
        assert_int_equal(sums[i], i * LAUNCHES);
    }
    assert_int_equal(builds, 1);
}

RUNTIME_TEST(native_code_is_preferred_unless_compiling_is_required) {
    pi_device_binary_struct images[] = {
        image_of("z80", "code", 4, "store"),
        native_image("kernel void store(global int *out) { *out = 1; }", "store")};
    add_images(2, images);
    assert_int_equal(stored_by(get_kernel("store", NULL)), 1);
    use_manager((pinion_program_manager_options){.requires_jit = true});
    REFUSED(INVALID_BINARY, "since compiling is required",
            pinion_get_kernel(manager, device, id_of("store"), NULL, kernel_slot()));
}

RUNTIME_TEST(spirv_serves_where_native_code_may_not_and_gets_its_module_s_libraries) {
    pi_device_binary_struct images[] = {
        spirv_image("needs_helpers", "store"), spirv_image("helper_one", NULL),
        spirv_image("helper_two", NULL),
        native_image("kernel void store(global int *out) { *out = 1; }", "store")};
    add_images(LENGTH(images), images);
    assert_int_equal(stored_by(get_kernel("store", NULL)), 1);
    use_manager((pinion_program_manager_options){.requires_jit = true});
    assert_int_equal(stored_by(get_kernel("store", NULL)), 12);
}

static void write_file(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    fwrite(bytes, 1, size, file);
    fclose(file);
}

RUNTIME_TEST(device_libraries_are_linked_in_by_their_mask) {
    pi_device_binary_struct images[] = {spirv_image("needs_helpers", "store"),
                                        spirv_image("helper_one", NULL)};
    add_number(&images[0], __SYCL_PI_PROPERTY_SET_DEVICELIB_REQ_MASK, "DeviceLibReqMask", 1 << 3);
    add_images(2, images);
    if (strstr(ASK_TEXT(piDeviceGetInfo, device, PI_DEVICE_INFO_EXTENSIONS),
               "cl_intel_devicelib_complex"))
        skip_because("the device has that library itself");
    REFUSED(INVALID_VALUE, "needs DPC++'s libsycl-fallback-complex.spv",
            pinion_get_kernel(manager, device, id_of("store"), NULL, kernel_slot()));
    char folder[] = "/tmp/pinion-test-XXXXXX", path[96];
    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/libsycl-fallback-complex.spv", folder);
    size_t size = 0;
    const void *library = read_spirv("helper_two", &size);
    write_file(path, library, size);
    use_manager((pinion_program_manager_options){.device_libraries = folder});
    pinion_kernel **kernel = kernel_slot();
    const pi_result result = pinion_get_kernel(manager, device, id_of("store"), NULL, kernel);
    unlink(path);
    rmdir(folder);
    DONE(result);
    assert_int_equal(stored_by(*kernel), 12);
}

RUNTIME_TEST(the_environment_overrides_images_and_options) {
    const char *name = "store";
    DONE(pinion_register_source(
        registry, "kernel void store(global int *out) { *out = VALUE + OWN; }", 0,
        &(pinion_code_options){sizeof(pinion_code_options), "-DOWN=10", NULL, 1, &name},
        module_slot()));
    assert_int_equal(stored_by(get_kernel("store", "-DVALUE=1")), 11);
    setenv("PINION_COMPILE_OPTIONS", "-DVALUE=2 -DOWN=20", 1);
    use_manager((pinion_program_manager_options){0});
    unsetenv("PINION_COMPILE_OPTIONS");
    assert_int_equal(stored_by(get_kernel("store", "-cl-no-such-option")), 22);

    char path[] = "/tmp/pinion-test-XXXXXX.cl";
    close(mkstemps(path, 3));
    write_file(path, store_value, strlen(store_value));
    setenv("PINION_OVERRIDE_IMAGE", path, 1);
    use_manager((pinion_program_manager_options){0});
    unlink(path);
    const pi_result result =
        pinion_program_manager_create(pi, ext, context, NULL, &(pinion_program_manager *){NULL});
    unsetenv("PINION_OVERRIDE_IMAGE");
    REFUSED(INVALID_VALUE, path, result);
    assert_int_equal(stored_by(get_kernel("store", "-DVALUE=3")), 3);
}

RUNTIME_TEST(eliminated_arguments_are_left_out) {
    pi_device_binary_struct image = native_image("kernel void k(global int *out, int a, local int "
                                                 "*l, int b) { *l = a; *out = 10 * *l + b; }",
                                                 "k");
    add_array(&image, __SYCL_PI_PROPERTY_SET_KERNEL_PARAM_OPT_INFO, "k", 6, "\x12", 1); // 1 and 4
    add_images(1, &image);
    pinion_kernel *kernel = get_kernel("k", NULL);
    pi_mem out = new_buffer(sizeof(int), NULL);
    pi_event *event = event_slot();
    DONE(LAUNCH(kernel,
                ARGUMENTS({PINION_ARGUMENT_BUFFER, out}, {PINION_ARGUMENT_VALUE},
                          {PINION_ARGUMENT_VALUE, &(int){4}, 4}, {PINION_ARGUMENT_LOCAL, NULL, 4},
                          {PINION_ARGUMENT_IMAGE}, {PINION_ARGUMENT_VALUE, &(int){2}, 4}),
                .global_size = {1, 1}, .local_size = {1, 1}, .event = event));
    OK(pi->piEventsWait(1, event));
    assert_int_equal(*(int *)read_buffer(out), 42);
    REFUSED(INVALID_KERNEL_ARGS, "takes 6 arguments, not 1",
            LAUNCH(kernel, ARGUMENTS({PINION_ARGUMENT_BUFFER, out}), .global_size = {1}));
}

RUNTIME_TEST(a_cached_kernel_keeps_no_buffer_alive) {
    pi_uint64 before = 0;
    if (pi->piDeviceGetInfo(device, PI_EXT_INTEL_DEVICE_INFO_FREE_MEMORY, sizeof before, &before,
                            NULL))
        skip_because("the device does not report its free memory");
    add_source(store_value, "store");
    pi_mem out = NULL;
    OK(pi->piMemBufferCreate(context, 0, 1 << 20, NULL, &out, NULL));
    DONE(LAUNCH(get_kernel("store", "-DVALUE=1"), ARGUMENTS({PINION_ARGUMENT_BUFFER, out}),
                .global_size = {1}));
    OK(pi->piMemRelease(out));
    OK(pi->piQueueFinish(queue));
    assert_int_equal(ASK(pi_uint64, piDeviceGetInfo, device, PI_EXT_INTEL_DEVICE_INFO_FREE_MEMORY),
                     before);
}
