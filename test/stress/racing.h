// Running a body on several threads. Only the main one may assert, so the others note their
// failures.
#ifndef PINION_TEST_RACING_H
#define PINION_TEST_RACING_H

#include "stress.h"

#include <pthread.h>

enum { THREADS = 8 };

static atomic_int failed_line;

#define EXPECT(condition) ((condition) ? 0 : atomic_exchange(&failed_line, __LINE__))
#define TRY(call) EXPECT((call) == PI_SUCCESS)

// Each thread gets a pointer to a seed of its own.
static inline void run_threads(void *(*body)(void *)) {
    pthread_t threads[THREADS];
    unsigned seeds[THREADS];
    failed_line = 0;
    for (int i = 0; i < THREADS; ++i) {
        seeds[i] = random_below(UINT_MAX);
        assert_int_equal(pthread_create(&threads[i], NULL, body, &seeds[i]), 0);
    }
    for (int i = 0; i < THREADS; ++i)
        pthread_join(threads[i], NULL);
    assert_int_equal(failed_line, 0);
}

#endif
