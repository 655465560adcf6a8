// Reads test/skips.txt, which says which tests each program skips on each device.
#ifndef PINION_TEST_SKIPS_H
#define PINION_TEST_SKIPS_H

#include <stdbool.h>

// Calls `visit` for each test that the file lists under `suite`. `must_skip` is false for one that
// skips only on some machines. Returns false if the file cannot be read.
bool visit_listed_skips(const char *path, const char *suite,
                        void (*visit)(const char *name, bool must_skip));

#endif
