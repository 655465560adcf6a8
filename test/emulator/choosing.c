// Choosing and acquiring among three devices.
#include "managed.h"

#include <pthread.h>
#include <unistd.h>

// The indices of the devices that a list gives one after another, as digits. A fallback is 'f'.
static const char *order_of(const char *list) {
    static char order[8];
    pinion_device *held[4] = {NULL};
    size_t length = 0;
    DONE(pinion_device_manager_set_list(devices, "list", list));
    for (size_t i = 0; pinion_acquire(devices, "list", 0, &held[i]) == PI_SUCCESS; ++i) {
        if (strstr(pinion_device_get_fallback_reason(held[i]), "of the list"))
            order[length++] = 'f';
        order[length++] = (char)('0' + pinion_device_get_info(held[i])->index);
    }
    for (size_t i = 0; i < LENGTH(held); ++i)
        pinion_close(held[i]);
    order[length] = 0;
    return order;
}

TEST(priority_lists_give_devices_in_their_order) {
    use_devices(NULL);
    char by_name[200];
    snprintf(by_name, sizeof by_name, "+%s, pinion-emu-00000",
             pinion_device_manager_get_info(devices, 2)->name);
    const char *cases[][2] = {
        {"*", "012"},        {"!0,*", "12"},   {"2,*", "201"},
        {"+!0", ""},         {"!0", "f1"},     {"!cpu", "f0"},
        {"1", "1f0"},        {"+1,1,,7", "1"}, {" + 2 , !emulator:1 , * , 1", "20"},
        {"+gpu,cpu", "012"}, {by_name, "20"}};
    for (size_t i = 0; i < LENGTH(cases); ++i)
        assert_string_equal(order_of(cases[i][0]), cases[i][1]);
    assert_contains(notices, "\"7\" in list list names no device here");
    assert_contains(notices, "emulator:0 is the fallback: no device of the list \"1\" is free");
    REFUSED(INVALID_VALUE, "there are: list", pinion_acquire(devices, "lost", 0, device_slot()));
    REFUSED(INVALID_VALUE, "over the limit",
            pinion_device_manager_set_list(devices, "long", memset(scratch(5000), ',', 4999)));
}

TEST(the_settings_list_and_the_selector_override_the_application) {
    use_devices("[lists]\nlist = '+2,1'\n[device.pinion-emu-00001]\ndisabled = true");
    assert_string_equal(order_of("0"), "2");
    use_devices_with((pinion_device_manager_options){.device = "emulator:1"});
    assert_string_equal(order_of("+*"), "1");
    assert_string_equal(id_in(chosen(NULL)), "emulator:1");
    assert_string_equal(pinion_device_get_fallback_reason(chosen(NULL)), "");
    use_devices_with((pinion_device_manager_options){.device = "cuda"});
    REFUSED(DEVICE_NOT_FOUND, "there is no device \"cuda\"",
            pinion_acquire(devices, NULL, 0, device_slot()));
}

TEST(a_choice_that_cannot_be_met_gives_every_reason) {
    use_devices_with((pinion_device_manager_options){
        .plugins = "./gone.so:emulator", .settings = "[device.pinion-emu-00000]\ndisabled = true"});
    REFUSED(DEVICE_NOT_FOUND, "disabled by the application's settings:2",
            pinion_choose(devices, &CHOICE("emulator:0"), device_slot()));
    assert_contains(pinion_last_error(), "gone: ");
    assert_contains(pinion_last_error(), "#2): it was not asked for");
    REFUSED(DEVICE_NOT_FOUND, "beyond its headroom, not 18446744073709551615",
            pinion_choose(devices, &CHOICE(.needs_memory = UINT64_MAX), device_slot()));
    assert_contains(pinion_device_get_fallback_reason(chosen(NULL)),
                    "emulator:1 is the fallback:\n  emulator:0");
    assert_contains(notices, "gone: ");
}

TEST(local_ranks_take_the_devices_in_turn) {
    use_devices(NULL);
    for (unsigned rank = 0; rank < 5; ++rank) {
        pinion_device **slot = device_slot();
        DONE(pinion_choose(devices, &CHOICE(.by_local_rank = true, .local_rank = &rank), slot));
        assert_int_equal(pinion_device_get_info(*slot)->index, rank % 3);
    }
    assert_contains(notices, "local rank 4 shares emulator:1 with rank 1");
    setenv("SLURM_LOCALID", "2", 1);
    pinion_device **slot = device_slot();
    const pi_result result = pinion_choose(devices, &CHOICE(.by_local_rank = true), slot);
    unsetenv("SLURM_LOCALID");
    DONE(result);
    assert_string_equal(id_in(*slot), "emulator:2");
}

