// Bundles, their states and their images.
#include "fixture.h"

#define STORE(name, value) "kernel void " #name "(global int *out) { *out = " #value "; }"

static size_t image_count(const pinion_bundle *bundle) {
    size_t count = 0;
    while (pinion_bundle_get_image(bundle, count))
        ++count;
    return count;
}

RUNTIME_TEST(a_bundle_goes_from_input_through_object_to_executable) {
    add_source("int f(void); " STORE(store, f() + ADDED), "store");
    add_source("int f(void) { return 2 * ADDED; }", NULL);
    pinion_bundle *input = new_bundle((pinion_bundle_options){0}), **object = bundle_slot(),
                  **executable = bundle_slot();
    assert_null(pinion_device_image_get_program(pinion_bundle_get_image(input, 0)));
    REFUSED(INVALID_OPERATION, "input state, not the object",
            pinion_bundle_link(1, &input, NULL, executable));
    REFUSED(COMPILE_PROGRAM_FAILURE, "ADDED", pinion_bundle_compile(input, NULL, object));
    DONE(pinion_bundle_compile(input, "-DADDED=5", object));
    REFUSED(INVALID_OPERATION, "object state",
            pinion_bundle_get_kernel(*object, NULL, id_of("store"), kernel_slot()));
    DONE(pinion_bundle_link(1, object, NULL, executable));
    assert_int_equal(pinion_bundle_get_state(input), PINION_BUNDLE_INPUT);
    assert_int_equal(pinion_bundle_get_state(*object), PINION_BUNDLE_OBJECT);
    assert_int_equal(pinion_bundle_get_state(*executable), PINION_BUNDLE_EXECUTABLE);
    assert_int_equal(stored_by(kernel_in(*executable, "store")), 15);

    const pinion_device_image *image = pinion_bundle_get_image(*executable, 0);
    assert_int_equal(image_count(*executable), 1);
    assert_ptr_equal(pinion_device_image_get_device(image), device);
    assert_int_equal(pinion_device_image_get_info(image, 1)->form, PINION_IMAGE_SOURCE);
    assert_null(pinion_device_image_get_info(image, 2));
    assert_true(pinion_device_image_has_kernel(image, id_of("store")));
    pi_native_handle native = 0, expected = 1;
    DONE(pinion_device_image_get_native(image, &native));
    OK(pi->piextProgramGetNativeHandle(pinion_device_image_get_program(image), &expected));
    assert_int_equal(native, expected);

    // Building it at once comes to the same program.
    const int before = compiles + links + builds;
    pinion_bundle **again = bundle_slot();
    DONE(pinion_bundle_build(input, "-DADDED=5", again));
    assert_int_equal(stored_by(kernel_in(*again, "store")), 15);
    assert_int_equal(compiles + links + builds, before);
}

static bool has_kernel_b(const pinion_image_info *image, pi_device on, void *calls) {
    ++*(int *)calls;
    return on == device && strcmp(image->kernels[0], "b") == 0;
}

RUNTIME_TEST(bundles_are_selected_by_ids_or_a_callback_and_joined) {
    add_source(STORE(a, 1), "a");
    add_source(STORE(b, 2), "b");
    pi_device_binary_struct alien = image_of("z80", "code", 4, "c");
    add_images(1, &alien);
    const pinion_kernel_id a = id_of("a"), b = id_of("b"), c = id_of("c");
    int calls = 0;
    pinion_bundle *parts[] = {
        new_bundle((pinion_bundle_options){.kernel_count = 1, .kernels = &a}),
        new_bundle((pinion_bundle_options){.select = has_kernel_b, .user_data = &calls}),
        new_bundle((pinion_bundle_options){0}),
        new_bundle((pinion_bundle_options){.kernels = &a}),
    };
    assert_int_equal(calls, 2);
    const size_t sizes[] = {1, 1, 2, 0};
    for (size_t i = 0; i < LENGTH(parts); ++i)
        assert_int_equal(image_count(parts[i]), sizes[i]);
    assert_true(pinion_bundle_has_kernel(parts[1], b, device));
    assert_false(pinion_bundle_has_kernel(parts[1], a, NULL) ||
                 pinion_bundle_has_kernel(parts[2], c, NULL));
    REFUSED(INVALID_BINARY, "kernel 'c'",
            pinion_bundle_create(manager,
                                 &(pinion_bundle_options){sizeof(pinion_bundle_options),
                                                          .kernel_count = 1, .kernels = &c},
                                 bundle_slot()));

    pinion_bundle **joined = bundle_slot();
    DONE(pinion_bundle_join(LENGTH(parts), parts, joined));
    pinion_kernel_id ids[3];
    size_t count = 0;
    DONE(pinion_bundle_get_kernel_ids(*joined, 3, ids, &count));
    assert_int_equal(count, 2);
    assert_memory_equal(ids, ((pinion_kernel_id[]){a, b}), 2 * sizeof *ids);
    assert_int_equal(image_count(*joined), 2);
    pinion_bundle *only_a = built(parts[0]);
    assert_int_equal(builds, 1);
    REFUSED(INVALID_KERNEL_NAME, "no kernel 'b'",
            pinion_bundle_get_kernel(only_a, NULL, b, kernel_slot()));
    REFUSED(INVALID_OPERATION, "executable state",
            pinion_bundle_join(2, (pinion_bundle *[]){parts[1], only_a}, bundle_slot()));
    assert_int_equal(stored_by(kernel_in(built(*joined), "b")), 2);
    use_manager((pinion_program_manager_options){0});
    REFUSED(
        INVALID_CONTEXT, "different program managers",
        pinion_bundle_join(2, (pinion_bundle *[]){parts[0], new_bundle((pinion_bundle_options){0})},
                           bundle_slot()));
}

RUNTIME_TEST(overlapping_lists_of_devices_each_get_a_build_for_all) {
    pi_device devices[3] = {NULL};
    pi_uint32 count = 0;
    OK(pi->piDevicesGet(platform, PI_DEVICE_TYPE_ALL, 3, devices, &count));
    if (count < 2)
        skip_because("the platform has only one device");
    count = count < 3 ? count : 3;
    const pinion_bundle_options last = {sizeof last, PINION_BUNDLE_EXECUTABLE, 2,
                                        devices + count - 2};
    REFUSED(INVALID_DEVICE, "not a device of the manager's",
            pinion_bundle_create(manager, &last, bundle_slot()));
    OK(pi->piContextCreate(NULL, count, devices, NULL, NULL, &context));
    KEEP(context);
    use_manager((pinion_program_manager_options){0});
    add_source(STORE(store, 9), "store");

    pinion_bundle *first =
        new_bundle((pinion_bundle_options){0, PINION_BUNDLE_EXECUTABLE, count - 1, devices});
    pinion_bundle *second = new_bundle(last);
    assert_int_equal(builds, count);
    device = devices[count - 1];
    queue = new_queue(0);
    assert_false(pinion_bundle_has_kernel(first, id_of("store"), device));
    assert_int_equal(stored_by(kernel_in(second, "store")), 9);
    pi_device listed[2];
    DONE(pinion_bundle_get_devices(second, 2, listed, NULL));
    assert_ptr_equal(listed[1], device);
    REFUSED(INVALID_DEVICE, "has 2 devices",
            pinion_bundle_get_kernel(second, NULL, id_of("store"), kernel_slot()));
    REFUSED(INVALID_DEVICE, "different devices",
            pinion_bundle_join(2, (pinion_bundle *[]){first, second}, bundle_slot()));
}
