// Steering a mock GPU driver, and seeing what was done to it.
//
// The mocks are harsher than real drivers. Work runs only when the host waits for it, and then no
// more than it must. Device memory faults on the host. What a vendor leaves undefined counts as a
// broken rule, and a process that ends with broken rules or leaks exits with status 1. For a
// client that is not ours to mend, MOCK_FORGIVES_LEAKS lets the leaks pass. Kernels run in the
// executors of executor/, and what one of those refuses is a fault or a broken rule.
//
// A client may call a mock from an exit handler, so the mocks never destroy their static tables.
#ifndef PINION_TEST_GPU_MOCK_H
#define PINION_TEST_GPU_MOCK_H

#include <stdbool.h>
#include <stddef.h>

enum { MOCK_DEVICES = 2 };

typedef struct GpuMock {
    // Settings.
    int init_result;
    int fail_in;   // the call that fails, counted from now; 0 for none
    int failure;   // its result; 0 for out-of-memory
    int lose_in;   // the launch, counted likewise, that takes its device down; also MOCK_LOSE_IN
    int registers; // of every kernel, which limits its threads
    size_t memory_size;      // of each device; also MOCK_MEMORY_MIB
    bool blocks_on_pageable; // such a copy drains its stream, instead of reading its source late
    bool is_shutting_down;
    int hip_release; // whose rules hold, such as 601 for 6.1; 0 for the mock's own version, dot 2
    const char *hip_architecture; // null for the mock's own
    bool has_xnack; // AMD's devices retry after a page fault, and so reach pageable memory

    // Counts.
    int live_objects;
    int leaked_objects;
    int active_contexts;
    int pending_operations;
    int events_created;
    int events_recorded;
    int streams_launched_on;
    int hints;
    int graphs_instantiated;
    int graphs_launched;
    int nodes_updated;
    int broken_rules;
    char last_rule[256];
    char last_fault[256]; // of a kernel
    unsigned last_block[3];

    // Wipes both devices, as a new process would find them.
    void (*reset)(void);
    // Wipes the devices that have faulted, as a driver does when they come back.
    void (*recover)(void);
} GpuMock;

extern GpuMock gpu_mock;

#endif
