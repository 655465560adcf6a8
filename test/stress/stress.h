// What the stress tests share. They run a short cut of their work, unless STRESS_FULL is set.
#ifndef PINION_TEST_STRESS_H
#define PINION_TEST_STRESS_H

#include "managed.h"

#include <limits.h>

static inline int amount(int short_cut, int full) {
    return getenv("STRESS_FULL") ? full : short_cut;
}

static inline void report(long count, const char *what) {
    printf("# stress on %s: %ld %s\n", plugin->name, count, what);
}

#endif
