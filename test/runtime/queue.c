// Further queues of a managed device, and events.
#include "managed.h"

static const char source[] =
    "kernel void shift(global int *x, int digit) { *x = *x * 10 + digit; }";

#define SHIFT(memory, digit) \
    "shift", PINION_GRID(1), PINION_ARGUMENTS(PINION_MEMORY(memory), PINION_VALUE((int){digit}))

static pinion_queue *further_queue(bool profiles) {
    pinion_queue **slot = queue_slot();
    DONE(pinion_queue_create(
        managed, &(pinion_queue_options){sizeof(pinion_queue_options), profiles}, slot));
    return *slot;
}

// Holds up a queue until `open_gate`.
static pi_event gate_on(pi_queue held) {
    pi_event gate = NULL;
    OK(ext->pinionUserEventCreate(pinion_device_get_context(managed), &gate));
    OK(pi->piEnqueueEventsWait(held, 1, &gate, NULL));
    return gate;
}

static void open_gate(pi_event gate) {
    OK(pi->piEventSetStatus(gate, PI_EVENT_COMPLETE));
    OK(pi->piEventRelease(gate));
}

static void check_that_events_order_commands(void) {
    pinion_program *program = program_of(source);
    pinion_memory *a = allocated(4, NULL), *b = allocated(12, NULL);
    pinion_queue *first = further_queue(false), *second = further_queue(false);
    pinion_graph **graph = graph_slot();
    DONE(pinion_record_begin(managed, graph));
    DONE(pinion_enqueue_launch(NULL, program, SHIFT(a, 3)));
    REFUSED(INVALID_OPERATION, "cannot be recorded",
            pinion_enqueue_launch(&ORDER(first), program, SHIFT(a, 9)));
    DONE(pinion_record_end(*graph));

    pinion_pinned *pinned = NULL;
    DONE(pinion_allocate_pinned(managed, 12, &pinned));
    int *host = pinion_pinned_get_address(pinned);
    *host = 1;
    pinion_event **written = managed_event(), **launched = managed_event(),
                 **replayed = managed_event();
    pinion_event **filled = managed_event(), **copied = managed_event(), **read = managed_event();
    pi_event gate = gate_on(pinion_queue_get_handle(first));
    DONE(pinion_enqueue_write(&ORDER(first, .event = written), a, host, NULL));
    DONE(pinion_enqueue_launch(&ORDER(NULL, 1, written, launched), program, SHIFT(a, 2)));
    DONE(pinion_enqueue_replay(&ORDER(second, 1, launched, replayed), *graph));
    DONE(pinion_enqueue_fill(&ORDER(first, 1, replayed, filled), b, (int[]){4, 5, 6}, 12));
    DONE(pinion_enqueue_copy(&ORDER(NULL, 2, (pinion_event *[]){NULL, *filled}, copied), b, 4, a, 0,
                             4));
    DONE(pinion_enqueue_read(&ORDER(second, 1, copied, read), b, host, NULL));
    TIMES_OUT("has not ended after 2 ms", pinion_event_wait(*read, 2));
    open_gate(gate);
    DONE(pinion_event_wait(*read, PINION_FOREVER));
    assert_memory_equal(host, ((int[]){4, 123, 6}), 12);
    pinion_pinned_release(pinned);
    DONE(pinion_wait(managed, PINION_FOREVER));
    assert_true(summary().pending == 0 && summary().succeeded == 7);
}

TEST(events_order_commands_across_queues) {
    const char *settings[] = {"", "defaults.event_limit = 0"};
    for (size_t i = 0; i < LENGTH(settings); ++i) {
        use_devices_with((pinion_device_manager_options){.settings = settings[i]});
        managed = chosen(NULL);
        check_that_events_order_commands();
    }
}

TEST(a_queue_runs_while_another_is_held_up_and_a_wait_covers_a_released_one) {
    open_managed(NULL);
    pinion_memory *a = allocated(4, NULL);
    pinion_queue *free = further_queue(false), *held = NULL;
    DONE(pinion_queue_create(managed, NULL, &held));
    pi_event gate = gate_on(pinion_queue_get_handle(held));
    pinion_queue_release(held);
    TIMES_OUT("still at work", pinion_wait(managed, 2));
    pinion_event **marker = managed_event();
    DONE(pinion_enqueue_fill(&ORDER(free), a, "x", 1));
    DONE(pinion_enqueue_marker(&ORDER(free, .event = marker), managed));
    DONE(pinion_event_wait(*marker, 60000));
    open_gate(gate);
    DONE(pinion_wait(managed, 60000));
}

TEST(a_block_is_not_reused_while_another_queue_may_use_it) {
    open_managed(NULL);
    pinion_queue *other = further_queue(false);
    pinion_memory *first = NULL;
    DONE(pinion_allocate(managed, 4, NULL, &first));
    pi_event gate = gate_on(pinion_queue_get_handle(other));
    DONE(pinion_enqueue_fill(&ORDER(other), first, "x", 1));
    pinion_memory_release(first);
    pinion_memory *second = allocated(4, "mine");
    assert_int_equal(budget().pooled, 4);
    open_gate(gate);
    DONE(pinion_wait(managed, PINION_FOREVER));
    assert_memory_equal(contents_of(second), "mine", 4);
    allocated(4, NULL);
    assert_int_equal(budget().pooled, 0);
}

TEST(pinned_memory_outlives_its_release_while_a_queue_needs_it) {
    open_managed(NULL);
    enum { SIZE = 1 << 20 };
    const uint8_t *model = noise(SIZE);
    pinion_memory *x = allocated(SIZE, NULL);
    pinion_queue *other = further_queue(false);
    pinion_pinned *pinned = NULL;
    DONE(pinion_allocate_pinned(managed, SIZE, &pinned));
    const void *host = memcpy(pinion_pinned_get_address(pinned), model, SIZE);
    pi_event gate = gate_on(pinion_queue_get_handle(other));
    DONE(pinion_enqueue_write(&ORDER(other), x, host, NULL));
    pinion_pinned_release(pinned);
    TIMES_OUT("still at work", pinion_wait(managed, 2));
    open_gate(gate);
    DONE(pinion_wait(managed, PINION_FOREVER));
    assert_true(memcmp(contents_of(x), model, SIZE) == 0);
}

TEST(an_event_has_times_if_its_queue_profiles) {
    use_devices_with((pinion_device_manager_options){0});
    managed = chosen(NULL);
    pinion_program *program = program_of(source);
    pinion_memory *a = allocated(4, &(int){0});
    pinion_event **untimed = managed_event(), **timed = managed_event();
    DONE(pinion_enqueue_launch(&ORDER(.event = untimed), program, SHIFT(a, 1)));
    DONE(pinion_enqueue_launch(&ORDER(further_queue(true), .event = timed), program, SHIFT(a, 2)));
    DONE(pinion_event_wait(*timed, PINION_FOREVER));
    uint64_t start = 0, end = 0;
    DONE(pinion_event_get_times(*timed, &start, &end));
    assert_true(start > 0 && end >= start);
    assert_int_equal(*(int *)contents_of(a), 12);
    REFUSED(PROFILING_INFO_NOT_AVAILABLE, "neither its queue nor its device profiles",
            pinion_event_get_times(*untimed, &start, &end));
    REFUSED(INVALID_VALUE, "wait_list is null", pinion_enqueue_marker(&ORDER(NULL, 1), managed));
    if (pinion_device_manager_get_info(devices, 1))
        REFUSED(INVALID_CONTEXT, "an event in the wait list is on",
                pinion_enqueue_marker(&ORDER(NULL, 1, timed), chosen("1")));
}
