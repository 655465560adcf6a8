// The built-in functions for the host.
#define MAX_SUB_GROUPS 1024
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable
void __pinion_libc_warnx(constant char *format, ...), __pinion_libc_abort(void);
#define DIE_SAYING(...) __pinion_libc_warnx(__VA_ARGS__), __pinion_libc_abort()

#include "common.h"
#include "host_math.h"
#include "host_pixel.h"