typedef struct {
    pthread_t thread;
    pid_t id;
    atomic_int has_started;
    int turn;
    pi_result result;
} Waiter;
static atomic_int turns;

static void *wait_for_turn(void *data) {
    Waiter *waiter = data;
    pinion_device *handle = NULL;
    waiter->id = gettid();
    waiter->has_started = 1;
    waiter->result = pinion_acquire(devices, "only", PINION_FOREVER, &handle);
    waiter->turn = turns++;
    pinion_close(handle);
    return NULL;
}

// Returns once the thread has slept for a while on end, which one that polls would never do.
static void start_waiting(Waiter *waiter) {
    pthread_create(&waiter->thread, NULL, wait_for_turn, waiter);
    await_count(&waiter->has_started, 1);
    char path[64], status[2][4096] = {"a", "b"};
    snprintf(path, sizeof path, "/proc/self/task/%d/status", waiter->id);
    for (int i = 0;
         !strstr(status[0], "(sleeping)") ||
         strcmp(strstr(status[0], "voluntary") ?: "a", strstr(status[1], "voluntary") ?: "b") != 0;
         ++i) {
        assert_true(i < 1000);
        FILE *file = fopen(path, "r");
        status[i % 2][fread(status[i % 2], 1, sizeof *status - 1, file)] = 0;
        assert_int_equal(fclose(file), 0);
        linger();
    }
}

static pinion_device *held_with_waiters(Waiter *waiters, int count) {
    pinion_device *handle = NULL;
    use_devices(NULL);
    DONE(pinion_device_manager_set_list(devices, "only", "+1"));
    DONE(pinion_acquire(devices, "only", 0, &handle));
    turns = 0;
    for (int i = 0; i < count; ++i)
        start_waiting(&waiters[i]);
    return handle;
}

TEST(waiters_sleep_and_are_served_in_the_order_of_their_coming) {
    Waiter waiters[4] = {0};
    pinion_device *handle = held_with_waiters(waiters, 4);
    TIMES_OUT("came free in 3 ms", pinion_acquire(devices, "only", 3, device_slot()));
    pinion_close(handle);
    DONE(pinion_acquire(devices, "only", PINION_FOREVER, device_slot()));
    assert_int_equal(turns, 4);
    for (int i = 0; i < 4; ++i) {
        pthread_join(waiters[i].thread, NULL);
        assert_true(waiters[i].result == PI_SUCCESS && waiters[i].turn == i);
    }
}

TEST(setting_a_device_aside_wakes_its_waiters_and_spares_the_others) {
    Waiter waiter = {0};
    managed = held_with_waiters(&waiter, 1);
    *device_slot() = managed;
    DONE(pinion_device_set_aside(managed, "it smokes"));
    pthread_join(waiter.thread, NULL);
    assert_int_equal(waiter.result, PI_ERROR_DEVICE_NOT_FOUND);
    assert_string_equal(notices, "emulator:1 has been set aside: it smokes\n");
    REFUSED(DEVICE_NOT_AVAILABLE, "set aside: it smokes",
            pinion_allocate(managed, 1, NULL, memory_slot()));
    REFUSED(DEVICE_NOT_FOUND, "it smokes", pinion_choose(devices, &CHOICE("1"), device_slot()));
    assert_string_equal(order_of("*"), "02");
    DONE(pinion_device_manager_probe(devices));
    managed = chosen("1");
    check_that_it_computes();
}

TEST(whoever_opens_a_device_shares_it) {
    setenv("PINION_PLUGINS", "emulator", 1);
    setenv("PINION_CONFIG", "/dev/null", 1);
    use_devices(NULL);
    pinion_device **first = device_slot(), **second = device_slot();
    DONE(pinion_open("emulator:2", first));
    DONE(pinion_open(" 2 ", second));
    unsetenv("PINION_PLUGINS");
    unsetenv("PINION_CONFIG");
    assert_ptr_equal(pinion_device_get_queue(*first), pinion_device_get_queue(*second));
    REFUSED(DEVICE_NOT_FOUND, "there is no device \"emulator:3\"",
            pinion_open("emulator:3", device_slot()));
}
