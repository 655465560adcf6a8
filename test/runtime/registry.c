// Registering code, kernel IDs, and what descriptors say.
#include "fixture.h"

#include <glob.h>
#include <unistd.h>

#define STORE(value) "kernel void store(global int *out) { *out = " #value "; }"

RUNTIME_TEST(modules_keep_their_namesakes_apart_and_can_be_unregistered) {
    pinion_module *first = NULL, *second = add_source(STORE(2), "store");
    char *source = strcpy(scratch(64), STORE(1));
    const char *name = "store";
    DONE(pinion_register_source(
        registry, source, 0,
        &(pinion_code_options){sizeof(pinion_code_options), .kernel_count = 1, .kernels = &name},
        &first));
    *source = '?'; // the registry has a copy
    pinion_kernel_id ids[2], listed[2];
    REFUSED(INVALID_KERNEL_NAME, "2 modules have",
            pinion_kernel_id_find(registry, NULL, "store", ids));
    DONE(pinion_kernel_id_find(registry, second, "store", &ids[0]));
    DONE(pinion_kernel_id_find(registry, first, "store", &ids[1]));
    REFUSED(INVALID_KERNEL_NAME, "'load' is none of",
            pinion_kernel_id_find(registry, first, "load", listed));
    REFUSED(INVALID_VALUE, "another registry", pinion_kernel_id_find(NULL, first, "store", listed));
    size_t count = 0;
    DONE(pinion_registry_get_kernel_ids(registry, 2, listed, &count));
    assert_int_equal(count, 2);
    assert_memory_equal(listed, ids, sizeof ids);
    assert_string_equal(pinion_kernel_id_name(registry, ids[1]), "store");

    pinion_kernel **kernel = kernel_slot();
    DONE(pinion_get_kernel(manager, device, ids[1], NULL, kernel));
    pinion_unregister(first);
    assert_null(pinion_kernel_id_name(registry, ids[1]));
    REFUSED(INVALID_KERNEL_NAME, "no kernel with ID",
            pinion_get_kernel(manager, device, ids[1], NULL, kernel_slot()));
    assert_int_equal(stored_by(*kernel), 1);
    assert_int_equal(stored_by(get_kernel("store", NULL)), 2);
}

RUNTIME_TEST(source_need_not_list_its_kernels) {
    DONE(pinion_register_source(registry, STORE(4), 0, NULL, module_slot()));
    assert_int_equal(stored_by(get_kernel("store", NULL)), 4);
    assert_int_equal(id_of("store"), id_of("store"));
    REFUSED(INVALID_KERNEL_NAME, "no kernel 'load'; it has: store",
            pinion_get_kernel(manager, device, id_of("load"), NULL, kernel_slot()));
    assert_int_equal(builds, 1);
}

RUNTIME_TEST(the_process_has_a_registry_of_its_own) {
    pinion_kernel_id id = 0;
    DONE(pinion_register_source(NULL, STORE(5), 0, NULL, module_slot()));
    DONE(pinion_kernel_id_find(NULL, NULL, "store", &id));
    REFUSED(INVALID_KERNEL_NAME, "0 modules", pinion_kernel_id_find(registry, NULL, "store", &id));
    pinion_program_manager *plain = NULL;
    pinion_kernel **kernel = kernel_slot();
    DONE(pinion_program_manager_create(pi, ext, context, NULL, &plain));
    DONE(pinion_get_kernel(plain, device, id, NULL, kernel));
    pinion_program_manager_release(plain);
    assert_int_equal(stored_by(*kernel), 5);
}

RUNTIME_TEST(built_in_ids_are_stable_and_have_no_image) {
    pinion_kernel_id ids[2];
    size_t count = 1;
    for (int i = 0; i < 2; ++i)
        DONE(pinion_kernel_id_built_in(registry, "motion", &ids[i]));
    assert_int_equal(ids[0], ids[1]);
    assert_string_equal(pinion_kernel_id_name(registry, ids[0]), "motion");
    DONE(pinion_registry_get_kernel_ids(registry, 0, NULL, &count));
    assert_int_equal(count, 0);
    REFUSED(UNSUPPORTED_FEATURE, "'motion' is built in",
            pinion_get_kernel(manager, device, ids[0], NULL, kernel_slot()));
}

static void check_info(const pinion_image_info *image, void *count) {
    assert_int_equal(image->form, PINION_IMAGE_NATIVE);
    assert_string_equal(image->descriptor->DeviceTargetSpec, "z80");
    assert_string_equal(image->descriptor->LinkOptions, "");
    assert_int_equal(image->kernel_count, 1);
    assert_string_equal(image->kernels[0], "k");
    assert_int_equal(image->export_count, 1);
    assert_string_equal(image->exports[0], "f");
    assert_int_equal(image->device_libraries, 6);
    ++*(int *)count;
}

