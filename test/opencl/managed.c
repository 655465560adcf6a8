// The device manager over OpenCL drivers that show one card twice, allocate late, or fail.
#include "fixture.h"

#include "managed.h"

#define CARD(...) ((MockPlatform){"OpenCL 3.0 mock", __VA_ARGS__})

static void check_one_card(void) {
    use_devices(NULL);
    assert_null(pinion_device_manager_get_info(devices, 1));
    assert_string_equal(pinion_device_manager_get_info(devices, 0)->aliases, "opencl:1");
    managed = chosen("opencl:0");
    allocated(1000, NULL);
    managed = chosen("opencl:1");
    assert_string_equal(id_in(managed), "opencl:1");
    assert_int_equal(budget().in_use, 1000);
    DONE(pinion_device_manager_set_list(devices, "second", "+opencl:1"));
    DONE(pinion_acquire(devices, NULL, 0, device_slot()));
    TIMES_OUT("came free", pinion_acquire(devices, "second", 0, device_slot()));
}

MOCK_TEST(one_uuid_is_one_device_with_one_budget) {
    use_platforms(CARD(.uuid = "\x01\xAB"), CARD(.uuid = "\x01\xAB"));
    check_one_card();
    assert_string_equal(pinion_device_get_info(managed)->identity,
                        "01ab0000-0000-0000-0000-000000000000");
}

MOCK_TEST(one_pci_address_is_one_device_with_one_budget) {
    use_platforms(CARD(.pci_bus = 0xC1), CARD(.pci_bus = 0xC1, .uuid = "other"));
    check_one_card();
}

MOCK_TEST(namesakes_have_their_own_settings_and_keep_their_places) {
    use_platforms(CARD(.uuid = "first"), CARD(.uuid = "second"));
    use_devices("[device.first]\ndisabled = true\n[device.second]\nmicro_nap = 7");
    const pinion_device_info *info = pinion_device_get_info(chosen(NULL));
    assert_true(info->index == 1 && info->settings->micro_nap == 7);
    assert_int_equal(pinion_device_manager_get_info(devices, 0)->settings->micro_nap, 0);

    use_platforms(modern, modern);
    use_devices("[device.opencl-mock]\ndisabled = true");
    assert_string_equal(pinion_device_get_info(chosen(NULL))->identity, "opencl-mock-2");
}

MOCK_TEST(a_choice_names_the_feature_that_each_device_lacks) {
    use_devices(NULL);
    REFUSED(DEVICE_NOT_FOUND, "opencl:0 (mock): it has no doubles",
            pinion_choose(devices, &CHOICE(.needs_doubles = true), device_slot()));
    REFUSED(DEVICE_NOT_FOUND, "it has no images",
            pinion_choose(devices, &CHOICE(.needs_images = true), device_slot()));
}

MOCK_TEST(memory_that_fails_at_first_use_leaves_the_device_usable) {
    open_managed(NULL);
    opencl_mock.lazy_memory = 5000;
    const void *bytes = noise(6000);
    pinion_memory *memory = NULL;
    REFUSED(MEM_OBJECT_ALLOCATION_FAILURE, "clEnqueueWriteBuffer",
            pinion_allocate(managed, 6000, bytes, &memory));
    DONE(pinion_allocate(managed, 4000, bytes, &memory));
    pinion_memory_release(memory);
    assert_memory_equal(contents_of(allocated(3000, bytes)), bytes, 3000); // once the pool has gone
    assert_int_equal(budget().pooled, 0);
}

MOCK_TEST(a_command_that_fails_late_is_reported_once_by_its_tag) {
    open_managed(NULL);
    pinion_memory *memory = allocated(4, NULL);
    opencl_mock.event_status = PI_ERROR_OUT_OF_RESOURCES;
    DONE(pinion_write_part(memory, "four", &PART(.extent = {4}, .is_async = true, .tag = "mine")));
    opencl_mock.event_status = 0;
    REFUSED(OUT_OF_RESOURCES, "'mine' failed", pinion_wait(managed, PINION_FOREVER));
    DONE(pinion_wait(managed, PINION_FOREVER));
    assert_true(summary().failed == 1 && summary().succeeded == 0);
}

MOCK_TEST(a_lost_device_is_told_from_a_short_one_by_trying_it) {
    open_managed(NULL);
    pinion_memory *memory = allocated(4, NULL);
    opencl_mock.calls_until_failure = 1;
    REFUSED(OUT_OF_RESOURCES, "clEnqueueWriteBuffer", pinion_write(memory, "four", 4));
    assert_string_equal(pinion_device_get_failure(managed), "");
    opencl_mock.platforms[0].is_lost = true;
    REFUSED(OUT_OF_RESOURCES, "clEnqueueWriteBuffer", pinion_write(memory, "four", 4));
    assert_contains(pinion_device_get_failure(managed), "clEnqueueWriteBuffer");
    REFUSED(DEVICE_NOT_AVAILABLE, "still failing", pinion_device_manager_probe(devices));
    opencl_mock.platforms[0].is_lost = false;
    DONE(pinion_device_manager_probe(devices));
    managed = chosen(NULL);
    assert_memory_equal(contents_of(allocated(4, "four")), "four", 4);
}

MOCK_TEST(a_timed_wait_lends_a_thread_to_a_driver_that_computes_on_its_waiters) {
    use_devices(NULL);
    managed = chosen("opencl:0");
    opencl_mock.needs_waiter = true;
    OK(pi->piEnqueueEventsWait(pinion_device_get_queue(managed), NO_EVENTS));
    DONE(pinion_wait(managed, 10000));
}
