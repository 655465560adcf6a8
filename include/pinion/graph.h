/* Recording the work of a managed device once, to replay it at less cost. See device.h.
 *
 *     pinion_record_begin(device, &graph);
 *     pinion_run(program, "step", ...);      recorded, and not run
 *     pinion_record_end(graph);
 *     pinion_replay(graph);                  any number of times
 */
#ifndef PINION_GRAPH_H
#define PINION_GRAPH_H

#include "program.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pinion_graph pinion_graph;

/* From now on, the graph records what this thread asks of the device with pinion_run, pinion_copy,
 * pinion_fill and the asynchronous transfers of buffers. Each is checked as usual, and one that is
 * refused leaves the graph as it was. The graph copies values, and keeps the memory that it uses
 * from the pool. A transfer uses the host's memory at each replay.
 *
 * Other transfers, launches with a ring, and commands with a queue or an event are refused. All
 * other calls, such as pinion_allocate, take effect at once, and so do the calls of other threads.
 * A thread makes one recording at a time on each device. */
PINION_EXPORT pi_result pinion_record_begin(pinion_device *device, pinion_graph **graph);
/* Ends the recording, even if it fails, and prepares the graph to be replayed. */
PINION_EXPORT pi_result pinion_record_end(pinion_graph *graph);
/* Also ends a recording. It does not wait: replays that have been enqueued go on. */
PINION_EXPORT void pinion_graph_release(pinion_graph *graph);

/* Enqueues the recorded commands, in order. They count as one command, with the tag "replay". */
PINION_EXPORT pi_result pinion_replay(pinion_graph *graph);

/* Lends the PI command buffer. */
PINION_EXPORT pi_ext_command_buffer pinion_graph_get_handle(const pinion_graph *graph);
/* Gives how many commands have been recorded, which is also the index of the next. */
PINION_EXPORT size_t pinion_graph_get_size(const pinion_graph *graph);
/* Puts another launch, given as to pinion_run, in the place of the one at `index`. The recording
 * must have ended. Replays that have been enqueued keep the old launch. */
PINION_EXPORT pi_result pinion_graph_update(pinion_graph *graph, size_t index,
                                            pinion_program *program, const char *kernel,
                                            const pinion_grid *grid, size_t argument_count,
                                            const pinion_launch_argument *arguments);

#ifdef __cplusplus
}
#endif

#endif
