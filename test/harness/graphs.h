// For tests of command buffers.
#ifndef PINION_TEST_GRAPHS_H
#define PINION_TEST_GRAPHS_H

#include "harness.h"

// The three arguments that end a recording call.
#define NO_SYNC 0, NULL, NULL
#define AFTER(point) 1, &(point), &(point)

// It is released when the test ends.
static inline pi_ext_command_buffer new_graph(void) {
    pi_ext_command_buffer graph = NULL;
    OK(pi->piextCommandBufferCreate(context, device, NULL, &graph));
    return keep(KEPT_GRAPH, graph);
}

// In one dimension, after the commands in `waits`.
static inline pi_ext_sync_point record_launch(pi_ext_command_buffer graph, pi_kernel kernel,
                                              size_t global, pi_uint32 wait_count,
                                              const pi_ext_sync_point *waits) {
    pi_ext_sync_point point = UINT32_MAX;
    OK(pi->piextCommandBufferNDRangeKernel(graph, kernel, 1, NULL, &global, NULL, wait_count,
                                           wait_count ? waits : NULL, &point));
    return point;
}

static inline pi_result update_launch(pi_ext_command_buffer graph, pi_ext_sync_point point,
                                      pi_kernel kernel, size_t global) {
    return ext->pinionCommandBufferUpdateLaunch(graph, point, kernel, 1, NULL, &global, NULL);
}

static inline void finalize(pi_ext_command_buffer graph) {
    OK(pi->piextCommandBufferFinalize(graph));
}

static inline void replay(pi_ext_command_buffer graph) {
    OK(pi->piextEnqueueCommandBuffer(graph, queue, NO_EVENTS));
}

#endif
