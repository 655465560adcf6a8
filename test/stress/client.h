#ifndef PINION_TEST_CLIENT_H
#define PINION_TEST_CLIENT_H

#include <stdbool.h>

typedef struct {
    bool (*start)(void);
    bool (*build_anew)(void);
    bool (*compute)(void);
    void (*stop)(void);
    void (*work_when_unloaded)(void);
    const char *(*last_error)(void);
    // Lists the devices. Only a client of OpenCL has this, whose driver also keeps its threads.
    bool (*list)(void);
} Client;

#endif
