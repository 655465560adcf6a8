/* The device manager: ranks the devices of all plugins, and shares them out among threads.
 * docs/devices.md has the ranking, selectors, priority lists and the settings file.
 *
 * A null `manager` is the process's own, which pinion_open uses too. That one lasts for as long as
 * a handle to one of its devices does. */
#ifndef PINION_DEVICE_MANAGER_H
#define PINION_DEVICE_MANAGER_H

#include "program.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pinion_device_manager pinion_device_manager;

/* Gets each bad setting, each device that is set aside, and each fallback from a device that is
 * there but could not be used. A machine with no GPU gives no notice. It may be called on any
 * thread that is in a call of Pinion's, until the manager is released. */
typedef void (*pinion_notice_function)(const char *text, void *user_data);

typedef struct pinion_device_manager_options {
    size_t size;          /* sizeof(pinion_device_manager_options) */
    const char *plugins;  /* null means PINION_PLUGINS */
    const char *device;   /* a selector; null means PINION_DEVICE, and "" any */
    const char *config;   /* the settings file; null means PINION_CONFIG, and "" none */
    const char *settings; /* text like the file's, which the file overrides */
    bool profiles;        /* whether devices time their commands */
    pinion_notice_function notify;
    void *user_data;
    /* What its devices check their kernels for, as in PINION_CHECK, which adds to it. Only the
     * emulator can, so it is then the default device. */
    const char *checks;
} pinion_device_manager_options;

/* Lists the devices, and opens none. `options` may be null. */
PINION_EXPORT pi_result pinion_device_manager_create(const pinion_device_manager_options *options,
                                                     pinion_device_manager **manager);
/* Its devices live on until they are closed. */
PINION_EXPORT void pinion_device_manager_release(pinion_device_manager *manager);

/* ---- Choosing a device, to use beside others ---- */

typedef struct pinion_choice {
    size_t size;          /* sizeof(pinion_choice) */
    const char *selector; /* null means the manager's `device` */
    bool needs_doubles;
    bool needs_images;
    uint64_t needs_memory; /* bytes, beyond the headroom */
    /* Deals the devices of the best kind out to the processes of one machine. The rank is
     * `*local_rank` or, if that is null, what the MPI launcher or Slurm has put in the environment.
     */
    bool by_local_rank;
    const unsigned *local_rank;
} pinion_choice;

/* Opens the best device that suits. If none does, the message has a reason for each device and for
 * each plugin without one. `choice` may be null. */
PINION_EXPORT pi_result pinion_choose(pinion_device_manager *manager, const pinion_choice *choice,
                                      pinion_device **device);

/* ---- Acquiring a device, to use alone ---- */

/* Names a priority list, such as "!0,*". One of that name in the settings comes first. */
PINION_EXPORT pi_result pinion_device_manager_set_list(pinion_device_manager *manager,
                                                       const char *name, const char *list);
/* Takes the first free device of the list, or else the emulator unless the list is mandatory. If
 * all are held it waits its turn, and may give PINION_TIMED_OUT. A null `list_name` is the list
 * "*". No other thread acquires the device until pinion_close. */
PINION_EXPORT pi_result pinion_acquire(pinion_device_manager *manager, const char *list_name,
                                       uint32_t milliseconds, pinion_device **device);

/* Tries each device that has been set aside, and takes back those that work. Fails with the reasons
 * of the others. A GPU recovers only once all that was made on it has been released. */
PINION_EXPORT pi_result pinion_device_manager_probe(pinion_device_manager *manager);

/* ---- The rest, like the naming of a list, needs a manager that is not null ---- */

/* Names code for all devices. Each builds it when pinion_device_get_program first asks. */
PINION_EXPORT pi_result pinion_device_manager_add_program(pinion_device_manager *manager,
                                                          const char *name,
                                                          const pinion_code *code);

/* Gives the devices in the order of the ranking, and null past the last. */
PINION_EXPORT const pinion_device_info *
pinion_device_manager_get_info(const pinion_device_manager *manager, size_t index);
/* Counts the devices that `selector` names, and gives up to `capacity` of them, the best first. It
 * fails as pinion_choose does if there is none, but counts those that are disabled or set aside. */
PINION_EXPORT pi_result pinion_device_manager_find(const pinion_device_manager *manager,
                                                   const char *selector, size_t capacity,
                                                   const pinion_device_info **devices,
                                                   size_t *count);
/* Gives the priority lists that the settings name, and null past the last. */
PINION_EXPORT const pinion_setting *
pinion_device_manager_get_list(const pinion_device_manager *manager, size_t index);
/* Gives the path of the settings file, which need not exist, or "" if there is none. */
PINION_EXPORT const char *pinion_device_manager_get_config(const pinion_device_manager *manager);

#ifdef __cplusplus
}
#endif

#endif
