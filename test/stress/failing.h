// Making each of a scene's host allocations fail in turn.
#ifndef PINION_TEST_FAILING_H
#define PINION_TEST_FAILING_H

#include "heap.h"
#include "stress.h"

#include <unistd.h>

// A worker may still be on its way out of the last command.
static inline void await_allocations(long most) {
    for (int tries = 0; live_allocations() > most && tries < 2000; ++tries)
        usleep(1000);
    assert_in_range(live_allocations(), 0, most);
}

// `play` gives whether its result was right, and cleans up, with allocations failing until it says.
static inline void sweep(pi_result (*play)(bool *was_reached)) {
    bool was_reached = true;
    for (int warm = 0; warm < 3; ++warm)
        assert_int_equal(play(&was_reached), PI_SUCCESS);
    linger();
    // PoCL's compiler keeps what it likes.
    const long most = strcmp(plugin->name, "opencl") == 0 ? LONG_MAX : live_allocations() + 8;
    long faults = 0;
    for (long number = 1; was_reached; number += 1 + number / amount(64, INT_MAX), ++faults) {
        fail_allocation(number);
        const pi_result result = play(&was_reached);
        assert_true(was_reached || result == PI_SUCCESS);
    }
    await_allocations(most);
    assert_true(faults > 20);
    report(faults - 1, "failed allocations");
}

#endif
