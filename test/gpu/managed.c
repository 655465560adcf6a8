// The device manager and rings, over drivers that are short of memory or fail.
#include "vendor.h"

#include "managed.h"

#define GIB ((size_t)1 << 30)

static void restore_memory(void) {
    gpu_mock.memory_size = 8 * GIB;
    restart_plugin();
}

static void use_memory_size(size_t size) {
    at_test_end(restore_memory);
    gpu_mock.memory_size = size;
    restart_plugin();
}

TEST(what_other_programs_use_is_not_available) {
    use_memory_size(4 * GIB);
    open_managed("headroom_mib = 0");
    const pinion_picture two_gibibytes = PICTURE(8192, 8192, 16, 2);
    DONE(pinion_picture_fits(managed, &two_gibibytes));
    select_device(0);
    void *theirs = raw_allocate(3 * GIB);
    const pi_result result = pinion_picture_fits(managed, &two_gibibytes);
    const pi_result exactly = pinion_picture_fits(managed, &PICTURE(8192, 8192, 16));
    RAW(raw_free(theirs));
    select_device(-1);
    REFUSED(MEM_OBJECT_ALLOCATION_FAILURE, "takes 2147483648 bytes, and 1073741824 are available",
            result);
    DONE(exactly);
}

TEST(the_pool_and_the_queue_let_go_before_an_allocation_fails) {
    use_memory_size(10 << 20);
    open_managed("headroom_mib = 0");
    pinion_memory *memory = NULL;
    DONE(pinion_allocate(managed, 6 << 20, NULL, &memory));
    DONE(pinion_fill(memory, "x", 1));
    pinion_memory_release(memory);
    assert_int_equal(budget().available, 10 << 20);
    allocated(7 << 20, NULL);
    REFUSED(MEM_OBJECT_ALLOCATION_FAILURE, "where 3145728 are available",
            pinion_allocate(managed, 4 << 20, NULL, memory_slot()));
    assert_true(budget().pooled == 0 && budget().peak == 7 << 20);
}

TEST(a_failed_enqueue_is_in_the_summary_and_leaves_no_event) {
    open_managed(NULL);
    pinion_memory *memory = allocated(4, NULL);
    for (int i = 1; i <= 5; ++i) {
        gpu_mock.fail_in = i == 3;
        assert_int_equal(pinion_fill(memory, &i, sizeof i) == PI_SUCCESS, i != 3);
    }
    REFUSED(MEM_OBJECT_ALLOCATION_FAILURE, "'fill' was not enqueued",
            pinion_wait(managed, PINION_FOREVER));
    const pinion_event_summary counts = summary();
    assert_true(counts.total == 5 && counts.succeeded == 4 && counts.lost == 1 &&
                counts.pending == 0);
    assert_int_equal(*(int *)contents_of(memory), 5);
}

TEST(a_lost_gpu_is_set_aside_alone_and_comes_back) {
    char plugins[4200];
    snprintf(plugins, sizeof plugins, "emulator:%s", plugin->path);
    use_devices_with((pinion_device_manager_options){.plugins = plugins});
    assert_string_equal(pinion_device_manager_get_info(devices, 2)->id, "emulator:0");
    DONE(pinion_device_manager_set_list(devices, "second", "1"));
    pinion_device *gpu = NULL;
    pinion_program *program = NULL;
    DONE(pinion_acquire(devices, "second", 0, &gpu));
    DONE(pinion_build(gpu, "kernel void k() {}", NULL, &program));
    gpu_mock.lose_in = 1;
    DONE(pinion_run(program, "k", PINION_GRID(1), 0, NULL));
    REFUSED(COMMAND_EXECUTION_FAILURE, "(719)", pinion_wait(gpu, 60000));
    assert_contains(pinion_device_get_failure(gpu), "(719)");
    REFUSED(DEVICE_NOT_AVAILABLE, "set aside", pinion_run(program, "k", PINION_GRID(1), 0, NULL));
    REFUSED(DEVICE_NOT_AVAILABLE, "still failing", pinion_device_manager_probe(devices));
    pinion_program_release(program);
    pinion_close(gpu);

    pinion_device **fallback = device_slot(), **again = device_slot();
    DONE(pinion_acquire(devices, "second", 0, fallback));
    assert_string_equal(id_in(*fallback), "emulator:0");
    assert_contains(pinion_device_get_fallback_reason(*fallback), "(719)");
    managed = chosen(NULL);
    assert_int_equal(pinion_device_get_info(managed)->index, 0);
    check_that_it_computes();

    EITHER((void)0, gpu_mock.recover()); // CUDA's context goes with its last holder
    DONE(pinion_device_manager_probe(devices));
    DONE(pinion_acquire(devices, "second", 0, again));
    managed = *again;
    assert_int_equal(pinion_device_get_info(managed)->index, 1);
    check_that_it_computes();
}

TEST(each_driver_call_for_a_mapping_may_fail_and_nothing_stays) {
    const int live = gpu_mock.live_objects;
    int call = 0, refusals = 0;
    for (bool was_reached = true; was_reached;) {
        void *range = NULL;
        pinion_physical_mem memory = NULL;
        gpu_mock.fail_in = ++call;
        const pi_result result = ext->pinionPhysicalMemCreate(context, device, 2 << 20, &memory)
            ?: ext->pinionVirtualMemReserve(context, 4 << 20, &range)
            ?: ext->pinionVirtualMemMap(context, range, memory, PINION_ACCESS_READ_WRITE);
        was_reached = gpu_mock.fail_in == 0;
        gpu_mock.fail_in = 0;
        char *message = NULL;
        pi->piPluginGetLastError(&message);
        refusals += result != PI_SUCCESS && strstr(message, "MemSetAccess");
        if (range && result != PI_SUCCESS) // so nothing was left mapped there
            OK(ext->pinionVirtualMemMap(context, range, memory, PINION_ACCESS_READ));
        ext->pinionPhysicalMemRelease(memory);
        ext->pinionVirtualMemFree(context, range);
        assert_int_equal(gpu_mock.live_objects, live);
    }
    assert_int_equal(refusals, 1);
}

TEST(each_driver_call_for_a_ring_may_fail_and_nothing_stays) {
    open_managed("event_limit = 0");
    const int live = gpu_mock.live_objects;
    for (int call = 1, was_reached = true; was_reached; ++call) {
        pinion_ring *ring = NULL;
        gpu_mock.fail_in = call;
        const pi_result result = pinion_ring_create(managed, 100, 4, NULL, &ring);
        was_reached = gpu_mock.fail_in == 0;
        gpu_mock.fail_in = 0;
        assert_true(result == PI_SUCCESS || result == PI_ERROR_MEM_OBJECT_ALLOCATION_FAILURE);
        pinion_wait(managed, PINION_FOREVER);
        pinion_ring_release(ring);
        DONE(pinion_device_trim(managed));
        assert_true(budget().in_use == 0 && budget().available == 8 * GIB - budget().headroom);
        assert_int_equal(gpu_mock.live_objects, live);
    }
}