RUNTIME_TEST(images_are_listed_and_dumped_with_what_their_properties_say) {
    pi_device_binary_struct image = image_of("z80", "code", 4, NULL);
    _pi_offload_entry_struct entries[] = {
        {.name = "f"}, {.name = "k"}, {.name = "a__sycl_service_kernel__b"}};
    image.EntriesBegin = entries;
    image.EntriesEnd = entries + LENGTH(entries);
    add_number(&image, __SYCL_PI_PROPERTY_SET_SYCL_EXPORTED_SYMBOLS, "f", 1);
    add_number(&image, __SYCL_PI_PROPERTY_SET_SYCL_ASSERT_USED, "k", 1);
    add_number(&image, __SYCL_PI_PROPERTY_SET_DEVICELIB_REQ_MASK, "DeviceLibReqMask", 6);
    add_number(&image, "a set from the future", "x", 1);
    add_images(1, &image);
    int count = 0;
    DONE(pinion_registry_visit_images(registry, check_info, &count));
    assert_int_equal(count, 1);
    assert_true(pinion_kernel_id_uses_assert(registry, id_of("k")));
    REFUSED(INVALID_KERNEL_NAME, "'f'",
            pinion_kernel_id_find(registry, NULL, "f", &(pinion_kernel_id){0}));
    REFUSED(INVALID_BINARY, "images for z80, and none runs",
            pinion_get_kernel(manager, device, id_of("k"), NULL, kernel_slot()));

    char folder[] = "/tmp/pinion-test-XXXXXX", pattern[64];
    assert_non_null(mkdtemp(folder));
    DONE(pinion_registry_dump(registry, folder));
    snprintf(pattern, sizeof pattern, "%s/z80-*.bin", folder);
    glob_t found;
    size_t size = 0;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    assert_string_equal(read_file(found.gl_pathv[0], &size), "code");
    REFUSED(OUT_OF_RESOURCES, "cannot write", pinion_registry_dump(registry, found.gl_pathv[0]));
    unlink(found.gl_pathv[0]);
    globfree(&found);
    assert_int_equal(rmdir(folder), 0);
}

static void refuse(const char *cause, pi_device_binary_struct bad) {
    pi_device_binary_struct images[] = {image_of("z80", "fine", 4, "fine"), bad};
    REFUSED(INVALID_VALUE, cause,
            pinion_register_binaries(registry, &(pi_device_binaries_struct){1, 2, images}, NULL));
    assert_contains(pinion_last_error(), "DeviceBinaries[1]");
}

#define SPOILED(cause, change)                                           \
    do {                                                                 \
        pi_device_binary_struct image = image_of("z80", "code", 4, "k"); \
        change;                                                          \
        refuse(cause, image);                                            \
    } while (0)

RUNTIME_TEST(malformed_descriptors_are_named_and_register_nothing) {
    const char *constants = __SYCL_PI_PROPERTY_SET_SPEC_CONST_MAP;
    SPOILED("version 3", image.Version = 3);
    SPOILED("kind 1", image.Kind = 1);
    SPOILED("format 9", image.Format = 9);
    SPOILED("a target", image.DeviceTargetSpec = NULL);
    SPOILED("no code", image.BinaryEnd = image.BinaryStart);
    SPOILED("end before they begin", ++image.BinaryStart; image.BinaryEnd -= 4);
    SPOILED("an entry with no name", image.EntriesBegin->name = NULL);
    SPOILED("a property with no name", add_number(&image, "set", NULL, 1));
    SPOILED("has 3 bytes", add_array(&image, "set", "p", 0, "", 0);
            image.PropertySetsBegin->PropertiesBegin->ValSize = 3);
    SPOILED("is for 9 arguments",
            add_array(&image, __SYCL_PI_PROPERTY_SET_KERNEL_PARAM_OPT_INFO, "k", 9, "x", 1));
    SPOILED("must be a number",
            add_array(&image, __SYCL_PI_PROPERTY_SET_DEVICELIB_REQ_MASK, "m", 8, "x", 1));
    SPOILED("triples", add_array(&image, constants, "c", 64, (uint32_t[]){0, 0}, 8));
    SPOILED("overlap", add_array(&image, constants, "c", 192, (uint32_t[]){0, 0, 4, 1, 2, 4}, 24));
    SPOILED("pass the limit",
            add_array(&image, constants, "c", 96, (uint32_t[]){0, UINT32_MAX, 4}, 12));
    SPOILED(
        "their defaults 1", add_array(&image, constants, "c", 96, (uint32_t[]){0, 0, 4}, 12);
        add_array(&image, __SYCL_PI_PROPERTY_SET_SPEC_CONST_DEFAULT_VALUES_MAP, "all", 8, "x", 1));
    REFUSED(INVALID_VALUE, "version 0",
            pinion_register_binaries(registry, &(pi_device_binaries_struct){0}, NULL));
    REFUSED(INVALID_BINARY, "SPIR-V",
            pinion_register_code(registry, "\x03\x02\x23\x07 cut", 8, NULL, NULL));
    REFUSED(INVALID_BINARY, "format version \"2\"",
            pinion_register_code(registry, "pinion-pack 2\n", 14, NULL, NULL));
    REFUSED(INVALID_BINARY, "cut short",
            pinion_register_code(registry, "pinion-pack 1\n", 14, NULL, NULL));
    REFUSED(INVALID_VALUE, "size is 0",
            pinion_register_source(registry, "x", 0, &(pinion_code_options){0}, NULL));
    size_t count = 1;
    DONE(pinion_registry_get_kernel_ids(registry, 0, NULL, &count));
    assert_int_equal(count, 0);
}
