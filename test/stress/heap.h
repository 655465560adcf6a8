// The program's own operator new, which every library in the process then uses.
#ifndef PINION_TEST_HEAP_H
#define PINION_TEST_HEAP_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

// Makes an allocation fail, counted from now. One that a driver makes is passed over.
void fail_allocation(long number);
// Ends that, and says whether the allocation was reached.
bool stop_failing(void);
long live_allocations(void);

#ifdef __cplusplus
}
#endif

#endif
