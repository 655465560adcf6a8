// Every function that the plugin binds. Those that opencl_mock.c does not define abort.
#include <stdio.h>
#include <stdlib.h>

#define CL_REQUIRED(name)                                             \
    __attribute__((weak)) void name(void) {                           \
        fprintf(stderr, "opencl mock: %s was not expected\n", #name); \
        abort();                                                      \
    }
#define CL_OPTIONAL CL_REQUIRED
#include "opencl/functions.def"
