// The emulator's settings, its memory limit, and memory that it adopts.
#include "harness.h"

static void restore_settings(void) {
    OK(ext->pinionPluginSetOption("PINION_EMULATOR_MEMORY", NULL));
    OK(ext->pinionPluginSetOption("PINION_EMULATOR_DEVICES", NULL));
    restart_plugin();
}

static void restart_with(const char *memory, const char *devices) {
    at_test_end(restore_settings);
    OK(ext->pinionPluginSetOption("PINION_EMULATOR_MEMORY", memory));
    OK(ext->pinionPluginSetOption("PINION_EMULATOR_DEVICES", devices));
    restart_plugin();
}

static pi_uint64 free_memory(void) {
    return ASK(pi_uint64, piDeviceGetInfo, device, PI_EXT_INTEL_DEVICE_INFO_FREE_MEMORY);
}

TEST(each_device_has_the_memory_that_it_is_set_to) {
    restart_with("1M", "3");
    pi_device devices[3];
    OK(pi->piDevicesGet(platform, PI_DEVICE_TYPE_CPU, 3, devices, NULL));
    context = new_context();
    pi_mem buffer = NULL;
    void *pointer = NULL;
    OK(pi->piMemBufferCreate(context, 0, 1000000, NULL, &buffer, NULL));
    assert_int_equal(free_memory(), 48576);
    FAILS(MEM_OBJECT_ALLOCATION_FAILURE, "48576 of its 1048576 bytes free",
          pi->piextUSMDeviceAlloc(&pointer, context, device, NULL, 48577, 0));
    FAILS(INVALID_BUFFER_SIZE, "1048576",
          pi->piextUSMDeviceAlloc(&pointer, context, device, NULL, 2 << 20, 0));
    assert_int_equal(
        ASK(pi_uint64, piDeviceGetInfo, devices[2], PI_EXT_INTEL_DEVICE_INFO_FREE_MEMORY), 1 << 20);

    // A finished command that has not been retired still holds the buffer.
    OK(pi->piEnqueueMemBufferFill(new_queue(0), buffer, "x", 1, 0, 1, NO_EVENTS));
    OK(pi->piMemRelease(buffer));
    OK(pi->piextUSMDeviceAlloc(&pointer, context, device, NULL, 1 << 20, 0));
    OK(pi->piextUSMFree(context, pointer));
    assert_int_equal(free_memory(), 1 << 20);
}

TEST(a_bad_setting_means_no_device_and_a_reason) {
    const char *values[] = {"0",          "-1", "1.5G", "G", "12 apples", "99999999999999999999",
                            "9999999999G"};
    for (size_t i = 0; i < LENGTH(values); ++i) {
        const char *reason = NULL;
        restart_with(values[i], NULL);
        assert_null(platform);
        OK(ext->pinionPluginGetAbsenceReason(&reason));
        assert_contains(reason, "PINION_EMULATOR_MEMORY");
        assert_contains(reason, values[i]);
    }
}

TEST(usm_becomes_a_buffer_that_frees_it_only_if_it_is_owned) {
    const pi_uint64 before = free_memory();
    void *pointer = NULL;
    OK(pi->piextUSMSharedAlloc(&pointer, context, device, NULL, 64, 0));
    memset(pointer, 'u', 64);
    for (int owned = 0; owned < 2; ++owned) {
        pi_mem buffer = NULL;
        OK(pi->piextMemCreateWithNativeHandle((pi_native_handle)pointer, context, owned, &buffer));
        assert_memory_equal(read_buffer(buffer), pointer, 64);
        OK(pi->piMemRelease(buffer));
        assert_int_equal(free_memory(), owned ? before : before - 64);
    }
    FAILS(INVALID_MEM_OBJECT, "size is unknown",
          pi->piextMemCreateWithNativeHandle((pi_native_handle)scratch(8), context, false,
                                             &(pi_mem){NULL}));
}
