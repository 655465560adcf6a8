// For tests of the device manager. What these make is released when the test ends.
#ifndef PINION_TEST_MANAGED_H
#define PINION_TEST_MANAGED_H

#include "harness.h"

extern pinion_device_manager *devices;
extern pinion_device *managed;
// All that the manager has reported, with a newline after each.
extern char notices[8192];

#define CHOICE(...) ((pinion_choice){sizeof(pinion_choice), __VA_ARGS__})
#define PART(...) ((pinion_part){sizeof(pinion_part), __VA_ARGS__})
#define PICTURE(...) ((pinion_picture){sizeof(pinion_picture), __VA_ARGS__})
#define GRID(...) ((pinion_grid){sizeof(pinion_grid), __VA_ARGS__})
#define ORDER(...) ((pinion_order){sizeof(pinion_order), __VA_ARGS__})
#define TIMES_OUT(cause, call) check_runtime(call, PINION_TIMED_OUT, cause, __FILE__, __LINE__)

// Releases all that was made so far, and makes `devices`. By default it has only the plugin under
// test. It reads no file.
void use_devices_with(pinion_device_manager_options options);
void use_devices(const char *settings);
// The same, and opens `managed`. `defaults` are lines for the table of that name.
void open_managed(const char *defaults);
void release_managed(void);

pinion_device **device_slot(void);
pinion_program **program_slot(void);
pinion_memory **memory_slot(void);
pinion_graph **graph_slot(void);
pinion_queue **queue_slot(void);
pinion_event **managed_event(void);
pinion_ring **ring_slot(void);
pinion_halo **halo_slot(void);

pinion_device *chosen(const char *selector);
const char *id_in(const pinion_device *handle);

// The rest is about `managed`.
pinion_program *program_of(const char *source);
pinion_memory *allocated(size_t size, const void *contents);
void *contents_of(pinion_memory *memory);
pinion_budget budget(void);
pinion_event_summary summary(void);
// Runs a small kernel, and checks its result.
void check_that_it_computes(void);

#endif
