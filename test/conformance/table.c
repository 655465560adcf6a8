// The table as a whole, and the rules that hold for every call.
#include "harness.h"

#include <pthread.h>

TEST(every_slot_is_filled_and_refuses_all_zero_arguments) {
    pi_plugin client = {.PiVersion = _PI_H_VERSION_STRING};
    OK(init_plugin(&client));
    // No call has more arguments than this, and the caller removes them.
    typedef pi_result (*Slot)(long, long, long, long, long, long, long, long, long, long, long,
                              long, long, long);
    int count = 0;
#define PI_FUNCTION(name, parameters)                                                     \
    ++count;                                                                              \
    if (strcmp(#name, "piTearDown") != 0 && strcmp(#name, "piPluginGetLastError") != 0) { \
        const Slot slot = (Slot)(void (*)(void))client.PiFunctionTable.name;              \
        assert_int_not_equal(slot(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0), PI_SUCCESS); \
        char *message = NULL;                                                             \
        pi->piPluginGetLastError(&message);                                               \
        assert_contains(message, #name ": ");                                             \
    }
#include <pinion/pi_functions.def>
#undef PI_FUNCTION
    assert_int_equal(count, 159);
    OK(client.PiFunctionTable.piTearDown(NULL));
}

TEST(a_second_client_leaving_disturbs_nothing) {
    pi_plugin client = {.PiVersion = _PI_H_VERSION_STRING};
    OK(init_plugin(&client));
    assert_string_equal(client.PluginVersion, "15.47.1");
    OK(client.PiFunctionTable.piTearDown(NULL));
    pi_platform again = NULL;
    OK(pi->piPlatformsGet(1, &again, NULL));
    assert_ptr_equal(again, platform);
}

TEST(a_client_of_another_version_is_refused) {
    pi_plugin client = {.PiVersion = "15.4"};
    FAILS(INVALID_OPERATION, "'15.4'", init_plugin(&client));
    assert_null(client.PiFunctionTable.piPlatformsGet);
    FAILS(INVALID_VALUE, "null", init_plugin(NULL));
}

TEST(the_extension_table_is_whole) {
    assert_int_equal(ext->size, sizeof *ext);
    assert_true(PINION_HAS_EXTENSION(ext, pinionUserEventCreate));
    FAILS(INVALID_VALUE, "PINION_", ext->pinionPluginSetOption("PATH", "/"));
}

TEST(unsupported_features_are_announced_and_refused) {
    assert_false(
        ASK(pi_bool, piDeviceGetInfo, device, PI_EXT_ONEAPI_DEVICE_INFO_BINDLESS_IMAGES_SUPPORT));
    assert_int_equal(DEVICE_INFO(pi_uint32, PARTITION_MAX_SUB_DEVICES), 0);
    FAILS(UNSUPPORTED_FEATURE, "piextMemImageFree", pi->piextMemImageFree(context, device, NULL));
}

TEST(null_and_wrong_kind_handles_are_named) {
    pi_mem buffer = new_buffer(16, NULL);
    pi_queue made = NULL;
    FAILS(INVALID_QUEUE, "piQueueFinish: queue is null", pi->piQueueFinish(NULL));
    FAILS(INVALID_QUEUE, "no live queue", pi->piQueueFinish((pi_queue)context));
    FAILS(INVALID_PLATFORM, "platform",
          pi->piDevicesGet((pi_platform)device, PI_DEVICE_TYPE_ALL, 0, NULL, &(pi_uint32){0}));
    FAILS(INVALID_CONTEXT, "context", pi->piQueueCreate((pi_context)queue, device, 0, &made));
    FAILS(INVALID_DEVICE, "device", pi->piQueueCreate(context, (pi_device)platform, 0, &made));
    FAILS(INVALID_VALUE, "queue is null", pi->piQueueCreate(context, device, 0, NULL));
    FAILS(INVALID_MEM_OBJECT, "target is null",
          pi->piEnqueueMemBufferCopy(queue, buffer, NULL, 0, 0, 1, NO_EVENTS));
    FAILS(INVALID_MEM_OBJECT, "no live memory object", pi->piMemRelease((pi_mem)queue));
    FAILS(INVALID_PROGRAM, "program", pi->piProgramRetain((pi_program)buffer));
    FAILS(INVALID_KERNEL, "kernel", pi->piKernelRelease((pi_kernel)buffer));
    FAILS(INVALID_EVENT, "event", pi->piEventRetain((pi_event)buffer));
    FAILS(INVALID_SAMPLER, "sampler", pi->piSamplerRelease((pi_sampler)buffer));
    assert_null(made);
    OK(pi->piQueueFinish(queue));
}

static void *fail_on_another_thread(void *message) {
    char *text = NULL;
    pi->piMemRetain(NULL);
    pi->piPluginGetLastError(&text);
    snprintf(message, 64, "%s", text);
    return NULL;
}

TEST(the_last_error_is_per_thread_and_survives_success) {
    FAILS(INVALID_QUEUE, "piQueueFlush", pi->piQueueFlush(NULL));
    char theirs[64];
    pthread_t thread;
    pthread_create(&thread, NULL, fail_on_another_thread, theirs);
    pthread_join(thread, NULL);
    OK(pi->piQueueFlush(queue));
    char *ours = NULL;
    assert_int_equal(pi->piPluginGetLastError(&ours), PI_ERROR_INVALID_QUEUE);
    assert_string_equal(ours, "piQueueFlush: queue is null");
    assert_string_equal(theirs, "piMemRetain: mem is null");
}

TEST(a_query_checks_the_size_of_its_answer) {
    char small[4] = "abc";
    FAILS(INVALID_VALUE, "takes 8 bytes",
          pi->piQueueGetInfo(queue, PI_QUEUE_INFO_DEVICE, sizeof small, small, NULL));
    assert_string_equal(small, "abc");
    FAILS(INVALID_VALUE, "0x7777", pi->piQueueGetInfo(queue, (pi_queue_info)0x7777, 0, NULL, NULL));
    OK(pi->piQueueGetInfo(queue, PI_QUEUE_INFO_DEVICE, 0, NULL, NULL));
}
