// How queues use streams and events.
#include "vendor.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static pi_kernel new_adder(pi_mem values) {
    pi_kernel kernel = load_kernel("basic", "add");
    set_mem(kernel, 0, values);
    SET_VALUE(kernel, 1, int, 1);
    return kernel;
}

TEST(an_in_order_queue_is_one_stream_and_an_out_of_order_queue_several) {
    pi_kernel kernel = new_adder(new_buffer(sizeof(int), NULL));
    for (int unordered = 0; unordered < 2; ++unordered) {
        queue = new_queue(unordered ? OUT_OF_ORDER : 0);
        const int before = gpu_mock.streams_launched_on;
        for (int i = 0; i < 16; ++i)
            launch(kernel, 1, 0);
        OK(pi->piQueueFinish(queue));
        assert_int_equal(gpu_mock.streams_launched_on - before, unordered ? 4 : 1);
    }
}

TEST(launches_record_few_events_and_reuse_them) {
    enum { LAUNCHES = 6400 };
    pi_mem value = new_buffer(sizeof(int), NULL);
    pi_kernel kernel = new_adder(value);
    const GpuMock before = gpu_mock;
    for (int i = 0; i < LAUNCHES; ++i)
        launch(kernel, 1, 0);
    assert_in_range(gpu_mock.events_recorded - before.events_recorded, 1, LAUNCHES / 64);
    for (int i = 0; i < 100; ++i) {
        pi_event event = NULL;
        OK(pi->piEnqueueKernelLaunch(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, &event));
        OK(pi->piEventsWait(1, &event));
        OK(pi->piEventRelease(event));
    }
    assert_in_range(gpu_mock.events_created - before.events_created, 1, 4);
    assert_int_equal(*(int *)read_buffer(value), LAUNCHES + 100);
}

// The plugin and the mock both read the time through this, so a test can let hours pass.
static _Atomic time_t skipped_seconds;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int clock_gettime(clockid_t clock, struct timespec *now) {
    const int result = (int)syscall(SYS_clock_gettime, clock, now);
    now->tv_sec += clock == CLOCK_MONOTONIC ? skipped_seconds : 0;
    return result;
}

static uint64_t device_time(void) {
    uint64_t now = 0;
    OK(pi->piGetDeviceAndHostTimer(device, &now, NULL));
    return now;
}

// After a day, a float's steps are 8 ms: far more than one of these commands takes.
TEST(profiling_stays_exact_as_days_pass) {
    enum { DAYS = 8 };
    pi_kernel kernel = new_adder(new_buffer(sizeof(int), NULL));
    queue = new_queue(PI_QUEUE_FLAG_PROFILING_ENABLE);
    pi_event *events[DAYS];
    uint64_t before[DAYS], after[DAYS];
    for (int day = 0; day < DAYS; ++day, skipped_seconds += 86400) {
        before[day] = device_time();
        OK(pi->piEnqueueKernelLaunch(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL,
                                     events[day] = event_slot()));
        OK(pi->piQueueFinish(queue));
        linger();
        after[day] = device_time();
    }
    skipped_seconds = 0;
    for (int day = 0; day < DAYS; ++day) {
        const uint64_t start =
            ASK(uint64_t, piEventGetProfilingInfo, *events[day], PI_PROFILING_INFO_COMMAND_START);
        const uint64_t end =
            ASK(uint64_t, piEventGetProfilingInfo, *events[day], PI_PROFILING_INFO_COMMAND_END);
        const uint64_t queued =
            ASK(uint64_t, piEventGetProfilingInfo, *events[day], PI_PROFILING_INFO_COMMAND_QUEUED);
        // A start that was rounded down would have been raised to just the time of queueing.
        assert_in_range(queued, before[day], start - 1);
        assert_in_range(end, start + 1, after[day]);
    }
}
