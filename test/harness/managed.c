#include "managed.h"

pinion_device_manager *devices;
pinion_device *managed;
char notices[8192];

static struct Slots {
    pinion_device *device;
    pinion_program *program;
    pinion_memory *memory;
    pinion_graph *graph;
    pinion_queue *queue;
    pinion_event *event;
    pinion_ring *ring;
    pinion_halo *halo;
} slots[256];
static size_t slots_used;

// Owners go before what they made: any order must be safe.
void release_managed(void) {
    pinion_device_manager_release(devices);
    for (struct Slots *slot = slots; slot < slots + slots_used; ++slot) {
        pinion_close(slot->device);
        pinion_program_release(slot->program);
        pinion_memory_release(slot->memory);
        pinion_graph_release(slot->graph);
        pinion_queue_release(slot->queue);
        pinion_event_release(slot->event);
        pinion_ring_release(slot->ring);
        pinion_halo_release(slot->halo);
    }
    slots_used = 0;
    devices = NULL;
    managed = NULL;
}

static struct Slots *next_slots(void) {
    assert_true(slots_used < LENGTH(slots));
    slots[slots_used] = (struct Slots){0};
    return &slots[slots_used++];
}

pinion_device **device_slot(void) {
    return &next_slots()->device;
}
pinion_program **program_slot(void) {
    return &next_slots()->program;
}
pinion_memory **memory_slot(void) {
    return &next_slots()->memory;
}
pinion_graph **graph_slot(void) {
    return &next_slots()->graph;
}
pinion_queue **queue_slot(void) {
    return &next_slots()->queue;
}
pinion_event **managed_event(void) {
    return &next_slots()->event;
}
pinion_ring **ring_slot(void) {
    return &next_slots()->ring;
}
pinion_halo **halo_slot(void) {
    return &next_slots()->halo;
}

static void keep_notice(const char *text, void *unused) {
    (void)unused;
    const size_t used = strlen(notices);
    snprintf(notices + used, sizeof notices - used, "%s\n", text);
}

void use_devices_with(pinion_device_manager_options options) {
    release_managed();
    before_release(release_managed);
    *notices = 0;
    options.size = sizeof options;
    options.plugins = options.plugins ?: plugin->path;
    options.device = options.device ?: "";
    options.config = "";
    options.notify = keep_notice;
    DONE(pinion_device_manager_create(&options, &devices));
}

void use_devices(const char *settings) {
    use_devices_with((pinion_device_manager_options){.settings = settings, .profiles = true});
}

void open_managed(const char *defaults) {
    char settings[256];
    snprintf(settings, sizeof settings, "[defaults]\n%s", defaults ?: "");
    use_devices(settings);
    assert_string_equal(notices, "");
    managed = chosen(NULL);
}

pinion_device *chosen(const char *selector) {
    pinion_device **slot = device_slot();
    DONE(pinion_choose(devices, &CHOICE(selector), slot));
    return *slot;
}

const char *id_in(const pinion_device *handle) {
    return pinion_device_get_info(handle)->id;
}

pinion_program *program_of(const char *source) {
    pinion_program **slot = program_slot();
    DONE(pinion_build(managed, source, NULL, slot));
    return *slot;
}

pinion_memory *allocated(size_t size, const void *contents) {
    pinion_memory **slot = memory_slot();
    DONE(pinion_allocate(managed, size, contents, slot));
    return *slot;
}

void *contents_of(pinion_memory *memory) {
    void *bytes = scratch(pinion_memory_get_size(memory));
    DONE(pinion_read(memory, bytes, pinion_memory_get_size(memory)));
    return bytes;
}

pinion_budget budget(void) {
    pinion_budget now = {sizeof now};
    DONE(pinion_device_get_budget(managed, &now));
    return now;
}

pinion_event_summary summary(void) {
    pinion_event_summary now = {sizeof now};
    DONE(pinion_device_get_summary(managed, &now));
    return now;
}

void check_that_it_computes(void) {
    pinion_memory *memory = allocated(sizeof(int), &(int){21});
    DONE(pinion_run(program_of("kernel void twice(global int *x) { *x *= 2; }"), "twice",
                    PINION_GRID(1), PINION_ARGUMENTS(PINION_MEMORY(memory))));
    assert_int_equal(*(int *)contents_of(memory), 42);
}
