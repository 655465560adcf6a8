/* A managed device, which has a context and an in-order queue. A job is five kinds of call:
 *
 *     pinion_open(NULL, &device);
 *     pinion_build(device, source, NULL, &program);
 *     pinion_allocate(device, sizeof x, x, &memory);
 *     pinion_run(program, "twice", PINION_GRID(4), PINION_ARGUMENTS(PINION_MEMORY(memory)));
 *     pinion_read(memory, x, sizeof x);
 *
 * program.h and memory.h have the last four, and device_manager.h more ways to the first.
 *
 * For all of these headers: every call is thread-safe, and handles may be released in any order.
 * Releasing null is ignored. A call that fails gives no handle, and pinion_last_error has the
 * cause. A struct that the caller fills starts with its size, and any other field may be left 0. */
#ifndef PINION_DEVICE_H
#define PINION_DEVICE_H

#include "loader.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pinion_device pinion_device;

/* For a timeout in milliseconds. */
#define PINION_FOREVER UINT32_MAX
/* A result that PI does not have. pi_ext.h has two more. */
#define PINION_TIMED_OUT ((pi_result)(-2001))

/* Opens the best of the devices that `selector` names, such as "cuda", "opencl:1" or "gpu". Null
 * means PINION_DEVICE or, when that is unset, any. Opening a device again gives another
 * handle to the same context, queue and budget. */
PINION_EXPORT pi_result pinion_open(const char *selector, pinion_device **device);
/* Frees the handle, and gives the device back if it was acquired. What was made on it lives on. */
PINION_EXPORT void pinion_close(pinion_device *device);

/* ---- What it is ---- */

/* From the settings file; docs/devices.md describes each. */
typedef struct pinion_device_settings {
    bool disabled;
    bool pinned_transfers;
    bool avoid_atomics; /* for the application to act on */
    uint32_t headroom_mib;
    uint32_t round_up_width;
    uint32_t round_up_height;
    uint32_t event_limit;
    uint32_t micro_nap;
    const char *build_options;
} pinion_device_settings;

/* One of them, to be shown. */
typedef struct pinion_setting {
    const char *name;
    const char *value;  /* in TOML */
    const char *source; /* "default", or a file and a line */
    const char *description;
} pinion_setting;

/* Pinion owns it, and later releases may append fields. No string of it is null. */
typedef struct pinion_device_info {
    size_t index;         /* its place in the ranking, as priority lists count */
    const char *id;       /* "cuda:0" */
    const char *aliases;  /* the same card's IDs in other plugins, separated by spaces */
    const char *identity; /* the same in every run, and the key of its settings */
    const char *name;
    const char *vendor;
    const char *driver;
    pi_device_type type;
    bool shares_host_memory;
    bool has_doubles;
    bool has_images;
    uint32_t compute_units;
    uint64_t memory_size;
    uint64_t max_allocation;
    uint64_t local_memory_size;
    size_t max_group_size;
    size_t max_image_width;
    size_t max_image_height;
    const char *build_options; /* that all source gets: the defines, and those of the settings */
    const pinion_device_settings *settings;
    size_t setting_count;
    const pinion_setting *setting_list;
    const pinion_plugin *plugin;
    pi_device handle;
    /* The driver gives a kernel only views that start at a multiple of this many bytes. */
    size_t view_alignment;
} pinion_device_info;

/* It lasts as long as the handle. */
PINION_EXPORT const pinion_device_info *pinion_device_get_info(const pinion_device *device);
/* Says why the device was given in place of a better one, or gives "" if it was not. */
PINION_EXPORT const char *pinion_device_get_fallback_reason(const pinion_device *device);

/* These two lend PI handles, for calls through the info's `plugin`. */
PINION_EXPORT pi_context pinion_device_get_context(const pinion_device *device);
PINION_EXPORT pi_queue pinion_device_get_queue(const pinion_device *device);
/* Lends a PI queue with those flags, for calls through the table; queue.h has managed ones.
 * pinion_wait covers it too. It lasts as long as the context, and each `index` is made once. */
PINION_EXPORT pi_result pinion_device_get_side_queue(pinion_device *device, size_t index,
                                                     pi_queue_properties flags, pi_queue *queue);

/* ---- Waiting, and failures ---- */

/* Waits for all work enqueued so far. Gives PINION_TIMED_OUT, or else the first failure of any
 * command since the last wait. That includes a failed enqueue, unless an argument was at fault. */
PINION_EXPORT pi_result pinion_wait(pinion_device *device, uint32_t milliseconds);

/* Stops the launches that have been enqueued so far, on all of the device's queues, and returns at
 * once. The next wait gives PINION_CANCELLED if any had not finished. Only the emulator can. */
PINION_EXPORT pi_result pinion_cancel(pinion_device *device);

/* Says why the device has been set aside, or gives "" if it has not. Such a handle refuses all
 * work for good: release what was made on it, and open or acquire another. */
PINION_EXPORT const char *pinion_device_get_failure(const pinion_device *device);
/* Sets the device aside for a reason of the application's own, such as a wait that timed out. */
PINION_EXPORT pi_result pinion_device_set_aside(pinion_device *device, const char *reason);

/* ---- Tagged events ---- */

/* Counts of commands, over the device's life. Unless the manager profiles, commands are tracked in
 * runs of up to half the event limit, which succeed or fail as one. */
typedef struct pinion_event_summary {
    size_t size; /* sizeof(pinion_event_summary) */
    uint64_t total;
    uint64_t succeeded;
    uint64_t failed; /* after they were enqueued */
    uint64_t lost;   /* their enqueue failed */
    uint64_t pending;
    uint64_t most_pending;
} pinion_event_summary;

PINION_EXPORT pi_result pinion_device_get_summary(pinion_device *device,
                                                  pinion_event_summary *summary);
/* Adds a command that the caller has enqueued through the table, with what that call gave. The
 * device retains the event, which is ignored unless `result` is PI_SUCCESS. */
PINION_EXPORT pi_result pinion_device_add_event(pinion_device *device, const char *tag,
                                                pi_result result, pi_event event);

typedef struct pinion_profile_entry {
    const char *tag; /* lasts as long as the handle */
    uint64_t count;
    uint64_t nanoseconds; /* that those which have ended took; 0 unless the manager profiles */
} pinion_profile_entry;

/* Counts the tags of the commands that have been enqueued, and gives up to `capacity` of them in
 * the order in which they first came. A launch's tag is its kernel's name unless it was given one.
 */
PINION_EXPORT pi_result pinion_device_get_profile(pinion_device *device, size_t capacity,
                                                  pinion_profile_entry *entries, size_t *count);
/* Starts the profile again. The summary goes on. */
PINION_EXPORT pi_result pinion_device_reset_profile(pinion_device *device);

#ifdef __cplusplus
}
#endif

#endif
