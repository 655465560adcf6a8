/* Further queues of a managed device, and events that order and time their commands.
 *
 *     pinion_queue_create(device, NULL, &uploads);
 *     pinion_order upload = {sizeof upload, .queue = uploads, .event = &arrived};
 *     pinion_enqueue_write(&upload, memory, host, NULL);
 *     pinion_order launch = {sizeof launch, .wait_count = 1, .wait_list = &arrived};
 *     pinion_enqueue_launch(&launch, program, "step", ...);
 *
 * Each queue runs in order. Commands of different queues may overlap, unless an event orders them.
 * pinion_wait covers all the queues of a device. See device.h. */
#ifndef PINION_QUEUE_H
#define PINION_QUEUE_H

#include "graph.h"
#include "memory.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pinion_queue pinion_queue;
typedef struct pinion_event pinion_event;

/* ---- Queues ---- */

typedef struct pinion_queue_options {
    size_t size;   /* sizeof(pinion_queue_options) */
    bool profiles; /* its events have times, as all have if the device's manager profiles */
} pinion_queue_options;

/* Creates a queue. Its commands start after the work that is in the device's own queue by now.
 * `options` may be null. */
PINION_EXPORT pi_result pinion_queue_create(pinion_device *device,
                                            const pinion_queue_options *options,
                                            pinion_queue **queue);
/* Does not wait: its commands go on. */
PINION_EXPORT void pinion_queue_release(pinion_queue *queue);
/* Lends the PI queue. */
PINION_EXPORT pi_queue pinion_queue_get_handle(const pinion_queue *queue);

/* ---- Commands. None of them waits. ---- */

/* Where a command goes, and what it waits for. A null pointer to one stands for all fields 0. A
 * graph can record a command only if they are. */
typedef struct pinion_order {
    size_t size;         /* sizeof(pinion_order) */
    pinion_queue *queue; /* null for the device's own */
    size_t wait_count;
    pinion_event *const *wait_list; /* of the same device; a null among them is passed over */
    pinion_event **event;           /* gets the command's event, to be released; may be null */
} pinion_order;

/* As pinion_run. */
PINION_EXPORT pi_result pinion_enqueue_launch(const pinion_order *order, pinion_program *program,
                                              const char *kernel, const pinion_grid *grid,
                                              size_t argument_count,
                                              const pinion_launch_argument *arguments);
/* These two move a part, or all of the memory if `part` is null. Leave the host's memory alone
 * until the command has ended. On a GPU, only memory from pinion_allocate_pinned is sure to move
 * while the host and other queues go on. */
PINION_EXPORT pi_result pinion_enqueue_read(const pinion_order *order, pinion_memory *memory,
                                            void *host, const pinion_part *part);
PINION_EXPORT pi_result pinion_enqueue_write(const pinion_order *order, pinion_memory *memory,
                                             const void *host, const pinion_part *part);
/* As pinion_copy, pinion_fill and pinion_replay. */
PINION_EXPORT pi_result pinion_enqueue_copy(const pinion_order *order, pinion_memory *target,
                                            size_t target_offset, pinion_memory *source,
                                            size_t source_offset, size_t size);
PINION_EXPORT pi_result pinion_enqueue_fill(const pinion_order *order, pinion_memory *memory,
                                            const void *pattern, size_t pattern_size);
PINION_EXPORT pi_result pinion_enqueue_replay(const pinion_order *order, pinion_graph *graph);
/* A command that does nothing. Its event ends after the queue's earlier commands and the wait list,
 * and the queue's later commands start after that. It is not counted, and cannot be recorded. */
PINION_EXPORT pi_result pinion_enqueue_marker(const pinion_order *order, pinion_device *device);

/* ---- Events ---- */

/* Waits for the command. Gives PINION_TIMED_OUT, or the command's failure, or else one of another
 * command that no wait has reported yet. */
PINION_EXPORT pi_result pinion_event_wait(pinion_event *event, uint32_t milliseconds);
/* Gives when a command that has ended started and ended, in nanoseconds of the device's clock. Its
 * queue must profile. */
PINION_EXPORT pi_result pinion_event_get_times(const pinion_event *event, uint64_t *start,
                                               uint64_t *end);
/* Lends the PI event. */
PINION_EXPORT pi_event pinion_event_get_handle(const pinion_event *event);
/* Does not wait. */
PINION_EXPORT void pinion_event_release(pinion_event *event);

#ifdef __cplusplus
}
#endif

#endif
